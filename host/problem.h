/* The loops and conversions that a problem takes on the host. */
#ifndef HOST_PROBLEM_H
#define HOST_PROBLEM_H

#include "host/loops.h"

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

#endif
