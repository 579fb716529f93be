/* Builds a user's source on its own, and asks the compiler about its custom type. */
#ifndef RUNTIME_PROBE_H
#define RUNTIME_PROBE_H

#include "runtime/context.h"

/* Refuses a source that does not compile, and a wrong value_size. *alignment is that of the custom
 * type, or 1 if there is none. */
pscan_status probe_source(pscan_context *ps, const pscan_problem *problem, size_t *alignment);

#endif
