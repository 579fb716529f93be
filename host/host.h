/* Every built-in problem on the host, with the bits that a device gives. It serves small host
 * arrays, and it is the answer that kernels are checked against, so it shares nothing with them. */
#ifndef HOST_HOST_H
#define HOST_HOST_H

#include "gen/kernel_interface.h"
#include "host/loops.h"

/* A call on host memory, already checked. */
typedef struct {
    dimensions size;
    pscan_strides strides;     /* all of them, packed or not */
    void *arrays[ARRAY_ROLES]; /* NULL where the call has none; it never has a device_count */
    const void *init;
} host_arrays;

/* What the host needs to know of a problem, worked out once. */
typedef struct {
    const pscan_problem *problem;
    host_loops loops;
    converter *widen, *narrow; /* to the accumulator and from it; NULL where the types are equal */
    size_t input_bytes, accumulator_bytes, output_bytes;
    bool has_floats;
    _Alignas(8) unsigned char identity[8], output_identity[8];
} host_problem;

/* False for a problem with a source of its own. The problem must outlast *out. */
bool host_problem_init(host_problem *out, const pscan_problem *problem);

/* It cannot fail. It takes about 24 KiB of the stack, and the thread's rounding and flushing modes
 * do not show in it. */
void host_run(const host_problem *h, const host_arrays *call);

#endif
