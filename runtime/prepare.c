/* pscan_prepare. */
#include "runtime/arguments.h"
#include "runtime/launch.h"
#include "runtime/opencl.h"

#include <sys/param.h>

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
    scratch_pool own_pool;
} preparation;

static pscan_status prepare_choice(preparation *p, shape which, unsigned size_class,
                                   dimensions size)
{
    choice *c;
    scratch *block;
    cl_event unused;
    scratch_request trial = {p->plan->ps, p->own_queue, .in_order = true};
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
    for (shape which = 0; which < SHAPE_COUNT; which++) {
        dimensions size = largest;
        if (!shape_clamp(problem, which, &size))
            continue;
        for (unsigned k = 0; k <= size_class_of(problem, element_count(size)); k++)
            TRY(prepare_choice(p, which, k, within_class(problem, size, k)));
    }
    return PSCAN_OK;
}

/* Columns of one element run as rows, so the kernels for columns are left only the empty calls. */
static pscan_status prepare_shapes(preparation *p, const pscan_args *largest)
{
    const pscan_problem *problem = &p->plan->problem;
    pscan_args one_row = *largest;
    one_row.count = MIN(largest->count, 1);
    pscan_args collapsed = plan_collapse(p->plan, &one_row);
    dimensions size = dimensions_of(problem, largest);
    if (collapsed.inner != largest->inner) {
        TRY(prepare_choices(p, dimensions_of(problem, &collapsed)));
        size.count = size.count > 1 ? size.count : 0;
    }
    return prepare_choices(p, size);
}

/* Drivers allocate at first use, and systems give pages at the first write. */
static pscan_status commit_memory(const scratch *block, cl_command_queue queue, event_log *log)
{
    const cl_uchar zero = 0;
    for (int kind = 0; kind < SCRATCH_KINDS; kind++)
        if (block->buffers[kind])
            TRY(OPENCL(clEnqueueFillBuffer, queue, block->buffers[kind], &zero, sizeof zero, 0,
                       block->bytes[kind], 0, NULL, event_log_next(log)));
    return PSCAN_OK;
}

/* The block joins the plan's pool only when it is ready, so that no call has to wait meanwhile. */
static pscan_status reserve_scratch(preparation *p)
{
    pscan_plan *plan = p->plan;
    bool is_met;
    pthread_mutex_lock(&plan->launch_lock);
    pscan_status status = scratch_review(&plan->pool, &p->need, p->own_queue, &is_met);
    pthread_mutex_unlock(&plan->launch_lock);
    if (status || is_met)
        return status;

    scratch *block;
    cl_event unused;
    event_log log = {0};
    scratch_free(&p->own_pool);
    TRY(scratch_lease(&p->own_pool, &p->need, &block, &unused));
    TRY(event_log_finish(&log, commit_memory(block, p->own_queue, &log)));
    pthread_mutex_lock(&plan->launch_lock);
    status = scratch_reserve(&plan->pool, &p->own_pool, p->need.queue);
    pthread_mutex_unlock(&plan->launch_lock);
    return status;
}

pscan_status pscan_prepare(pscan_plan *plan, cl_command_queue queue, const pscan_args *largest)
{
    TRY(plan_check(plan));
    const pscan_problem *problem = &plan->problem;
    preparation p = {.plan = plan, .need = {.ps = plan->ps, .queue = queue}};
    TRY(check_dimensions(problem, largest));
    TRY(check_queue(plan->ps, queue, &p.need.in_order));
    dimensions size = dimensions_of(problem, largest);
    p.need.bytes[SCRATCH_INIT_COPY] = array_need_of(problem, size, ARRAY_TOTAL).elements *
                                      type_bytes(problem, problem->accumulator);

    TRY(opencl_queue(plan->ps->context, plan->ps->device, &p.own_queue));
    pscan_status status = prepare_shapes(&p, largest);
    if (!status)
        status = reserve_scratch(&p);
    scratch_free(&p.own_pool);
    release_queue(&p.own_queue);
    return status;
}
