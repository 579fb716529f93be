#include "tuner/measure/plan_runner.h"

static pscan_status enqueue(void *data)
{
    const plan_call *call = data;
    return workload_enqueue(call->w, call->plan);
}

runner plan_runner(plan_call *call)
{
    return (runner){.call = enqueue, .data = call, .wait = finish_queue, .on = call->w->queue};
}
