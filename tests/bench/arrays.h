/* The memory of one case. Allocations differ in speed, so where the device shares the host's
 * memory, every runner and the ceiling work on the same arrays. */
#ifndef BENCH_ARRAYS_H
#define BENCH_ARRAYS_H

#include "tuner/check/workload.h"
#include "tuner/measure/ceiling.h"

typedef struct {
    unsigned char *host[ARRAY_ROLES]; /* laid out as the workload's buffers */
    cl_mem spare_input;               /* of a case in place, for the ceiling to copy from */
    ceiling_task ceiling;
} case_arrays;

/* Gives the workload host arrays, and buffers that wrap them if the device can. It needs
 * workload_expect first. Call arrays_free after workload_free, whatever the outcome. */
pscan_status arrays_create(case_arrays *a, const pscan_context *ps, workload *w);
void arrays_free(case_arrays *a);

/* An array's first element on the host; NULL if the call has no such array. */
void *arrays_elements(const case_arrays *a, const workload *w, array_role role);

#endif
