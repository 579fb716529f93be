#include "runtime/self_check.h"

#include "runtime/arguments.h"
#include "runtime/known_answer.h"
#include "runtime/launch.h"
#include "runtime/opencl.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    known_answer sample;
    pscan_args args;
    cl_command_queue queue;
    scratch_pool pool;
    event_log log;
} trial;

static pscan_status start(trial *t, pscan_plan *plan, const gen_request *request, choice *c)
{
    const pscan_context *ps = plan->ps;
    known_answer *k = &t->sample;
    TRY(known_answer_make(k, request));
    TRY(opencl_queue(ps->context, ps->device, &t->queue));
    for (array_role role = 0; role < ARRAY_ROLES; role++) {
        pscan_array *array = (pscan_array *)array_in(&t->args, role);
        array->offset = k->offsets[role];
        if (k->memory[role])
            TRY(context_buffer(ps, k->bytes[role], k->memory[role], &array->buffer));
    }
    const arrangement call = {k->call.size, k->call.strides, request->form};
    launch_request launching = {.queue = t->queue,
                                .in_order = true,
                                .args = &t->args,
                                .call = &call,
                                .pool = &t->pool,
                                .log = &t->log};
    TRY(launch(plan, c, &launching, NULL));
    return OPENCL(clFlush, t->queue);
}

static pscan_status compare(trial *t, const pscan_plan *plan, array_role role)
{
    const known_answer *k = &t->sample;
    const db_device *device = &plan->ps->info.identity;
    cl_mem buffer = array_in(&t->args, role)->buffer;
    if (!buffer)
        return PSCAN_OK;
    void *got = malloc(k->bytes[role]);
    if (!got)
        return fail_no_memory();
    pscan_status status = OPENCL(clEnqueueReadBuffer, t->queue, buffer, CL_TRUE, 0, k->bytes[role],
                                 got, 0, NULL, event_log_next(&t->log));
    status = event_log_finish(&t->log, status);
    bool agrees = status || memcmp(got, k->memory[role], k->bytes[role]) == 0;
    free(got);
    if (!agrees)
        return fail(PSCAN_ERROR_BUILD,
                    "the driver of %s (%s, version %s) gives a wrong %s for a known answer",
                    device->name, device->platform, device->driver, buffer_names[role]);
    return status;
}

pscan_status self_check(pscan_plan *plan, const gen_request *request, choice *c)
{
    static const array_role written[] = {ARRAY_OUTPUT, ARRAY_TOTAL, ARRAY_OUTPUT_COUNT};
    trial t = {0};
    pscan_status status = start(&t, plan, request, c);
    if (!status) /* meanwhile */
        host_run(&plan->host, &t.sample.call);
    status = event_log_finish(&t.log, status);
    for (size_t i = 0; i < COUNT_OF(written) && !status; i++)
        status = compare(&t, plan, written[i]);
    for (array_role role = 0; role < ARRAY_ROLES; role++)
        release_buffer(&((pscan_array *)array_in(&t.args, role))->buffer);
    scratch_free(&t.pool);
    release_queue(&t.queue);
    known_answer_free(&t.sample);
    /* None of the caller's arrays was touched. */
    return status == PSCAN_ERROR_INCOMPLETE
               ? fail(PSCAN_ERROR_OPENCL, "a new kernel failed in its trial: %.*s",
                      (int)strcspn(pscan_error_message(), ";"), pscan_error_message())
               : status;
}
