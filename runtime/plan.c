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

pscan_status plan_choice(pscan_plan *plan, shape which, unsigned size_class, choice **out)
{
    _Atomic(choice *) *slot = &plan->choices[which][size_class];
    *out = atomic_load(slot);
    if (*out)
        return PSCAN_OK;

    pscan_context *ps = plan->ps;
    gen_request request = {&plan->problem, which, size_class, &ps->info.limits, NULL};
    pthread_mutex_lock(&ps->build_lock);
    *out = atomic_load(slot);
    pscan_status status = *out ? PSCAN_OK : choice_make(ps, request, plan->wish, out);
    atomic_store(slot, *out);
    pthread_mutex_unlock(&ps->build_lock);
    return status;
}

pscan_status plan_choice_for(pscan_plan *plan, dimensions size, choice **out)
{
    const pscan_problem *p = &plan->problem;
    return plan_choice(plan, shape_of(p, size), size_class_of(p, element_count(size)), out);
}

pscan_args plan_collapse(const pscan_plan *plan, const pscan_args *args)
{
    pscan_args collapsed = *args;
    if (args->count == 1 && args->inner > 1 && !plan->wish) {
        collapsed.outer *= args->inner;
        collapsed.inner = 1;
    }
    return collapsed;
}

/* Whatever is wrong with a problem or its source is to come from pscan_plan_create. */
static pscan_status try_out(pscan_plan *plan)
{
    pscan_context *ps = plan->ps;
    shape which = plan->problem.layout == PSCAN_AXIS ? SHAPE_LONG : SHAPE_FLAT;
    gen_request request = {&plan->problem, which, 0, &ps->info.limits, NULL};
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

static pscan_status fill_plan(pscan_plan *plan, const pscan_problem *problem, const char *wish)
{
    TRY(problem_resolve(problem, &plan->problem));
    plan->wish = wish ? strdup(wish) : NULL;
    return wish && !plan->wish ? fail_no_memory() : try_out(plan);
}

pscan_status plan_create_pinned(pscan_context *ps, const pscan_problem *problem, const char *wish,
                                pscan_plan **out)
{
    if (out)
        *out = NULL;
    if (!ps || !problem || !out)
        return fail(PSCAN_ERROR_ARGUMENT, "%s: is NULL", !ps ? "ps" : !out ? "out" : "problem");
    TRY(check_not_forked());
    pscan_plan *plan = calloc(1, sizeof *plan);
    if (!plan)
        return fail_no_memory();
    plan->ps = context_retain(ps);
    pthread_mutex_init(&plan->launch_lock, NULL);
    pscan_status status = fill_plan(plan, problem, wish);
    if (status)
        pscan_plan_destroy(plan);
    else
        *out = plan;
    return status;
}

pscan_status pscan_plan_create(pscan_context *ps, const pscan_problem *problem, pscan_plan **out)
{
    return plan_create_pinned(ps, problem, NULL, out);
}

void pscan_plan_destroy(pscan_plan *plan)
{
    if (!plan || is_forked_child())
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
