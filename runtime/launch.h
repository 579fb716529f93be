/* Enqueues the steps of a recipe. */
#ifndef RUNTIME_LAUNCH_H
#define RUNTIME_LAUNCH_H

#include "runtime/event_log.h"
#include "runtime/plan.h"

/* Where a call stands within a larger array; all zero for an ordinary call. */
typedef struct {
    uint64_t first_index, first_output;
    uint64_t index_step;  /* in a strided flat array, where 0 means 1 */
    unsigned init_count;  /* values in device_init: the earlier pieces' totals, then any init */
    unsigned total_inits; /* how many of them go into total */
    bool scaled_inits, scaled_total; /* these are scaled_products */
} piece_place;

typedef struct {
    cl_command_queue queue;
    bool in_order;
    const pscan_args *args;  /* already checked; its dimensions and strides do not count */
    const arrangement *call; /* but these */
    scratch_pool *pool;      /* NULL for the plan's */
    bool total_is_init;
    piece_place piece;
    cl_uint wait_count;
    const cl_event *wait_list;
    event_log *log; /* if not NULL, it receives every command's event, and *event is only lent */
} launch_request;

/* After any error but PSCAN_ERROR_INCOMPLETE, nothing that was enqueued writes the call's arrays.
 */
pscan_status launch(pscan_plan *plan, choice *c, const launch_request *request, cl_event *event);

/* Runs each kernel on no elements, with grids as for `size`, since some drivers compile only at
 * the first launch. `block` must be large enough for an empty call. */
pscan_status launch_warm_up(pscan_plan *plan, choice *c, cl_command_queue queue, dimensions size,
                            scratch *block);

/* Raises bytes[] to what the recipe needs at this size. */
void scratch_needs(const recipe *r, dimensions size, uint64_t bytes[SCRATCH_KINDS]);

#endif
