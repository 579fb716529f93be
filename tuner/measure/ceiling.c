#include "tuner/measure/ceiling.h"

#include "runtime/opencl.h"

#include <sys/param.h>

static const char source[] = {
#include "tuner/measure/ceiling.cl.inc"
};

/* As in ceiling.cl. */
enum { STREAMS = 1, PREFETCHES = 2, TWO_FRONTS = 4, READS_ONLY = 8, EACH_SHIFT = 4 };
enum { MAX_METHODS = 16 };

static uint64_t cache_lines_in(uint64_t bytes)
{
    return MAX(bytes / CACHE_LINE_BYTES / 2 * 2, 2);
}

ceiling_task ceiling_copy(uint64_t traffic)
{
    return (ceiling_task){.cache_lines = cache_lines_in(traffic / 2)};
}

ceiling_task ceiling_task_of(const workload *w)
{
    bool reads_only = kind_table[w->problem->kind].reduces, in_place = w->options.in_place;
    return (ceiling_task){cache_lines_in(workload_traffic(w) / (reads_only ? 1 : 2)), reads_only,
                          in_place, in_place ? NULL : w->args.input.buffer, w->args.output.buffer};
}

pscan_status ceiling_open(ceiling *c, pscan_context *ps, cl_command_queue queue)
{
    cl_program program;
    cl_int code;
    *c = (ceiling){.ps = ps, .queue = queue};
    pthread_mutex_lock(&ps->build_lock);
    pscan_status status = context_program(ps, source, &program);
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
    release_buffer(&c->own_from);
    release_buffer(&c->own_to);
}

static pscan_status move(void *data)
{
    const ceiling_method *method = data;
    const ceiling *c = method->owner;
    const ceiling_task *task = &c->task;
    if (method->by_driver)
        return OPENCL(clEnqueueCopyBuffer, c->queue, task->from, task->to, 0, 0,
                      task->cache_lines * CACHE_LINE_BYTES, 0, NULL, NULL);
    size_t group = method->workers ? 1 : MIN(256, c->ps->info.limits.max_group_size);
    size_t items = method->workers;
    if (!items)
        items = howmany(task->cache_lines * 4, group * (method->how >> EACH_SHIFT)) * group;
    TRY(OPENCL(clSetKernelArg, c->kernel, 0, sizeof(cl_mem),
               method->in_place ? &task->to : &task->from));
    TRY(OPENCL(clSetKernelArg, c->kernel, 1, sizeof(cl_mem), &task->to));
    TRY(OPENCL(clSetKernelArg, c->kernel, 2, sizeof task->cache_lines, &task->cache_lines));
    TRY(OPENCL(clSetKernelArg, c->kernel, 3, sizeof method->how, &method->how));
    return OPENCL(clEnqueueNDRangeKernel, c->queue, c->kernel, 1, NULL, &items, &group, 0, NULL,
                  NULL);
}

static bool has_room(cl_mem buffer, uint64_t bytes)
{
    size_t size;
    return buffer &&
           clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL) == CL_SUCCESS &&
           size >= bytes;
}

/* Replaces *buffer by *own if it is too small. */
static pscan_status find_room(ceiling *c, cl_mem *buffer, cl_mem *own, uint64_t bytes)
{
    /* Untouched pages would all be the same page of zeros. A scan in place goes on to read what
     * was copied, and small integers would be subnormal floats to it, which are slow. */
    const cl_float pattern = 1;
    if (has_room(*buffer, bytes))
        return PSCAN_OK;
    if (!has_room(*own, bytes)) {
        release_buffer(own);
        TRY(opencl_buffer(c->ps->context, 0, bytes, NULL, own));
        TRY(OPENCL(clEnqueueFillBuffer, c->queue, *own, &pattern, sizeof pattern, 0, bytes, 0, NULL,
                   NULL));
    }
    *buffer = *own;
    return PSCAN_OK;
}

static size_t list_methods(ceiling *c, ceiling_method *methods)
{
    const device_limits *limits = &c->ps->info.limits;
    bool reads_only = c->task.reads_only;
    unsigned base = reads_only ? READS_ONLY : 0;
    bool small = c->task.cache_lines * CACHE_LINE_BYTES <= ONE_CORE_BYTES;
    size_t count = 0;
    for (unsigned how = 0; limits->is_cpu && how < READS_ONLY; how++)
        if (reads_only ? !(how & STREAMS) : how & STREAMS || how <= PREFETCHES)
            methods[count++] = (ceiling_method){c, base | how, .workers = limits->compute_units};
    if (limits->is_cpu && small)
        methods[count++] = (ceiling_method){c, base, .workers = 1};
    for (unsigned each = 1; !limits->is_cpu && each <= 8; each *= 2)
        methods[count++] = (ceiling_method){c, .how = base | each << EACH_SHIFT};
    for (size_t i = c->task.in_place ? count : 0; i--;) {
        if (methods[i].how & STREAMS) /* which saves nothing on what was just read */
            continue;
        methods[count] = methods[i];
        methods[count++].in_place = true;
    }
    if (!reads_only && (small || !limits->is_cpu))
        methods[count++] = (ceiling_method){c, .by_driver = true};
    return count;
}

static runner runner_of(ceiling_method *method)
{
    return (runner){.call = move, .data = method, .wait = finish_queue, .on = method->owner->queue};
}

bool is_same_work(const ceiling_task *a, const ceiling_task *b)
{
    const uint64_t past_caches = PAST_CACHES_BYTES / CACHE_LINE_BYTES;
    return MIN(a->cache_lines, past_caches) == MIN(b->cache_lines, past_caches) &&
           a->reads_only == b->reads_only && a->in_place == b->in_place;
}

static pscan_status find_best(ceiling *c)
{
    for (size_t i = 0; i < COUNT_OF(c->known); i++) {
        c->best = c->known[i].method;
        if (is_same_work(&c->known[i].task, &c->task))
            return PSCAN_OK;
    }
    ceiling_method methods[MAX_METHODS];
    runner runners[MAX_METHODS];
    size_t count = list_methods(c, methods);
    for (size_t i = 0; i < count; i++)
        runners[i] = runner_of(&methods[i]);
    TRY(race(runners, count, CEILING_RULES));
    size_t slot = c->next_known++ % COUNT_OF(c->known);
    c->known[slot].task = c->task;
    c->best = c->known[slot].method = methods[fastest_of(runners, count)];
    return PSCAN_OK;
}

pscan_status ceiling_tune(ceiling *c, ceiling_task task, runner *best)
{
    uint64_t written = task.reads_only ? c->ps->info.limits.compute_units : task.cache_lines;
    TRY(find_room(c, &task.from, &c->own_from, task.cache_lines * CACHE_LINE_BYTES));
    TRY(find_room(c, &task.to, &c->own_to, written * CACHE_LINE_BYTES));
    c->task = task;
    TRY(find_best(c));
    *best = runner_of(&c->best);
    return PSCAN_OK;
}
