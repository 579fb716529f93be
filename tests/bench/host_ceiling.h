/* The host's fastest plain copy or read. A CPU driver's kernels may be slower than that. */
#ifndef BENCH_HOST_CEILING_H
#define BENCH_HOST_CEILING_H

#include "tuner/measure/ceiling.h"

typedef struct {
    const void *from;
    void *to;
    size_t cache_lines, threads;
    unsigned fronts; /* how many places each thread works at in turn; 0 for memcpy */
    bool reads_only, streams, prefetches, in_place;
} host_method;

typedef struct {
    ceiling_task task;
    host_method method;
} host_ceiling;

/* Races the ways of doing the task on two page-aligned arrays, unless the last task was the same
 * work. *best calls the winner. */
pscan_status host_ceiling_tune(host_ceiling *c, ceiling_task task, const void *from, void *to,
                               size_t cores, runner *best);

#endif
