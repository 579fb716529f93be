#include "runtime/probe.h"

#include "runtime/event_log.h"
#include "runtime/opencl.h"

#include <inttypes.h>

typedef struct {
    cl_kernel kernel;
    cl_command_queue queue;
    cl_mem buffer;
    struct {
        cl_ulong size, alignment;
    } facts;
} probe;

static pscan_status build(pscan_context *ps, const pscan_problem *problem, probe *p)
{
    gen_request request = {.problem = problem, .limits = &ps->info.limits};
    cl_program program;
    cl_int code = CL_SUCCESS;
    recipe r;
    pthread_mutex_lock(&ps->build_lock);
    pscan_status status = generator_probe(ps->generator, &request, &r);
    if (!status)
        status = context_program(ps, r.code, &program);
    if (!status)
        p->kernel = clCreateKernel(program, r.kernels[0], &code);
    pthread_mutex_unlock(&ps->build_lock);
    recipe_free(&r);
    return status ? status : opencl_status(code, "clCreateKernel");
}

static pscan_status enqueue(pscan_context *ps, probe *p, event_log *log)
{
    const size_t one = 1;
    TRY(opencl_queue(ps->context, ps->device, &p->queue));
    TRY(context_buffer(ps, sizeof p->facts, NULL, &p->buffer));
    TRY(OPENCL(clSetKernelArg, p->kernel, 0, sizeof(cl_mem), &p->buffer));
    TRY(OPENCL(clEnqueueNDRangeKernel, p->queue, p->kernel, 1, NULL, &one, &one, 0, NULL,
               event_log_next(log)));
    return OPENCL(clEnqueueReadBuffer, p->queue, p->buffer, CL_TRUE, 0, sizeof p->facts, &p->facts,
                  0, NULL, event_log_next(log));
}

pscan_status probe_source(pscan_context *ps, const pscan_problem *problem, size_t *alignment)
{
    probe p = {.facts.alignment = 1};
    event_log log = {0};
    pscan_status status = build(ps, problem, &p);
    if (!status && problem->value_size)
        status = event_log_finish(&log, enqueue(ps, &p, &log));
    if (p.kernel)
        clReleaseKernel(p.kernel);
    release_buffer(&p.buffer);
    release_queue(&p.queue);
    TRY(status);
    if (p.facts.size != problem->value_size)
        return fail(PSCAN_ERROR_ARGUMENT,
                    "problem.value_size: is %zu, but the device's sizeof(pscan_value) is %" PRIu64
                    "%s",
                    problem->value_size, (uint64_t)p.facts.size,
                    p.facts.size > MAX_VALUE_BYTES ? ", which is over the limit" : "");
    *alignment = p.facts.alignment;
    return PSCAN_OK;
}
