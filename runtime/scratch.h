/* A plan's pool of device memory for calls in flight. The caller holds the plan's launch_lock. */
#ifndef RUNTIME_SCRATCH_H
#define RUNTIME_SCRATCH_H

#include "pscan.h"

#include <stdint.h>

typedef enum { SCRATCH_STATUS, SCRATCH_WORK, SCRATCH_INIT_COPY, SCRATCH_KINDS } scratch_kind;

typedef struct scratch {
    struct scratch *next;
    cl_mem buffers[SCRATCH_KINDS];
    uint64_t bytes[SCRATCH_KINDS];
    cl_uint epoch;          /* of the last call */
    cl_command_queue queue; /* of the last call; only compared */
    cl_event last;
    bool gated;    /* the last call may wait for something that only a later call sets off */
    bool reserved; /* by pscan_prepare, for `queue` */
} scratch;

typedef struct {
    cl_context context;
    cl_command_queue queue;
    bool in_order;
    uint64_t bytes[SCRATCH_KINDS];
} scratch_request;

/* Finds or makes a block of these sizes. If *after is set, the call must wait for that event. */
pscan_status scratch_lease(scratch **pool, const scratch_request *request, scratch **block,
                           cl_event *after);

/* Takes a block out of the pool, as after an error; work in flight keeps its buffers alive. */
void scratch_discard(scratch **pool, scratch *block);

#endif
