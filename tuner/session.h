/* One run of pscan-tune. */
#ifndef TUNER_SESSION_H
#define TUNER_SESSION_H

#include "runtime/device.h"
#include "tuner/link.h"
#include "tuner/progress.h"
#include "tuner/winner_list.h"

typedef struct {
    unsigned device;
    const char *db_path, *algorithm, *source_path;
    const char **problems;
    size_t problem_count;
    double budget; /* seconds; 0 for the default */
    double deadline;
    uint64_t largest; /* elements */
    bool all, force, exhaustive;
} tune_options;

enum { MAX_FAMILIES = 128 };

typedef struct {
    const tune_options *options;
    device_info device;
    generator *generator;
    db_file db;
    worker_link link;
    progress progress;
    winner_list stored;
    double copy_gbps;
    bool stopped; /* out of time, or interrupted */

    /* Hashes of the families of variants that proved far too slow on this device. */
    uint64_t hopeless[MAX_FAMILIES];
    size_t hopeless_count;
} session;

/* One problem in one shape. */
typedef struct {
    pscan_problem problem;
    char name[PROBLEM_NAME_BYTES];
    shape shape;
    uint64_t default_hash; /* equal for problems that generate the same kernels */
    unsigned classes;      /* a bit for each size class that the device has room for */
    unsigned untuned;      /* those of them still to do */
} job;

static inline gen_request job_request(const session *s, const job *j, unsigned size_class,
                                      const char *only)
{
    return (gen_request){&j->problem, j->shape, size_class, &s->device.limits, only};
}

static inline db_case job_case(const job *j, unsigned size_class)
{
    return (db_case){j->name, shape_name(j->shape), size_class_elements(&j->problem, size_class)};
}

/* Returns PSCAN_OK after an interrupt too. */
pscan_status tune(const tune_options *options);

#endif
