/* A plan's pool of device memory for calls in flight. The caller holds the plan's launch_lock. */
#ifndef RUNTIME_SCRATCH_H
#define RUNTIME_SCRATCH_H

#include "runtime/context.h"

typedef enum { SCRATCH_STATUS, SCRATCH_WORK, SCRATCH_INIT_COPY, SCRATCH_KINDS } scratch_kind;

/* The call after this epoch clears the status words first. */
#define LAST_EPOCH CL_UINT_MAX

typedef struct scratch {
    struct scratch *next;
    cl_mem buffers[SCRATCH_KINDS];
    uint64_t bytes[SCRATCH_KINDS];
    cl_uint epoch;          /* of the last call */
    cl_command_queue queue; /* of the last call; only compared, unless the block is reserved */
    cl_event last;          /* NULL once the last call is known to be done */
    uint64_t last_lease;
    bool gated;    /* the last call may wait for something that only a later call sets off */
    bool reserved; /* by pscan_prepare, for `queue`, which it claims */
    bool surplus;  /* it serves one call, and is not kept */
} scratch;

typedef struct {
    scratch *blocks; /* the last used first */
    uint64_t leases;
} scratch_pool;

typedef struct {
    const pscan_context *ps;
    cl_command_queue queue;
    bool in_order;
    cl_uint wait_count;
    const cl_event *wait_list;
    uint64_t bytes[SCRATCH_KINDS];
} scratch_request;

/* Finds or makes a block of these sizes. If *after is set, the call must wait for that event. */
pscan_status scratch_lease(scratch_pool *pool, const scratch_request *request, scratch **block,
                           cl_event *after);

/* Ends a lease. `last` is the event of the call's last command, or NULL if it enqueued none. */
void scratch_return(scratch_pool *pool, const scratch_request *request, scratch *block,
                    cl_event last);

/* Frees the blocks of queues that the program has released, through commands on `own_queue`. Raises
 * the request to what its queue has reserved already; *is_met if that is enough. */
pscan_status scratch_review(scratch_pool *pool, scratch_request *request,
                            cl_command_queue own_queue, bool *is_met);

/* Moves the first block of `from` into the pool, as the one reserved for this queue. */
pscan_status scratch_reserve(scratch_pool *pool, scratch_pool *from, cl_command_queue queue);

/* Work in flight keeps its buffers alive. */
void scratch_free(scratch_pool *pool);

#endif
