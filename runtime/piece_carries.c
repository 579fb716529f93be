#include "runtime/piece_carries.h"

#include "runtime/depot.h"
#include "runtime/opencl.h"

#include <string.h>

/* The carries buffer holds the carry list, growing down from INIT_SLOT so that the smallest total
 * comes first and init last, as the fixed order applies them. */
enum { TOTAL_SLOT = CARRY_SLOTS - 1, INIT_SLOT = CARRY_SLOTS - 2 };

size_t carry_bytes(const pscan_problem *p)
{
    return problem_scales(p) ? sizeof(scaled_product) : type_bytes(p, p->accumulator);
}

static pscan_array carry_slot(const pscan_problem *p, cl_mem carries, unsigned slot)
{
    return (pscan_array){carries, slot * carry_bytes(p) / type_bytes(p, p->accumulator)};
}

static pscan_status write_init(const host_piece *piece, cl_mem carries, const launch_request *r)
{
    const pscan_problem *p = &piece->plan->problem;
    const size_t bytes = piece->scaled_init ? carry_bytes(p) : type_bytes(p, p->accumulator);
    union {
        unsigned char plain[MAX_VALUE_BYTES];
        scaled_product scaled;
    } init = {0};
    bool has_gate = problem_scales(p) && op_table[p->op].reads_gates;
    if (has_gate)
        converter_for(p->accumulator, PSCAN_I8)(&init.scaled.mantissa, &(int8_t){1}, 1);
    memcpy(has_gate ? init.scaled.data : init.plain, piece->arrays.init, bytes);
    return OPENCL(clEnqueueWriteBuffer, r->queue, carries, CL_TRUE, INIT_SLOT * carry_bytes(p),
                  carry_bytes(p), &init, 0, NULL, event_log_next(r->log));
}

pscan_status launch_with_carries(const host_piece *piece, choice *c, cl_mem carries,
                                 pscan_args *args, launch_request *request, cl_event *done)
{
    const pscan_problem *p = &piece->plan->problem;
    const uint64_t number = piece->number;
    args->init = piece->arrays.init;
    if (kind_table[p->kind].selects || (!number && !piece->has_more && !piece->scaled_init))
        return launch(piece->plan, c, request, done);

    /* In a free order, each piece's total simply becomes the next one's init. */
    const bool lists = problem_keeps_order(p), has_init = args->init || (!lists && number > 0);
    const unsigned listed = lists ? (unsigned)__builtin_popcountll(number) : 0;
    const unsigned merged = lists ? (unsigned)__builtin_ctzll(~number) : 1;
    if (number == 0 && args->init)
        TRY(write_init(piece, carries, request));
    args->init = NULL;
    if (has_init || listed) {
        args->device_init = carry_slot(p, carries, INIT_SLOT - listed);
        request->piece.scaled_inits = problem_scales(p);
        request->piece.init_count = listed + has_init;
        request->piece.total_inits = piece->has_more && lists ? merged : listed + has_init;
    }
    if (!piece->has_more)
        return launch(piece->plan, c, request, done);

    args->total = carry_slot(p, carries, TOTAL_SLOT);
    request->piece.scaled_total = problem_scales(p);
    TRY(launch(piece->plan, c, request, done));
    return OPENCL(clEnqueueCopyBuffer, request->queue, carries, carries,
                  TOTAL_SLOT * carry_bytes(p), (INIT_SLOT - listed + merged - 1) * carry_bytes(p),
                  carry_bytes(p), 0, NULL, event_log_next(request->log));
}
