#include "runtime/arguments.h"

#include "runtime/opencl.h"
#include "runtime/plan.h"
#include "runtime/regions.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#define WRONG(...) fail(PSCAN_ERROR_ARGUMENT, __VA_ARGS__)

const pscan_array *array_in(const pscan_args *args, array_role role)
{
    const pscan_array *arrays[] = {&args->input,        &args->output,      &args->segments,
                                   &args->gates,        &args->device_init, &args->total,
                                   &args->device_count, &args->output_count};
    return arrays[role];
}

array_use use_of(const pscan_problem *p, array_role role)
{
    switch (role) {
    case ARRAY_INPUT:
        return p->hooks & PSCAN_HOOK_LOAD ? USE_OPTIONAL : USE_REQUIRED;
    case ARRAY_OUTPUT:
        return p->hooks & PSCAN_HOOK_STORE ? USE_OPTIONAL : USE_REQUIRED;
    case ARRAY_SEGMENTS:
        return problem_reads_segments(p) ? USE_REQUIRED : USE_NEVER;
    case ARRAY_GATES:
        return op_table[p->op].reads_gates ? USE_REQUIRED : USE_NEVER;
    case ARRAY_DEVICE_INIT:
    case ARRAY_TOTAL:
        return kind_table[p->kind].selects ? USE_NEVER : USE_OPTIONAL;
    default:
        return USE_OPTIONAL;
    }
}

static bool is_written(array_role role)
{
    return role == ARRAY_OUTPUT || role == ARRAY_TOTAL || role == ARRAY_OUTPUT_COUNT;
}

array_need array_need_of(const pscan_problem *p, dimensions size, array_role role)
{
    const pscan_type types[] = {p->input,       p->output,      p->segment_type, p->input,
                                p->accumulator, p->accumulator, PSCAN_U64,       PSCAN_U64};
    const view v = view_of(p, size, NULL, role);
    bool may_lack = role == ARRAY_OUTPUT && !element_count(size);
    return (array_need){buffer_names[role], may_lack ? USE_OPTIONAL : use_of(p, role),
                        is_written(role), types[role], view_elements(&v)};
}

bool call_has_results(const pscan_problem *problem, dimensions size, bool has_output,
                      bool has_total)
{
    has_output |= problem->hooks & PSCAN_HOOK_STORE;
    return element_count(size) ||
           (has_total && array_need_of(problem, size, ARRAY_TOTAL).elements) ||
           (has_output && array_need_of(problem, size, ARRAY_OUTPUT).elements);
}

bool call_has_work(const pscan_problem *problem, const pscan_args *args)
{
    return args->output_count.buffer || call_has_results(problem, dimensions_of(problem, args),
                                                         args->output.buffer, args->total.buffer);
}

static bool is_zero(const void *bytes, size_t count)
{
    static const char zeros[sizeof((pscan_args *)0)->reserved];
    return memcmp(bytes, zeros, count) == 0;
}

/* `given` is as the caller has it, with 0 for what a layout lacks. */
static pscan_status check_size(const pscan_problem *problem, dimensions given, bool has_strides)
{
    const layout_traits *layout = &layout_table[problem->layout];
    if (!layout->has_axis && given.outer)
        return WRONG("args.outer: only PSCAN_AXIS has it");
    if (!layout->has_axis && !layout->has_segments && given.inner)
        return WRONG("args.inner: only PSCAN_AXIS and segments have it");
    if (!layout->lists_segments && given.segments)
        return WRONG("args.segment_count: only PSCAN_BY_OFFSETS has it");
    if (has_strides && kind_table[problem->kind].selects)
        return WRONG("args.strides: a selection takes none");

    uint64_t lines, elements;
    if (__builtin_mul_overflow(MAX(given.outer, 1), MAX(given.inner, 1), &lines) ||
        __builtin_mul_overflow(lines, MAX(given.count, 1), &elements) || elements > MAX_ELEMENTS)
        return WRONG("args.count: %s is over the limit of 2^40 elements",
                     layout->has_axis ? "outer * count * inner"
                     : given.inner    ? "count * inner"
                                      : "it");
    if (__builtin_mul_overflow(lines, given.segments, &elements) || elements > MAX_ELEMENTS)
        return WRONG("args.segment_count: %" PRIu64 "%s is over the limit of 2^40", given.segments,
                     lines > 1 ? " times inner" : "");
    return PSCAN_OK;
}

