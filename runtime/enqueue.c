/* pscan_enqueue. */
#include "runtime/arguments.h"
#include "runtime/launch.h"
#include "runtime/opencl.h"
#include "runtime/plan_kernels.h"

/* On an out-of-order queue, a marker may wait for every earlier command, whatever its wait list. */
static pscan_status enqueue_nothing(const pscan_context *ps, const launch_request *r,
                                    cl_event *event)
{
    if (!r->wait_count && !event)
        return PSCAN_OK;
    if (r->in_order)
        return OPENCL(clEnqueueMarkerWithWaitList, r->queue, r->wait_count, r->wait_list, event);
    return OPENCL(clEnqueueMigrateMemObjects, r->queue, 1, &ps->placeholder, 0, r->wait_count,
                  r->wait_list, event);
}

pscan_status pscan_enqueue(pscan_plan *plan, cl_command_queue queue, const pscan_args *args,
                           cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    launch_request request = {
        .queue = queue, .args = args, .wait_count = wait_count, .wait_list = wait_list};
    TRY(plan_check(plan));
    TRY(check_dimensions(&plan->problem, args));
    TRY(check_queue(plan->ps, queue, &request.in_order));
    TRY(check_arrays(plan, args, &request.total_is_init));
    if (!wait_count != !wait_list)
        return fail(PSCAN_ERROR_ARGUMENT, "wait_list: must be NULL exactly when wait_count is 0");

    if (!call_has_work(&plan->problem, args))
        return enqueue_nothing(plan->ps, &request, event);
    const arrangement call = plan_arrange(plan, args);
    request.call = &call;
    choice *c;
    TRY(plan_choice_for(plan, &call, &c));
    TRY(check_extras(&c->recipe, args->extra, args->extra_count));
    return launch(plan, c, &request, event);
}
