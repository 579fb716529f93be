/* Checks a call's arguments before anything is enqueued. */
#ifndef RUNTIME_ARGUMENTS_H
#define RUNTIME_ARGUMENTS_H

#include "runtime/context.h"

/* In the order of the kernels' parameters: see templates/element/call.cl.in. */
typedef enum {
    ARRAY_INPUT,
    ARRAY_OUTPUT,
    ARRAY_SEGMENTS,
    ARRAY_GATES,
    ARRAY_DEVICE_INIT,
    ARRAY_TOTAL,
    ARRAY_DEVICE_COUNT,
    ARRAY_OUTPUT_COUNT,
    ARRAY_ROLES
} array_role;

typedef enum { USE_NEVER, USE_OPTIONAL, USE_REQUIRED } array_use;

typedef struct {
    const char *name;
    array_use use;
    bool written;
    pscan_type type;
    uint64_t elements;
} array_need;

const pscan_array *array_in(const pscan_args *args, array_role role);

/* What a call of these dimensions reads or writes through an array. */
array_need array_need_of(const pscan_problem *problem, dimensions size, array_role role);

/* Whether the call has anything to write. */
bool call_has_work(const pscan_problem *problem, const pscan_args *args);

pscan_status check_dimensions(const pscan_problem *problem, const pscan_args *args);
pscan_status check_queue(const pscan_context *ps, cl_command_queue queue, bool *in_order);

/* *total_is_init: total is the very array device_init, which must then be copied first. */
pscan_status check_arrays(const pscan_plan *plan, const pscan_args *args, bool *total_is_init);
pscan_status check_extras(const recipe *r, const pscan_args *args);

#endif
