#include "runtime/plan.h"

#include "runtime/opencl.h"
#include "runtime/probe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

pscan_status plan_check(const pscan_plan *plan)
{
    return plan ? check_not_forked() : fail(PSCAN_ERROR_ARGUMENT, "plan: is NULL");
}

arrangement plan_arrange(const pscan_plan *plan, const pscan_args *args)
{
    const pscan_problem *p = &plan->problem;
    const dimensions size = dimensions_of(p, args);
    constraints limits = {plan->wish, args->device_init.buffer || args->total.buffer,
                          args->device_count.buffer};
    if (!args->strides)
        return arrange(p, size, NULL, limits);
    pscan_strides strides = *args->strides;
    if (!args->input.buffer && p->hooks & PSCAN_HOOK_LOAD)
        forget_steps(p, size, &strides, ARRAY_INPUT);
    if (!args->output.buffer && p->hooks & PSCAN_HOOK_STORE)
        forget_steps(p, size, &strides, ARRAY_OUTPUT);
    return arrange(p, size, &strides, limits);
}

/* Whatever is wrong with a problem or its source is to come from pscan_plan_create. */
static pscan_status try_out(pscan_plan *plan)
{
    pscan_context *ps = plan->ps;
    shape which = plan->problem.layout == PSCAN_AXIS ? SHAPE_LONG : SHAPE_FLAT;
    gen_request request = {&plan->problem, which, 0, &ps->info.limits, .only = NULL};
    char variant[VARIANT_BYTES];
    pthread_mutex_lock(&ps->build_lock);
    pscan_status status = generator_complete(ps->generator, &request, "", variant);
    pthread_mutex_unlock(&ps->build_lock);
    TRY(status);
    return plan->problem.source ? probe_source(ps, &plan->problem, &plan->value_alignment)
                                : PSCAN_OK;
}

size_t plan_alignment(const pscan_plan *plan, pscan_type type)
{
    return type == PSCAN_CUSTOM_TYPE ? plan->value_alignment : type_bytes(&plan->problem, type);
}

static pscan_status fill_plan(pscan_plan *plan, const pscan_problem *problem,
                              const char *idle_parameters, const char *wish)
{
    TRY(problem_resolve(problem, &plan->problem));
    if (idle_parameters)
        plan->problem.parameters = strdup(idle_parameters);
    plan->wish = wish ? strdup(wish) : NULL;
    if ((wish && !plan->wish) || (idle_parameters && !plan->problem.parameters))
        return fail_no_memory();
    if (host_problem_init(&plan->host, &plan->problem) && is_forked_child())
        return PSCAN_OK;
    TRY(check_not_forked());
    return try_out(plan);
}

/* `idle_parameters` are for a problem with no hooks, which may not have any of its own. */
static pscan_status create(pscan_context *ps, const pscan_problem *problem,
                           const char *idle_parameters, const char *wish, pscan_plan **out)
{
    if (out)
        *out = NULL;
    if (!ps || !problem || !out)
        return fail(PSCAN_ERROR_ARGUMENT, "%s: is NULL", !ps ? "ps" : !out ? "out" : "problem");
    pscan_plan *plan = calloc(1, sizeof *plan);
    if (!plan)
        return fail_no_memory();
    plan->ps = context_retain(ps);
    plan->is_childs_own = is_forked_child();
    pthread_mutex_init(&plan->launch_lock, NULL);
    pscan_status status = fill_plan(plan, problem, idle_parameters, wish);
    if (status)
        pscan_plan_destroy(plan);
    else
        *out = plan;
    return status;
}

pscan_status plan_create_pinned(pscan_context *ps, const pscan_problem *problem, const char *wish,
                                pscan_plan **out)
{
    return create(ps, problem, NULL, wish, out);
}

pscan_status pscan_plan_create(pscan_context *ps, const pscan_problem *problem, pscan_plan **out)
{
    return plan_create_pinned(ps, problem, NULL, out);
}

static pscan_status make_helper(const pscan_plan *plan, helper_kind which, pscan_plan **out)
{
    pscan_problem p = plan->problem;
    p.layout = which == HELPER_AXIS ? PSCAN_AXIS : PSCAN_FLAT;
    p.segment_type = PSCAN_TYPE_DEFAULT;
    if (which == HELPER_REDUCER || which == HELPER_CHAINER) {
        p.output = p.accumulator;
        p.kind = which == HELPER_REDUCER ? PSCAN_REDUCE : PSCAN_INCLUSIVE;
        p.hooks &= which == HELPER_REDUCER ? PSCAN_HOOK_LOAD : 0;
    }
    if (which == HELPER_CHAINER) {
        p.input = p.accumulator;
        p.reverse = false;
        p.reassociate = true;
    }
    if (p.input != PSCAN_CUSTOM_TYPE && p.accumulator != PSCAN_CUSTOM_TYPE &&
        p.output != PSCAN_CUSTOM_TYPE)
        p.value_size = 0;
    if (!p.hooks && !p.value_size && p.op != PSCAN_CUSTOM_OP)
        p.source = NULL;
    /* The source still defines the hooks that were dropped, and they name these. */
    const char *idle_parameters = !p.hooks && p.source ? p.parameters : NULL;
    if (!p.hooks)
        p.parameters = NULL;
    return create(plan->ps, &p, idle_parameters, which == HELPER_CHAINER ? SERIAL_VARIANT : NULL,
                  out);
}

pscan_status plan_helper(pscan_plan *plan, helper_kind which, pscan_plan **out)
{
    pscan_plan *earlier = NULL;
    *out = atomic_load(&plan->helpers[which]);
    if (*out)
        return PSCAN_OK;
    TRY(make_helper(plan, which, out));
    if (!atomic_compare_exchange_strong(&plan->helpers[which], &earlier, *out)) {
        pscan_plan_destroy(*out);
        *out = earlier;
    }
    return PSCAN_OK;
}

void pscan_plan_destroy(pscan_plan *plan)
{
    if (!plan || (is_forked_child() && !plan->is_childs_own))
        return;
    for (size_t i = 0; i < COUNT_OF(plan->helpers); i++)
        pscan_plan_destroy(plan->helpers[i]);
    for (int which = 0; which < SHAPE_COUNT; which++)
        for (int size_class = 0; size_class < SIZE_CLASS_COUNT; size_class++)
            choice_free(plan->choices[which][size_class]);
    scratch_free(&plan->pool);
    pthread_mutex_destroy(&plan->launch_lock);
    problem_free(&plan->problem);
    free(plan->wish);
    pscan_close(plan->ps);
    free(plan);
}
