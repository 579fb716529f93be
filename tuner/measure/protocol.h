/* What the tuner asks of its worker process. Each request stands alone, so that a fresh worker
 * can take over at any point. */
#ifndef TUNER_MEASURE_PROTOCOL_H
#define TUNER_MEASURE_PROTOCOL_H

#include "gen/generator.h"
#include "tuner/measure/race.h"

#define WORKER_OPTION "--worker"

enum { WORKER_SOCKET = 3, HEAT_SIZE = 8 };

typedef enum {
    ASK_COPY,   /* time a copy of `elements` bytes */
    ASK_VERIFY, /* build one variant, and check it on awkward calls */
    ASK_CHECK,  /* check one variant at this size */
    ASK_RACE,   /* time the variants */
    ASK_FINAL   /* the same, beside the copy, and then on host arrays */
} request_kind;

typedef struct {
    request_kind kind;
    char problem[PROBLEM_NAME_BYTES];
    shape shape;
    uint64_t elements;
    race_rules rules;
    unsigned variant_count;
    char variants[HEAT_SIZE][VARIANT_BYTES];
} request;

/* All but STOPPED and BROKEN become a trial's status. */
typedef enum {
    OUTCOME_OK,
    OUTCOME_WRONG,
    OUTCOME_BUILD_FAILED,
    OUTCOME_CRASHED,
    OUTCOME_TIMEOUT,
    OUTCOME_STOPPED, /* the run's time is up, or it was interrupted */
    OUTCOME_BROKEN   /* no candidate's fault */
} outcome;

typedef struct {
    outcome outcome;
    uint64_t bytes;
    double times[HEAT_SIZE], copy_time, host_time, transfer_time; /* microseconds */
    char message[2048];
} reply;

#endif
