/* Every built-in problem on the host, with the bits that a device gives. It serves small host
 * arrays, and it is the answer that kernels are checked against, so it shares nothing with them. */
#ifndef HOST_HOST_H
#define HOST_HOST_H

#include "gen/kernel_interface.h"
#include "host/problem.h"

/* A call on host memory, already checked. */
typedef struct {
    dimensions size;
    pscan_strides strides;     /* all of them, packed or not */
    void *arrays[ARRAY_ROLES]; /* NULL where the call has none; it never has a device_count */
    const void *init;
} host_arrays;

/* It cannot fail. It takes about 30 KiB of the stack, and the thread's rounding and flushing modes
 * do not show in it. */
void host_run(const host_problem *h, const host_arrays *call);

#endif
