/* pscan_run_args and pscan_run: checks a call on host arrays, and picks the host or the device. */
#include "runtime/run.h"

#include "runtime/arguments.h"
#include "runtime/cuts.h"
#include "runtime/opencl.h"
#include "runtime/piece_carries.h"
#include "runtime/takeover.h"

#include <string.h>

static pscan_status run_somewhere(device_call *call, size_t extra_count)
{
    pscan_plan *plan = call->whole.plan;
    host_arrays *arrays = &call->whole.arrays;
    const bool is_plain = !call->scaled_init && !call->whole.place.scaled_total;
    if (!plan->problem.parameters && extra_count)
        return fail(PSCAN_ERROR_ARGUMENT,
                    "args.extra_count: is %zu, but problem.parameters declares 0", extra_count);
    if (is_plain &&
        (is_forked_child() ? host_can_stand_in(plan) : stays_on_host(plan, arrays->size))) {
        host_run(&plan->host, arrays);
        return PSCAN_OK;
    }
    TRY(check_not_forked());
    if (call_has_results(&plan->problem, arrays->size, arrays->arrays[ARRAY_OUTPUT],
                         arrays->arrays[ARRAY_TOTAL]))
        return run_on_device(call, extra_count);
    if (arrays->arrays[ARRAY_OUTPUT_COUNT])
        *(u64 *)arrays->arrays[ARRAY_OUTPUT_COUNT] =
            problem_compacts(&plan->problem) ? 0 : known_output_count(&plan->problem, arrays->size);
    return PSCAN_OK;
}

/* The init is copied first, so it may lie in any array. */
static pscan_status run(device_call *call, pscan_plan *plan, const pscan_host_args *args)
{
    _Alignas(MAX_VALUE_BYTES) unsigned char init[MAX_VALUE_BYTES];
    if (!plan)
        return fail(PSCAN_ERROR_ARGUMENT, "plan: is NULL");
    const pscan_problem *p = &plan->problem;
    TRY(check_host_args(p, args, &call->whole.arrays));
    if (args->init)
        call->whole.arrays.init = memcpy(
            init, args->init, call->scaled_init ? carry_bytes(p) : type_bytes(p, p->accumulator));
    call->whole.plan = plan;
    call->extra = args->extra;
    pscan_status status = run_somewhere(call, args->extra_count);
    call->whole.arrays.init = NULL;
    return status;
}

pscan_status pscan_run_args(pscan_plan *plan, const pscan_host_args *args)
{
    device_call call;
    call.whole.place = (piece_place){0};
    call.scaled_init = call.has_written = false;
    pscan_status status = run(&call, plan, args);
    return call.has_written ? as_incomplete(status) : status;
}

static pscan_status check_is_flat(const pscan_plan *plan)
{
    if (!plan)
        return fail(PSCAN_ERROR_ARGUMENT, "plan: is NULL");
    const pscan_problem *p = &plan->problem;
    if (p->layout != PSCAN_FLAT || kind_table[p->kind].selects || op_table[p->op].reads_gates ||
        (p->parameters && *p->parameters))
        return fail(PSCAN_ERROR_ARGUMENT,
                    "plan: this call takes a flat scan or reduction with no gates and no hook "
                    "parameters; use pscan_run_args");
    return PSCAN_OK;
}

pscan_status flat_call_check(const flat_call *call)
{
    const pscan_host_args args = {
        .count = call->count, .input = call->input, .output = call->output};
    host_arrays unused;
    TRY(check_is_flat(call->plan));
    return check_host_args(&call->plan->problem, &args, &unused);
}

/* The total is written last, so it may lie anywhere too. */
pscan_status flat_call_run(flat_call *call)
{
    _Alignas(MAX_VALUE_BYTES) unsigned char total[MAX_VALUE_BYTES];
    const pscan_host_args args = {.count = call->count,
                                  .input = call->input,
                                  .init = call->init,
                                  .output = call->output,
                                  .total = call->total ? total : NULL};
    TRY(check_is_flat(call->plan));
    const pscan_problem *p = &call->plan->problem;
    device_call whole;
    whole.whole.place =
        (piece_place){.first_index = call->first_index, .scaled_total = call->scaled_total};
    whole.scaled_init = call->scaled_init, whole.has_written = false;
    pscan_status status = run(&whole, call->plan, &args);
    call->has_written |= whole.has_written;
    if (!status && call->total)
        memcpy(call->total, total,
               call->scaled_total ? carry_bytes(p) : type_bytes(p, p->accumulator));
    return status;
}

pscan_status pscan_run(pscan_plan *plan, const void *input, void *output, size_t count,
                       const void *init, void *total)
{
    flat_call call = {plan, input, output, count, init, .total = total};
    pscan_status status = flat_call_run(&call);
    return call.has_written ? as_incomplete(status) : status;
}
