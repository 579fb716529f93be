/* The answers to a problem with a source, which the host implementation cannot give. */
#ifndef TUNER_CHECK_ORACLE_H
#define TUNER_CHECK_ORACLE_H

#include "tuner/check/workload.h"

/* One element at a time, on many work-items. */
#define SPREAD_VARIANT "algorithm=reduce_then_scan,skeleton=walk,vector_width=1,items_per_thread=1"

/* A display's watchdog ends a kernel after a few seconds, so on a GPU no work-item gets more. */
enum { ORACLE_SERIAL_ELEMENTS = 1 << 16 };

typedef struct {
    pscan_plan *serial; /* one work-item, one element at a time */
    pscan_plan *spread; /* the same loop on many work-items, once it has agreed with `serial` */
} oracle;

/* Call oracle_close whatever the outcome. */
pscan_status oracle_open(oracle *o, pscan_context *ps, cl_command_queue queue,
                         const pscan_problem *problem, shape which);
void oracle_close(oracle *o);

/* The plan whose results are right for this call; NULL for a problem with no source. */
pscan_plan *oracle_for(const oracle *o, const workload *w);

#endif
