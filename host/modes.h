/* Keeps the calling thread's rounding and flushing modes out of results. */
#ifndef HOST_MODES_H
#define HOST_MODES_H

#include <fenv.h>

/* Returns the thread's own modes, to be restored with fesetmode. */
static inline femode_t enter_default_modes(void)
{
    femode_t callers;
    fegetmode(&callers);
    fesetmode(FE_DFL_MODE);
    return callers;
}

#endif
