#include "tuner/ceiling.h"

#include "gen/embedded.h"
#include "runtime/opencl.h"

#include <sys/param.h>

/* As in templates/ceiling.cl. */
enum { STREAMS = 1, PREFETCHES = 2, TWO_FRONTS = 4, READS_ONLY = 8, EACH_SHIFT = 4 };
enum { LINE_BYTES = 64, MAX_METHODS = 12, ONE_CORE_BYTES = 8 << 20 };

pscan_status ceiling_open(ceiling *c, pscan_context *ps, cl_command_queue queue)
{
    cl_program program;
    cl_int code;
    *c = (ceiling){.ps = ps, .queue = queue};
    pthread_mutex_lock(&ps->build_lock);
    pscan_status status =
        context_program(ps, embedded_find("templates/ceiling.cl")->text, &program);
    pthread_mutex_unlock(&ps->build_lock);
    TRY(status);
    c->kernel =
        clCreateKernel(program, ps->info.limits.is_cpu ? "move_shares" : "move_vectors", &code);
    return opencl_status(code, "clCreateKernel");
}

void ceiling_close(ceiling *c)
{
    if (c->kernel)
        clReleaseKernel(c->kernel);
    release_buffer(&c->from);
    release_buffer(&c->to);
}

static pscan_status move(void *data)
{
    const ceiling_method *method = data;
    const ceiling *c = method->owner;
    if (method->by_driver)
        return OPENCL(clEnqueueCopyBuffer, c->queue, c->from, c->to, 0, 0, c->lines * LINE_BYTES, 0,
                      NULL, NULL);
    size_t group = method->workers ? 1 : MIN(256, c->ps->info.limits.max_group_size);
    size_t items = method->workers;
    if (!items)
        items = howmany(c->lines * 4, group * (method->how >> EACH_SHIFT)) * group;
    TRY(OPENCL(clSetKernelArg, c->kernel, 0, sizeof(cl_mem), &c->from));
    TRY(OPENCL(clSetKernelArg, c->kernel, 1, sizeof(cl_mem), &c->to));
    TRY(OPENCL(clSetKernelArg, c->kernel, 2, sizeof c->lines, &c->lines));
    TRY(OPENCL(clSetKernelArg, c->kernel, 3, sizeof method->how, &method->how));
    return OPENCL(clEnqueueNDRangeKernel, c->queue, c->kernel, 1, NULL, &items, &group, 0, NULL,
                  NULL);
}

/* Filled, since untouched pages would all be the same page of zeros. */
static pscan_status reserve(ceiling *c, cl_mem *buffer, uint64_t *capacity, uint64_t bytes)
{
    const cl_uint4 pattern = {{1, 2, 3, 4}};
    if (*capacity >= bytes)
        return PSCAN_OK;
    release_buffer(buffer);
    *capacity = 0;
    TRY(opencl_buffer(c->ps->context, 0, bytes, NULL, buffer));
    TRY(OPENCL(clEnqueueFillBuffer, c->queue, *buffer, &pattern, sizeof pattern, 0, bytes, 0, NULL,
               NULL));
    *capacity = bytes;
    return PSCAN_OK;
}

static size_t list_methods(ceiling *c, bool reads_only, ceiling_method *methods)
{
    const device_limits *limits = &c->ps->info.limits;
    unsigned base = reads_only ? READS_ONLY : 0;
    bool small = c->lines * LINE_BYTES <= ONE_CORE_BYTES;
    size_t count = 0;
    for (unsigned how = 0; limits->is_cpu && how < READS_ONLY; how++)
        if (reads_only ? !(how & STREAMS) : how & STREAMS || how <= PREFETCHES)
            methods[count++] = (ceiling_method){c, base | how, limits->compute_units, false};
    if (limits->is_cpu && small)
        methods[count++] = (ceiling_method){c, base, 1, false};
    for (unsigned each = 1; !limits->is_cpu && each <= 8; each *= 2)
        methods[count++] = (ceiling_method){c, base | each << EACH_SHIFT, 0, false};
    if (!reads_only && (small || !limits->is_cpu))
        methods[count++] = (ceiling_method){c, 0, 0, true};
    return count;
}

static runner runner_of(ceiling_method *method)
{
    return (runner){.call = move, .data = method, .wait = finish_queue, .on = method->owner->queue};
}

static pscan_status find_best(ceiling *c, bool reads_only)
{
    for (size_t i = 0; i < COUNT_OF(c->known); i++) {
        c->best = c->known[i].method;
        if (c->known[i].lines == c->lines && !(c->best.how & READS_ONLY) == !reads_only)
            return PSCAN_OK;
    }
    ceiling_method methods[MAX_METHODS];
    runner runners[MAX_METHODS];
    size_t count = list_methods(c, reads_only, methods), fastest = 0;
    for (size_t i = 0; i < count; i++)
        runners[i] = runner_of(&methods[i]);
    TRY(race(runners, count, (race_rules){3, 7, 0.1, false}));
    for (size_t i = 1; i < count; i++)
        if (runners[i].microseconds < runners[fastest].microseconds)
            fastest = i;
    size_t slot = c->next_known++ % COUNT_OF(c->known);
    c->known[slot].lines = c->lines;
    c->best = c->known[slot].method = methods[fastest];
    return PSCAN_OK;
}

pscan_status ceiling_tune(ceiling *c, uint64_t traffic, bool reads_only, runner *best)
{
    c->lines = MAX(traffic / (reads_only ? 1 : 2) / LINE_BYTES / 2 * 2, 2);
    uint64_t written_lines = reads_only ? c->ps->info.limits.compute_units : c->lines;
    TRY(reserve(c, &c->from, &c->capacity, c->lines * LINE_BYTES));
    TRY(reserve(c, &c->to, &c->written_capacity, written_lines * LINE_BYTES));
    TRY(find_best(c, reads_only));
    *best = runner_of(&c->best);
    return PSCAN_OK;
}
