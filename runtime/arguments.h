/* Checks a call's arguments before anything is enqueued. */
#ifndef RUNTIME_ARGUMENTS_H
#define RUNTIME_ARGUMENTS_H

#include "host/host.h"
#include "runtime/context.h"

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

/* The same, with no need of the dimensions. */
array_use use_of(const pscan_problem *problem, array_role role);

/* Whether it has elements, or else outputs or totals that are just inits. */
bool call_has_results(const pscan_problem *problem, dimensions size, bool has_output,
                      bool has_total);

/* Whether the call has anything to write: results, or their count. */
bool call_has_work(const pscan_problem *problem, const pscan_args *args);

pscan_status check_dimensions(const pscan_problem *problem, const pscan_args *args);
pscan_status check_queue(const pscan_context *ps, cl_command_queue queue, bool *in_order);

/* *total_is_init: total is the very array device_init, which must then be copied first. */
pscan_status check_arrays(const pscan_plan *plan, const pscan_args *args, bool *total_is_init);
pscan_status check_extras(const recipe *r, const pscan_extra *extra, size_t count);

/* All those checks for arrays in host memory, except that of the extras. */
pscan_status check_host_args(const pscan_problem *problem, const pscan_host_args *args,
                             host_arrays *out);

#endif
