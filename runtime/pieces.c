#include "runtime/pieces.h"

#include "runtime/launch.h"
#include "runtime/opencl.h"

#include <string.h>
#include <sys/param.h>

/* The carries buffer holds the carry list, growing down from INIT_SLOT so that the smallest total
 * comes first and init last, as the fixed order applies them. */
enum { TOTAL_SLOT = CARRY_SLOTS - 1, INIT_SLOT = CARRY_SLOTS - 2 };

void pieces_cut(host_call *call, uint64_t most_bytes)
{
    uint64_t fitting = MAX(most_bytes / MAX(call->input_bytes, call->output_bytes), 1);
    call->piece_length =
        call->count <= fitting ? MAX(call->count, 1) : (size_t)1 << (63 - __builtin_clzll(fitting));
    call->piece_count = MAX(howmany(call->count, call->piece_length), 1);
}

piece_range piece_at(const host_call *call, size_t number)
{
    size_t visited = number * call->piece_length;
    size_t count = MIN(call->piece_length, call->count - visited);
    return (piece_range){call->plan->problem.reverse ? call->count - visited - count : visited,
                         count};
}

size_t carry_bytes(const pscan_problem *p)
{
    return problem_scales(p) ? sizeof(scaled_product) : type_bytes(p, p->accumulator);
}

size_t total_bytes(const host_call *call)
{
    const pscan_problem *p = &call->plan->problem;
    return call->scaled_total ? sizeof(scaled_product) : type_bytes(p, p->accumulator);
}

static pscan_array carry_slot(const host_call *call, unsigned slot)
{
    const pscan_problem *p = &call->plan->problem;
    return (pscan_array){call->queues->carries,
                         slot * carry_bytes(p) / type_bytes(p, p->accumulator)};
}

static pscan_status write_init(const host_call *call, event_log *log)
{
    const pscan_problem *p = &call->plan->problem;
    unsigned char init[MAX_VALUE_BYTES] = {0}; /* a plain product has the exponent 0 */
    memcpy(init, call->init, call->scaled_init ? carry_bytes(p) : type_bytes(p, p->accumulator));
    return OPENCL(clEnqueueWriteBuffer, call->queues->scans, call->queues->carries, CL_TRUE,
                  INIT_SLOT * carry_bytes(p), carry_bytes(p), init, 0, NULL, event_log_next(log));
}

static pscan_status read_results(host_call *call, event_log *log)
{
    const host_queues *q = call->queues;
    const pscan_problem *p = &call->plan->problem;
    if (call->total)
        TRY(OPENCL(clEnqueueReadBuffer, q->scans, q->carries, CL_FALSE, TOTAL_SLOT * carry_bytes(p),
                   total_bytes(call), call->own_total, 0, NULL, event_log_next(log)));
    if (p->kind == PSCAN_REDUCE && call->output)
        TRY(OPENCL(clEnqueueReadBuffer, q->scans, q->result, CL_FALSE, 0, type_bytes(p, p->output),
                   call->own_reduction, 0, NULL, event_log_next(log)));
    return PSCAN_OK;
}

pscan_status piece_enqueue(host_call *call, size_t number, cl_mem input, cl_mem output,
                           event_log *log, cl_event *done)
{
    const host_queues *q = call->queues;
    piece_range range = piece_at(call, number);
    size_t bytes = carry_bytes(&call->plan->problem);
    bool scales = problem_scales(&call->plan->problem);
    bool is_last = number + 1 == call->piece_count;
    /* In a free order, each piece's total simply becomes the next one's init. */
    bool lists = problem_keeps_order(&call->plan->problem);
    bool has_init = call->init || (!lists && number > 0);
    unsigned carries = lists ? (unsigned)__builtin_popcountll(number) : 0;
    unsigned merged = lists ? (unsigned)__builtin_ctzll(~number) : 1;

    pscan_args args = {.count = range.count,
                       .input = {input, 0},
                       .output = {call->output_bytes ? output : q->result, 0}};
    launch_request request = {.queue = q->scans,
                              .in_order = true,
                              .args = &args,
                              .piece = {.first_index = call->first_index + range.first,
                                        .scaled_total = is_last ? call->scaled_total : scales},
                              .log = log};
    if (call->total || !is_last)
        args.total = carry_slot(call, TOTAL_SLOT);
    if (call->piece_count == 1 && !call->scaled_init) {
        args.init = call->init;
    } else if (has_init || carries) {
        args.device_init = carry_slot(call, INIT_SLOT - carries);
        request.piece.scaled_inits = scales;
        request.piece.init_count = carries + has_init;
        request.piece.total_inits = is_last || !lists ? request.piece.init_count : merged;
        if (number == 0 && call->init)
            TRY(write_init(call, log));
    }

    choice *c;
    TRY(plan_choice_for(call->plan, dimensions_of(&call->plan->problem, &args), &c));
    TRY(launch(call->plan, c, &request, done));
    if (is_last)
        return read_results(call, log);
    return OPENCL(clEnqueueCopyBuffer, q->scans, q->carries, q->carries, TOTAL_SLOT * bytes,
                  (INIT_SLOT - carries + merged - 1) * bytes, bytes, 0, NULL, event_log_next(log));
}
