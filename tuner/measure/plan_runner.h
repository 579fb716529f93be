/* A plan on a workload, as a runner. */
#ifndef TUNER_MEASURE_PLAN_RUNNER_H
#define TUNER_MEASURE_PLAN_RUNNER_H

#include "tuner/check/workload.h"
#include "tuner/measure/race.h"

typedef struct {
    pscan_plan *plan;
    workload *w;
} plan_call;

/* The call must outlast the runner. */
runner plan_runner(plan_call *call);

#endif
