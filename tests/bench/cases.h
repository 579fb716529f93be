/* The benchmark's fixed list of cases, and their goals. */
#ifndef BENCH_CASES_H
#define BENCH_CASES_H

#include "tuner/check/workload.h"

/* Shares of the copy's speed: for a group's geometric mean, and for each case. 0 for none. */
typedef struct {
    double mean, worst;
} goal;

typedef struct {
    const char *name;
    goal on_cpu, on_gpu;
} bench_group;

typedef struct {
    const bench_group *group;
    const char *problem;
    /* A dimension of 0 is filled in: to 2^log_count elements, or to a large array if that is 0. */
    uint64_t outer, count, inner;
    unsigned log_count;
    segment_lengths lengths;
    bool offsets, in_place, single_calls;
    bool quick;
} bench_case;

extern const bench_case bench_cases[];
extern const size_t bench_case_count;

/* Draws the size from the seed: up to a quarter more than the nominal one. */
workload_options case_options(const bench_case *c, const pscan_problem *problem,
                              uint64_t large_bytes, uint64_t seed);

/* Such as "inclusive:sum:f32:axis 4x70001x1 in place". */
void case_label(const bench_case *c, const workload_options *options, char *label, size_t size);

#endif
