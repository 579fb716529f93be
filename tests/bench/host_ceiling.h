/* The host's fastest plain copy or read. A CPU driver's kernels may be slower than that. */
#ifndef BENCH_HOST_CEILING_H
#define BENCH_HOST_CEILING_H

#include "tuner/measure/ceiling.h"

typedef struct {
    const void *from;
    void *to;
    size_t cache_lines, threads;
    unsigned fronts; /* how many places each thread works at in turn; 0 for memcpy */
    bool reads_only, streams, prefetches;
} host_method;

/* Races the ways of doing the task on two page-aligned arrays. *best calls *method. */
pscan_status host_ceiling_tune(ceiling_task task, const void *from, void *to, size_t cores,
                               host_method *method, runner *best);

#endif