pscan_status check_dimensions(const pscan_problem *problem, const pscan_args *args)
{
    if (!args)
        return WRONG("args: is NULL");
    if (!is_zero(&args->strides + 1, sizeof args->reserved - sizeof(void *)))
        return WRONG("args.reserved: must be zero");
    dimensions given = {args->outer, args->count, args->inner, args->segment_count};
    return check_size(problem, given, args->strides);
}

static pscan_status check_inits(const pscan_problem *problem, bool has_init, bool has_line_inits,
                                const char *line_inits)
{
    if (has_init && has_line_inits)
        return WRONG("args.init: cannot be given together with args.%s", line_inits);
    if (has_init && kind_table[problem->kind].selects)
        return WRONG("args.init: this problem takes none");
    return PSCAN_OK;
}

pscan_status check_queue(const pscan_context *ps, cl_command_queue queue, bool *in_order)
{
    cl_context context;
    cl_device_id device;
    cl_command_queue_properties properties;
    if (!queue)
        return WRONG("queue: is NULL");
    TRY(OPENCL(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL));
    TRY(OPENCL(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL));
    TRY(OPENCL(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties,
               NULL));
    if (context != ps->context || device != ps->device)
        return WRONG("queue: belongs to another %s than the plan",
                     context != ps->context ? "context" : "device");
    *in_order = !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    return PSCAN_OK;
}

#define QUERY(buffer, name, type, value)                                                           \
    OPENCL(clGetMemObjectInfo, buffer, name, sizeof(type), value, NULL)

