/* Timing by the medians of interleaved runs, on the host's clock. */
#ifndef TUNER_MEASURE_RACE_H
#define TUNER_MEASURE_RACE_H

#include "pscan.h"

enum { MAX_ROUNDS = 101 };

typedef struct {
    pscan_status (*call)(void *data); /* does the work, or enqueues it */
    void *data;
    pscan_status (*wait)(void *on); /* for enqueued work; may be NULL */
    void *on;
    unsigned rest_microseconds; /* after its turn, for threads that go on spinning */

    double microseconds; /* the median for one call */
    unsigned batch, sample_count;
    double samples[MAX_ROUNDS];
} runner;

typedef struct {
    unsigned fewest_rounds, most_rounds;
    double seconds;    /* rounds past the fewest run while this lasts */
    bool single_calls; /* wait after each call; else short calls are timed back to back */
} race_rules;

pscan_status race(runner *runners, size_t count, race_rules rules);

/* After a race: the index of its winner. */
size_t fastest_of(const runner *runners, size_t count);

/* A runner's `wait` for an OpenCL queue. */
pscan_status finish_queue(void *queue);

/* Sorts the values. */
double median_of(double *values, size_t count);

#endif
