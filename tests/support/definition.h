/* Every built-in problem as docs/results.md defines it, written out literally and slowly. It shares
 * nothing with the host implementation or the kernels, and so is a third witness. */
#ifndef TESTS_SUPPORT_DEFINITION_H
#define TESTS_SUPPORT_DEFINITION_H

#include "runtime/arguments.h"

/* On packed arrays. */
typedef struct {
    const pscan_problem *problem;
    dimensions size;
    void *arrays[ARRAY_ROLES]; /* NULL where the call has none */
    const void *init;
} definition_call;

/* Writes output, total and output_count; input and output must not overlap. Fails for a type,
 * operator, kind or layout that it does not define. */
pscan_status definition_run(const definition_call *call);

#endif
