/* pscan_prepare. */
#include "runtime/arguments.h"
#include "runtime/launch.h"
#include "runtime/opencl.h"
#include "runtime/plan_kernels.h"

#include <string.h>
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
                                   stride_form form, dimensions size)
{
    choice *c;
    scratch *block;
    cl_event unused;
    scratch_request trial = {p->plan->ps, p->own_queue, .in_order = true};
    TRY(plan_choice(p->plan, which, size_class, form, &c));
    scratch_needs(&c->recipe, size, p->need.bytes);
    trial.bytes[SCRATCH_STATUS] = 1; /* for the ticket counter */
    scratch_needs(&c->recipe, (dimensions){1, 0, 1, 0}, trial.bytes);
    TRY(scratch_lease(&p->own_pool, &trial, &block, &unused));
    return launch_warm_up(p->plan, c, p->own_queue, size, block);
}

static pscan_status prepare_choices(preparation *p, const arrangement *largest)
{
    const pscan_problem *problem = &p->plan->problem;
    for (shape which = 0; which < SHAPE_COUNT; which++) {
        dimensions size = largest->size;
        stride_form form = largest->form;
        form.rows_adjoin &= which == SHAPE_NARROW;
        if (form.output == STEP_TURNED && which != SHAPE_WIDE)
            form.output = STEP_ANY;
        if (!shape_clamp(problem, which, &size) ||
            (form.is_strided && (size.inner > 1) != (largest->size.inner > 1)))
            continue;
        for (unsigned k = 0; k <= size_class_of(problem, element_count(size)); k++)
            TRY(prepare_choice(p, which, k, form, within_class(problem, size, k)));
    }
    return PSCAN_OK;
}

static size_t lowered(size_t length, unsigned how)
{
    return how == 0 || length < 2 ? length : how == 1 ? length - 1 : 1;
}

/* Lowering a dimension changes how a call is arranged in two ways at most: an array is no longer
 * packed, or the dimension is gone. */
static pscan_status prepare_shapes(preparation *p, const pscan_args *largest)
{
    enum { WAYS = 3, CALLS = WAYS * WAYS * WAYS };
    arrangement seen[CALLS];
    for (unsigned n = 0; n < CALLS; n++) {
        pscan_args args = *largest;
        args.outer = lowered(args.outer, n % WAYS);
        args.inner = lowered(args.inner, n / WAYS % WAYS);
        args.count = lowered(args.count, n / WAYS / WAYS);
        arrangement *call = &seen[n];
        *call = plan_arrange(p->plan, &args);
        bool is_covered = false;
        for (const arrangement *other = seen; other < call; other++)
            is_covered |=
                memcmp(&other->form, &call->form, sizeof call->form) == 0 &&
                other->size.outer >= call->size.outer && other->size.count >= call->size.count &&
                other->size.inner >= call->size.inner &&
                (!call->form.is_strided || (other->size.inner > 1) == (call->size.inner > 1));
        if (!is_covered)
            TRY(prepare_choices(p, call));
    }
    return PSCAN_OK;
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