static pscan_status check_access(const pscan_context *ps, cl_mem buffer, const array_need *need,
                                 cl_mem_flags *flags)
{
    cl_context context;
    TRY(QUERY(buffer, CL_MEM_CONTEXT, cl_context, &context));
    TRY(QUERY(buffer, CL_MEM_FLAGS, cl_mem_flags, flags));
    if (context != ps->context)
        return WRONG("args.%s: its buffer belongs to another context than the plan", need->name);
    if (*flags & (need->written ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY))
        return WRONG("args.%s: its buffer is %s", need->name,
                     need->written ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY");
    return PSCAN_OK;
}

/* Sub-buffers alias their parent, and buffers on host memory may alias each other. */
static pscan_status locate(cl_mem buffer, cl_mem_flags flags, region *r)
{
    void *host = NULL;
    cl_mem parent = NULL;
    size_t offset = 0;
    if (flags & CL_MEM_USE_HOST_PTR)
        TRY(QUERY(buffer, CL_MEM_HOST_PTR, void *, &host));
    if (!host)
        TRY(QUERY(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, cl_mem, &parent));
    if (parent)
        TRY(QUERY(buffer, CL_MEM_OFFSET, size_t, &offset));
    r->root = parent || host ? parent : buffer;
    r->origin = (uintptr_t)host + offset;
    return PSCAN_OK;
}

static pscan_status check_room(const pscan_array *array, const array_need *need, const region *r)
{
    size_t buffer_bytes;
    TRY(QUERY(array->buffer, CL_MEM_SIZE, size_t, &buffer_bytes));
    size_t room = buffer_bytes / r->view.element_bytes;
    if ((uint64_t)-r->extent.low > array->offset)
        return WRONG("args.%s: its steps lead %" PRId64 " elements back from offset %zu, which is "
                     "before its buffer",
                     need->name, -r->extent.low, array->offset);
    if (array->offset > room || (uint64_t)r->extent.end > room - array->offset)
        return WRONG("args.%s: needs %" PRId64 " elements of %s from offset %zu, but its buffer "
                     "holds %zu",
                     need->name, r->extent.end, type_name(need->type), array->offset, room);
    return PSCAN_OK;
}

static pscan_status check_array(const pscan_plan *plan, const pscan_array *array,
                                const array_need *need, region *r)
{
    cl_mem_flags flags;
    TRY(check_access(plan->ps, array->buffer, need, &flags));
    TRY(check_room(array, need, r));
    TRY(locate(array->buffer, flags, r));
    /* A device with memory of its own works on an aligned copy. */
    if (plan->ps->info.shares_host_memory && r->origin % plan_alignment(plan, need->type))
        return WRONG("args.%s: its host memory is not aligned for %s, at %zu bytes", need->name,
                     type_name(need->type), plan_alignment(plan, need->type));
    r->origin += array->offset * r->view.element_bytes;
    return PSCAN_OK;
}

static pscan_status start_region(const pscan_problem *problem, dimensions size,
                                 const pscan_strides *strides, array_role role, const char *name,
                                 region *r)
{
    r->role = role, r->name = name, r->written = is_written(role), r->root = NULL;
    if (use_of(problem, role) == USE_NEVER)
        return WRONG("args.%s: this problem takes none", name);
    r->view = view_of(problem, size, strides, role);
    return region_measure(r, strides);
}

pscan_status check_arrays(const pscan_plan *plan, const pscan_args *args, bool *total_is_init)
{
    const pscan_problem *problem = &plan->problem;
    TRY(check_inits(problem, args->init, args->device_init.buffer, "device_init"));
    dimensions size = dimensions_of(problem, args);
    region regions[ARRAY_ROLES], *r = regions;
    for (array_role role = 0; role < ARRAY_ROLES; role++) {
        const pscan_array *array = array_in(args, role);
        if (!array->buffer && use_of(problem, role) != USE_REQUIRED)
            continue;
        const array_need need = array_need_of(problem, size, role);
        if (array->buffer) {
            TRY(start_region(problem, size, args->strides, role, need.name, r));
            TRY(check_array(plan, array, &need, r++));
        } else if (need.use == USE_REQUIRED && need.elements && call_has_work(problem, args)) {
            return WRONG("args.%s: this problem needs its buffer, which is NULL", need.name);
        }
    }
    return check_overlaps(problem, regions, (size_t)(r - regions), total_is_init);
}

static pscan_status check_host_arrays(const pscan_problem *problem, const pscan_strides *strides,
                                      const host_arrays *call)
{
    region regions[ARRAY_ROLES], *r = regions;
    for (array_role role = 0; role < ARRAY_ROLES; role++) {
        const char *name = role == ARRAY_DEVICE_INIT ? "line_inits" : buffer_names[role];
        if (call->arrays[role]) {
            TRY(start_region(problem, call->size, strides, role, name, r));
            r++->origin = (uintptr_t)call->arrays[role];
        } else if (role <= ARRAY_GATES && use_of(problem, role) == USE_REQUIRED) {
            const array_need need = array_need_of(problem, call->size, role);
            if (need.use == USE_REQUIRED && need.elements)
                return WRONG("args.%s: this problem needs it, but it is NULL", name);
        }
    }
    bool total_is_init;
    return check_overlaps(problem, regions, (size_t)(r - regions), &total_is_init);
}

pscan_status check_host_args(const pscan_problem *problem, const pscan_host_args *args,
                             host_arrays *out)
{
    if (!args)
        return WRONG("args: is NULL");
    if (!is_zero(args->reserved, sizeof args->reserved))
        return WRONG("args.reserved: must be zero");
    if (args->rejected || args->keys_output || args->indices)
        return WRONG("args.%s: this problem takes none", args->rejected      ? "rejected"
                                                         : args->keys_output ? "keys_output"
                                                                             : "indices");
    dimensions given = {args->outer, args->count, args->inner, args->segment_count};
    TRY(check_size(problem, given, args->strides));
    TRY(check_inits(problem, args->init, args->line_inits, "line_inits"));
    *out = (host_arrays){.size = dimensions_in_full(problem, given),
                         .arrays = {[ARRAY_INPUT] = (void *)args->input,
                                    [ARRAY_OUTPUT] = args->output,
                                    [ARRAY_SEGMENTS] = (void *)args->segments,
                                    [ARRAY_GATES] = (void *)args->gates,
                                    [ARRAY_DEVICE_INIT] = (void *)args->line_inits,
                                    [ARRAY_TOTAL] = args->total,
                                    [ARRAY_OUTPUT_COUNT] = args->output_count},
                         .init = args->init};
    out->strides = strides_in_full(problem, out->size, args->strides);
    /* The steps of an array that the call lacks are ignored. */
    for (array_role role = 0; role <= ARRAY_OUTPUT && args->strides; role++)
        if (!out->arrays[role])
            forget_steps(problem, out->size, &out->strides, role);
    return check_host_arrays(problem, args->strides, out);
}

pscan_status check_extras(const recipe *r, const pscan_extra *extra, size_t count)
{
    if (count != r->parameter_count)
        return WRONG("args.extra_count: is %zu, but problem.parameters declares %u", count,
                     r->parameter_count);
    if (count && !extra)
        return WRONG("args.extra: is NULL");
    for (unsigned i = 0; i < r->parameter_count; i++) {
        const hook_parameter *wanted = &r->parameters[i];
        if (extra[i].size != wanted->bytes)
            return WRONG("args.extra[%u]: %s takes %zu bytes, not %zu", i, wanted->name,
                         wanted->bytes, extra[i].size);
        if (!extra[i].value)
            return WRONG("args.extra[%u]: the value of %s is NULL", i, wanted->name);
    }
    return PSCAN_OK;
}
