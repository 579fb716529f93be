/* What all the searches of one run of pscan-tune share. */
#ifndef TUNER_SEARCH_SESSION_H
#define TUNER_SEARCH_SESSION_H

#include "runtime/device.h"
#include "tuner/measure/link.h"
#include "tuner/report/progress.h"
#include "tuner/stored/winner_list.h"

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

#endif
