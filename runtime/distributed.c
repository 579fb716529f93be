/* An array spread over processes: reduce locally, exchange the totals, scan from their chain.
 */
#include "runtime/distributed.h"

#include "gen/hash.h"
#include "runtime/opencl.h"
#include "runtime/piece_carries.h"
#include "runtime/plan_kernels.h"
#include "runtime/run.h"
#include "runtime/scaled_product.h"
#include "runtime/takeover.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t status, count, problem_hash;
    unsigned char total[MAX_VALUE_BYTES];
} contribution;

typedef struct {
    flat_call call; /* this rank's part */
    pscan_plan *reducer, *chainer;
    const pscan_private_group *group;
    size_t value_bytes;
    contribution own, *all;
    unsigned char *chain; /* room for init and every rank's total */
} exchange;

static pscan_status reduce_own_part(exchange *x)
{
    const flat_call *part = &x->call;
    unsigned char output[MAX_VALUE_BYTES];
    flat_call reduction = {x->reducer,
                           part->input,
                           (char *)output,
                           part->count,
                           .total = x->own.total,
                           .first_index = part->first_index,
                           .scaled_total = problem_scales(&part->plan->problem)};
    return part->count ? flat_call_run(&reduction) : PSCAN_OK;
}

/* A load hook sees indices in the whole array, so its reduction must wait for the ranks' counts. */
static bool needs_counts_first(const exchange *x)
{
    return x->call.plan->problem.hooks & PSCAN_HOOK_LOAD;
}

static pscan_status build_ahead(pscan_plan *plan, size_t count)
{
    const arrangement call = {.size = {1, count, 1, 0}};
    choice *built;
    bool stays = !problem_scales(&plan->problem) && stays_on_host(plan, call.size);
    return stays ? PSCAN_OK : plan_choice_for(plan, &call, &built);
}

/* Everything is checked and built here, so that a failure can still be told to the others. */
static pscan_status contribute(exchange *x)
{
    pscan_plan *plan = x->call.plan;
    size_t count = x->call.count;
    TRY(flat_call_check(&x->call));
    const pscan_problem *p = &plan->problem;
    char name[PROBLEM_NAME_BYTES];
    problem_name(p, name);
    x->own.problem_hash = hash_text(HASH_START, name) + (x->call.init != NULL);
    x->own.count = count;
    x->value_bytes = carry_bytes(p);
    x->chain = aligned_alloc(MAX_VALUE_BYTES, (x->group->size + 1) * MAX_VALUE_BYTES);
    if (!x->chain)
        return fail_no_memory();
    TRY(plan_helper(plan, HELPER_REDUCER, &x->reducer));
    if (!problem_scales(p)) {
        TRY(plan_helper(plan, HELPER_CHAINER, &x->chainer));
        TRY(build_ahead(x->chainer, x->group->size));
    }
    TRY(build_ahead(plan, p->kind == PSCAN_REDUCE ? 0 : count));
    return needs_counts_first(x) ? PSCAN_OK : reduce_own_part(x);
}

static pscan_status check_others(const exchange *x)
{
    for (size_t rank = 0; rank < x->group->size; rank++)
        if (x->all[rank].status)
            return fail((pscan_status)x->all[rank].status,
                        "rank %zu failed; pscan_error_message there says why", rank);
    for (size_t rank = 1; rank < x->group->size; rank++)
        if (x->all[rank].problem_hash != x->all[0].problem_hash)
            return fail(PSCAN_ERROR_ARGUMENT,
                        "plan: ranks 0 and %zu differ in their problem, or in having an init",
                        rank);
    return PSCAN_OK;
}

/* Every rank takes part, whatever its own status, and all learn of any failure. */
static pscan_status share(exchange *x, pscan_status status)
{
    x->own.status = status;
    if (!x->group->gather(x->group->data, &x->own, x->all, sizeof x->own) || !x->all)
        return x->all ? fail(PSCAN_ERROR_ARGUMENT, "comm: the exchange of totals failed")
                      : fail_no_memory();
    return status ? status : check_others(x);
}

/* Strictly left to right, so that a rank's init is, bit for bit, the last result before it. */
static pscan_status finish(exchange *x)
{
    flat_call *call = &x->call;
    const pscan_problem *p = &call->plan->problem;
    size_t bytes = x->value_bytes, links = 0, before = 0;
    size_t plain_bytes = type_bytes(p, p->accumulator);
    memset(x->chain, 0, bytes);
    if (call->init)
        memcpy(x->chain + bytes * links++, call->init, plain_bytes);
    for (size_t i = 0; i < x->group->size; i++) {
        size_t rank = p->reverse ? x->group->size - 1 - i : i;
        if (rank == x->group->rank)
            before = links;
        if (x->all[rank].count)
            memcpy(x->chain + bytes * links++, x->all[rank].total, bytes);
    }
    flat_call chaining = {x->chainer, (char *)x->chain, (char *)x->chain, .count = links};
    if (problem_scales(p))
        scaled_products_chain((scaled_product *)x->chain, links, p->accumulator);
    else if (links > 1)
        TRY(flat_call_run(&chaining));

    void *everything = links ? x->chain + bytes * (links - 1) : NULL;
    if (p->kind == PSCAN_REDUCE || !links) {
        call->count = 0;
        call->init = everything;
        call->scaled_init = links && problem_scales(p);
        return flat_call_run(call);
    }
    void *total = call->total;
    call->init = before ? x->chain + bytes * (before - 1) : NULL;
    call->scaled_init = before && problem_scales(p);
    call->total = NULL;
    TRY(flat_call_run(call));
    if (problem_scales(p))
        scaled_product_round(everything, p->accumulator);
    if (total)
        memcpy(total, everything, plain_bytes);
    return PSCAN_OK;
}

static pscan_status take_part(exchange *x)
{
    TRY(share(x, contribute(x)));
    for (size_t rank = 0; rank < x->group->rank; rank++)
        x->call.first_index += x->all[rank].count;
    if (needs_counts_first(x))
        TRY(share(x, reduce_own_part(x)));
    return finish(x);
}

pscan_status pscan_private_run_in_group(pscan_plan *plan, const pscan_private_group *group,
                                        const void *input, void *output, size_t count,
                                        const void *init, void *total)
{
    if (!group->size)
        return fail(PSCAN_ERROR_ARGUMENT, "comm: must be an intracommunicator, and MPI be running");
    exchange x = {.call = {.plan = plan,
                           .input = input,
                           .output = output,
                           .count = count,
                           .init = init,
                           .total = total},
                  .group = group,
                  .all = calloc(group->size, sizeof *x.all)};
    pscan_status status = take_part(&x);
    free(x.all);
    free(x.chain);
    return x.call.has_written ? as_incomplete(status) : status;
}
