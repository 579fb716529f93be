/* The benchmark's cases, their goals, and what a seed makes of them. */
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

/* The seed picks a number from it. With no `most`, that is `least`. */
typedef struct {
    uint64_t least, most;
} range;

typedef struct {
    const bench_group *group;
    const char *problem; /* the seed picks a type for a ? */
    /* A dimension of 0 is filled in: to 2^log_count elements, or to a large array if that is 0.
     * The seed adds up to a quarter. */
    range outer, count, inner;
    unsigned log_count;
    segment_lengths lengths;
    range kept_percent;
    bool offsets, in_place, single_calls;
    bool with_states; /* device_init and total */
    bool quick;
} bench_case;

extern const bench_case bench_cases[];
extern const size_t bench_case_count;

typedef struct {
    char problem[PROBLEM_NAME_BYTES];
    workload_options options;
    char label[200]; /* such as "inclusive:sum:f32:axis 4x70001x1 in place" */
} drawn_case;

pscan_status case_draw(const bench_case *c, uint64_t large_bytes, uint64_t seed, drawn_case *out);

#endif
