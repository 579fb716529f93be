/* pscan_enqueue and pscan_prepare. */
#include "runtime/arguments.h"
#include "runtime/launch.h"
#include "runtime/opencl.h"

#include <sys/param.h>

pscan_status pscan_enqueue(pscan_plan *plan, cl_command_queue queue, const pscan_args *args,
                           cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    launch_request request = {
        .queue = queue, .args = args, .wait_count = wait_count, .wait_list = wait_list};
    TRY(plan_check(plan));
    TRY(check_dimensions(&plan->problem, args));
    TRY(check_queue(plan->ps, queue, &request.in_order));
    TRY(check_arrays(plan->ps, &plan->problem, args, &request.total_is_init));
    if (!wait_count != !wait_list)
        return fail(PSCAN_ERROR_ARGUMENT, "wait_list: must be NULL exactly when wait_count is 0");

    if (!call_has_work(&plan->problem, args)) {
        if (!wait_count && !event)
            return PSCAN_OK;
        return OPENCL(clEnqueueMarkerWithWaitList, queue, wait_count, wait_list, event);
    }
    choice *c;
    TRY(plan_choice_for(plan, dimensions_of(&plan->problem, args), &c));
    TRY(check_extras(&c->recipe, args));
    return launch(plan, c, &request, event);
}

/* No call of the class is larger than this. */
static dimensions within_class(const pscan_problem *problem, dimensions size, unsigned size_class)
{
    uint64_t most = 2 * size_class_elements(problem, size_class);
    if (size_class + 1 < SIZE_CLASS_COUNT && problem->layout != PSCAN_AXIS)
        size.count = MIN(size.count, most);
    return size;
}

typedef struct {
    pscan_plan *plan;
    scratch_request need;
    cl_command_queue own_queue; /* the user's may be held up by an event */
    scratch *own_pool;
} preparation;

static pscan_status prepare_choice(preparation *p, shape which, unsigned size_class,
                                   dimensions size)
{
    choice *c;
    scratch *block;
    cl_event unused;
    scratch_request trial = {p->need.context, p->own_queue, true, {0}};
    TRY(plan_choice(p->plan, which, size_class, &c));
    scratch_needs(&c->recipe, size, p->need.bytes);
    trial.bytes[SCRATCH_STATUS] = 1; /* for the ticket counter */
    scratch_needs(&c->recipe, (dimensions){1, 0, 1, 0}, trial.bytes);
    TRY(scratch_lease(&p->own_pool, &trial, &block, &unused));
    return launch_warm_up(p->plan, c, p->own_queue, size, block);
}

static pscan_status prepare_choices(preparation *p, dimensions largest)
{
    const pscan_problem *problem = &p->plan->problem;
    TRY(opencl_queue(p->need.context, p->plan->ps->device, &p->own_queue));
    for (shape which = 0; which < SHAPE_COUNT; which++) {
        dimensions size = largest;
        if (!shape_clamp(problem, which, &size))
            continue;
        for (unsigned k = 0; k <= size_class_of(problem, element_count(size)); k++)
            TRY(prepare_choice(p, which, k, within_class(problem, size, k)));
    }
    return PSCAN_OK;
}

pscan_status pscan_prepare(pscan_plan *plan, cl_command_queue queue, const pscan_args *largest)
{
    TRY(plan_check(plan));
    const pscan_problem *problem = &plan->problem;
    preparation p = {.plan = plan, .need = {.context = plan->ps->context, .queue = queue}};
    TRY(check_dimensions(problem, largest));
    TRY(check_queue(plan->ps, queue, &p.need.in_order));
    dimensions size = dimensions_of(problem, largest);
    p.need.bytes[SCRATCH_INIT_COPY] = array_need_of(problem, size, ARRAY_TOTAL).elements *
                                      type_bytes(problem, problem->accumulator);

    pscan_status status = prepare_choices(&p, size);
    while (p.own_pool)
        scratch_discard(&p.own_pool, p.own_pool);
    release_queue(&p.own_queue);
    TRY(status);

    scratch *block;
    cl_event unused;
    pthread_mutex_lock(&plan->launch_lock);
    status = scratch_lease(&plan->pool, &p.need, &block, &unused);
    if (!status)
        block->reserved = true;
    pthread_mutex_unlock(&plan->launch_lock);
    return status;
}
