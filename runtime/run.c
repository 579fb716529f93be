/* pscan_run, and its path for devices that share the host's memory. */
#include "runtime/arguments.h"
#include "runtime/host_setup.h"
#include "runtime/opencl.h"
#include "runtime/pieces.h"

#include <string.h>
#include <sys/param.h>

static pscan_status wrap(const host_call *call, cl_mem_flags flags, const char *array,
                         size_t element_bytes, piece_range range, cl_mem *buffer)
{
    if (!array || !element_bytes || !range.count)
        return PSCAN_OK;
    return opencl_buffer(call->plan->ps->context, flags | CL_MEM_USE_HOST_PTR,
                         range.count * element_bytes, (void *)(array + range.first * element_bytes),
                         buffer);
}

static pscan_status enqueue_wrapped(host_call *call, size_t number, cl_mem *input, cl_mem *output,
                                    event_log *log)
{
    cl_command_queue queue = call->queues->scans;
    piece_range range = piece_at(call, number);
    bool in_place = call->output_bytes && call->input == call->output;
    TRY(wrap(call, CL_MEM_READ_WRITE, call->output, call->output_bytes, range, output));
    if (!in_place) /* Intel's GPUs take read-only pages only with both flags */
        TRY(wrap(call, CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY, call->input, call->input_bytes,
                 range, input));
    cl_event scanned = NULL;
    pscan_status status =
        piece_enqueue(call, number, in_place ? *output : *input, *output, log, &scanned);
    if (scanned && *output)
        call->has_written = true;
    if (status || !*output)
        return status;
    /* Reading a buffer into its own host memory makes that current, and copies nothing if it is. */
    return OPENCL(clEnqueueReadBuffer, queue, *output, CL_FALSE, 0,
                  range.count * call->output_bytes, call->output + range.first * call->output_bytes,
                  0, NULL, event_log_next(log));
}

pscan_status run_in_host_memory(host_call *call)
{
    const device_info *info = &call->plan->ps->info;
    pieces_cut(call, MIN(info->max_buffer_bytes, info->memory_bytes / 4));
    for (size_t number = 0; number < call->piece_count; number++) {
        cl_mem input = NULL, output = NULL;
        event_log log = {0};
        pscan_status status =
            event_log_finish(&log, enqueue_wrapped(call, number, &input, &output, &log));
        release_buffer(&input);
        release_buffer(&output);
        TRY(status);
    }
    return PSCAN_OK;
}

static bool is_aligned(const host_call *call)
{
    const pscan_plan *plan = call->plan;
    return (uintptr_t)call->input % plan_alignment(plan, plan->problem.input) == 0 &&
           (!call->output_bytes ||
            (uintptr_t)call->output % plan_alignment(plan, plan->problem.output) == 0);
}

static pscan_status run_locked(host_call *call)
{
    pscan_context *ps = call->plan->ps;
    TRY(host_queues_get(ps, &call->queues));
    bool direct = ps->info.shares_host_memory && is_aligned(call);
    pscan_status status =
        direct || !call->count ? run_in_host_memory(call) : run_through_couriers(call);
    if (status) /* nothing may touch the caller's arrays after we return */
        clFinish(call->queues->scans);
    return status;
}

pscan_status host_call_run(host_call *call)
{
    pscan_plan *plan = call->plan;
    const pscan_problem *p = &plan->problem;
    call->input_bytes = type_bytes(p, p->input);
    call->output_bytes = p->kind == PSCAN_REDUCE ? 0 : type_bytes(p, p->output);
    if (!call->count && !call->total && (call->output_bytes || !call->output))
        return PSCAN_OK;
    pthread_mutex_lock(&plan->ps->host_lock);
    pscan_status status = run_locked(call);
    pthread_mutex_unlock(&plan->ps->host_lock);
    TRY(status);
    if (call->total)
        memcpy(call->total, call->own_total, total_bytes(call));
    if (!call->output_bytes && call->output)
        memcpy(call->output, call->own_reduction, type_bytes(p, p->output));
    return PSCAN_OK;
}

pscan_status host_call_check(pscan_plan *plan, const void *input, void *output, size_t count)
{
    TRY(plan_check(plan));
    const pscan_problem *p = &plan->problem;
    if (p->layout != PSCAN_FLAT || p->kind == PSCAN_SELECT || op_table[p->op].reads_gates ||
        (p->parameters && *p->parameters))
        return fail(PSCAN_ERROR_ARGUMENT,
                    "plan: a host array takes a flat scan or reduction with no gates and no hook "
                    "parameters; use pscan_enqueue");
    if (count > MAX_ELEMENTS)
        return fail(PSCAN_ERROR_ARGUMENT, "count: %zu is over the limit of 2^40 elements", count);
    if (count && !input && !(p->hooks & PSCAN_HOOK_LOAD))
        return fail(PSCAN_ERROR_ARGUMENT, "input: is NULL");
    if (count && !output)
        return fail(PSCAN_ERROR_ARGUMENT, "output: is NULL");

    bool reduces = p->kind == PSCAN_REDUCE;
    uintptr_t from = (uintptr_t)input, from_end = from + count * type_bytes(p, p->input);
    uintptr_t to = (uintptr_t)output,
              to_end = to + (reduces ? 1 : count) * type_bytes(p, p->output);
    bool in_place = !reduces && from == to && from_end == to_end;
    if (input && !in_place && MAX(from, to) < MIN(from_end, to_end))
        return fail(PSCAN_ERROR_ARGUMENT, "output: overlaps input; in place means exactly the same "
                                          "array, in a scan of equal widths");
    return PSCAN_OK;
}

pscan_status pscan_run(pscan_plan *plan, const void *input, void *output, size_t count,
                       const void *init, void *total)
{
    TRY(host_call_check(plan, input, output, count));
    host_call call = {plan, input, output, count, init, .total = total};
    pscan_status status = host_call_run(&call);
    return call.has_written ? as_incomplete(status) : status;
}
