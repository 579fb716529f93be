#include "tuner/check/oracle.h"

#include "gen/error.h"
#include "tuner/check/comparison.h"
#include "tuner/check/sample_calls.h"

static pscan_status check_spread(const oracle *o, cl_command_queue queue, shape which)
{
    const pscan_plan *plan = o->serial;
    workload w;
    bool wrong = false;
    workload_options options = typical_call(which, ORACLE_SERIAL_ELEMENTS - 1);
    options.init = INIT_HOST;
    options.total = true;
    pscan_status status = workload_create(&w, plan->ps, queue, &plan->problem, options);
    if (!status)
        status = workload_expect(&w, o->serial);
    if (!status)
        status = workload_verify(&w, o->spread, &wrong);
    workload_free(&w);
    if (!status && wrong)
        return fail(PSCAN_ERROR_ARGUMENT, "two plain kernels disagree on this source: %s",
                    pscan_error_message());
    return status;
}

pscan_status oracle_open(oracle *o, pscan_context *ps, cl_command_queue queue,
                         const pscan_problem *problem, shape which)
{
    *o = (oracle){0};
    if (!problem->source)
        return PSCAN_OK;
    TRY(plan_create_pinned(ps, problem, SERIAL_VARIANT, &o->serial));
    if (ps->info.limits.is_cpu)
        return PSCAN_OK;
    TRY(plan_create_pinned(ps, problem, SPREAD_VARIANT, &o->spread));
    return check_spread(o, queue, which);
}

void oracle_close(oracle *o)
{
    pscan_plan_destroy(o->serial);
    pscan_plan_destroy(o->spread);
    *o = (oracle){0};
}

pscan_plan *oracle_for(const oracle *o, const workload *w)
{
    dimensions size = w->options.size;
    return o->spread && element_count(size) > ORACLE_SERIAL_ELEMENTS ? o->spread : o->serial;
}
