/* The definition of every built-in problem, on the host. It shares nothing with the kernels. */
#ifndef TUNER_CHECK_REFERENCE_H
#define TUNER_CHECK_REFERENCE_H

#include "runtime/arguments.h"

typedef struct {
    const pscan_problem *problem;
    dimensions size;
    void *arrays[ARRAY_ROLES]; /* NULL where the call has none */
    const void *init;
} reference_call;

/* Writes output, total and output_count; input and output must not overlap. Fails for a type,
 * operator, kind or layout that it does not define. */
pscan_status reference_run(const reference_call *call);

#endif
