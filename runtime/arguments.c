#include "runtime/arguments.h"

#include "runtime/opencl.h"
#include "runtime/plan.h"

#include <inttypes.h>
#include <sys/param.h>

#define WRONG(...) fail(PSCAN_ERROR_ARGUMENT, __VA_ARGS__)

const pscan_array *array_in(const pscan_args *args, array_role role)
{
    const pscan_array *arrays[] = {&args->input,        &args->output,      &args->segments,
                                   &args->gates,        &args->device_init, &args->total,
                                   &args->device_count, &args->output_count};
    return arrays[role];
}

array_need array_need_of(const pscan_problem *p, dimensions size, array_role role)
{
    bool by_offsets = p->layout == PSCAN_BY_OFFSETS;
    uint64_t elements = element_count(size);
    uint64_t lines = by_offsets ? size.segments : size.outer * size.inner;
    uint64_t outputs = p->kind == PSCAN_REDUCE && !problem_compacts(p) ? lines : elements;
    uint64_t markers = by_offsets ? size.segments + (size.segments > 0) : elements;
    array_use inits = p->kind == PSCAN_SELECT ? USE_NEVER : USE_OPTIONAL;
    switch (role) {
    case ARRAY_INPUT:
        return (array_need){buffer_names[role],
                            p->hooks & PSCAN_HOOK_LOAD ? USE_OPTIONAL : USE_REQUIRED, false,
                            p->input, elements};
    case ARRAY_OUTPUT:
        return (array_need){buffer_names[role],
                            p->hooks & PSCAN_HOOK_STORE || !elements ? USE_OPTIONAL : USE_REQUIRED,
                            true, p->output, outputs};
    case ARRAY_SEGMENTS:
        return (array_need){buffer_names[role],
                            problem_reads_segments(p) ? USE_REQUIRED : USE_NEVER, false,
                            p->segment_type, markers};
    case ARRAY_GATES:
        return (array_need){buffer_names[role],
                            op_table[p->op].reads_gates ? USE_REQUIRED : USE_NEVER, false, p->input,
                            elements};
    case ARRAY_DEVICE_INIT:
        return (array_need){buffer_names[role], inits, false, p->accumulator, lines};
    case ARRAY_TOTAL:
        return (array_need){buffer_names[role], inits, true, p->accumulator, lines};
    case ARRAY_DEVICE_COUNT:
        return (array_need){buffer_names[role], USE_OPTIONAL, false, PSCAN_U64, 1};
    default:
        return (array_need){buffer_names[role], USE_OPTIONAL, true, PSCAN_U64, 1};
    }
}

bool call_has_work(const pscan_problem *problem, const pscan_args *args)
{
    dimensions size = dimensions_of(problem, args);
    bool has_output = args->output.buffer || problem->hooks & PSCAN_HOOK_STORE;
    return element_count(size) || args->output_count.buffer ||
           (args->total.buffer && array_need_of(problem, size, ARRAY_TOTAL).elements) ||
           (has_output && array_need_of(problem, size, ARRAY_OUTPUT).elements);
}

pscan_status check_dimensions(const pscan_problem *problem, const pscan_args *args)
{
    if (!args)
        return WRONG("args: is NULL");
    for (size_t i = 0; i < COUNT_OF(args->reserved); i++)
        if (args->reserved[i])
            return WRONG("args.reserved: must be zero");
    if (problem->layout != PSCAN_AXIS && (args->outer || args->inner))
        return WRONG("args.%s: only PSCAN_AXIS has it", args->outer ? "outer" : "inner");
    if (problem->layout != PSCAN_BY_OFFSETS && args->segment_count)
        return WRONG("args.segment_count: only PSCAN_BY_OFFSETS has it");
    if (args->segment_count > MAX_ELEMENTS)
        return WRONG("args.segment_count: %zu is over the limit of 2^40", args->segment_count);

    dimensions size = dimensions_of(problem, args);
    uint64_t lines, elements;
    if (__builtin_mul_overflow(MAX(size.outer, 1), MAX(size.inner, 1), &lines) ||
        __builtin_mul_overflow(lines, MAX(size.count, 1), &elements) || elements > MAX_ELEMENTS)
        return WRONG("args.count: %s is over the limit of 2^40 elements",
                     problem->layout == PSCAN_AXIS ? "outer * count * inner" : "it");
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

/* The bytes that a call touches: within the buffer `root`, or in host memory if that is NULL. */
typedef struct {
    array_need need;
    cl_mem root;
    uint64_t start, end;
} region;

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
static pscan_status locate(cl_mem buffer, cl_mem_flags flags, region *r, uint64_t *origin)
{
    void *host = NULL;
    size_t offset = 0;
    if (flags & CL_MEM_USE_HOST_PTR)
        TRY(QUERY(buffer, CL_MEM_HOST_PTR, void *, &host));
    if (!host)
        TRY(QUERY(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, cl_mem, &r->root));
    if (r->root)
        TRY(QUERY(buffer, CL_MEM_OFFSET, size_t, &offset));
    else if (!host)
        r->root = buffer;
    *origin = (uintptr_t)host + offset;
    return PSCAN_OK;
}

static pscan_status check_array(const pscan_plan *plan, const pscan_array *array, bool has_work,
                                region *r)
{
    const array_need *need = &r->need;
    if (!array->buffer) {
        if (need->use == USE_REQUIRED && need->elements && has_work)
            return WRONG("args.%s: this problem needs its buffer, which is NULL", need->name);
        return PSCAN_OK;
    }
    if (need->use == USE_NEVER)
        return WRONG("args.%s: this problem takes none", need->name);

    cl_mem_flags flags;
    size_t buffer_bytes, element_bytes = type_bytes(&plan->problem, need->type);
    uint64_t origin;
    TRY(check_access(plan->ps, array->buffer, need, &flags));
    TRY(QUERY(array->buffer, CL_MEM_SIZE, size_t, &buffer_bytes));
    size_t room = buffer_bytes / element_bytes;
    if (array->offset > room || need->elements > room - array->offset)
        return WRONG("args.%s: needs %" PRIu64 " elements of %s from offset %zu, but its buffer "
                     "holds %zu",
                     need->name, need->elements, type_name(need->type), array->offset, room);
    TRY(locate(array->buffer, flags, r, &origin));
    /* A device with memory of its own works on an aligned copy. */
    if (plan->ps->info.shares_host_memory && origin % plan_alignment(plan, need->type))
        return WRONG("args.%s: its host memory is not aligned for %s, at %zu bytes", need->name,
                     type_name(need->type), plan_alignment(plan, need->type));
    r->start = origin + array->offset * element_bytes;
    r->end = r->start + need->elements * element_bytes;
    return PSCAN_OK;
}

static pscan_status check_pair(const pscan_problem *problem, const region *regions,
                               array_role first, array_role second, bool *total_is_init)
{
    const region *a = &regions[first], *b = &regions[second];
    if (a->root != b->root || MAX(a->start, b->start) >= MIN(a->end, b->end) ||
        (!a->need.written && !b->need.written))
        return PSCAN_OK;
    bool same = a->start == b->start && a->end == b->end;
    if (same && first == ARRAY_INPUT && second == ARRAY_OUTPUT && problem_scans(problem))
        return PSCAN_OK;
    if (same && first == ARRAY_DEVICE_INIT && second == ARRAY_TOTAL) {
        *total_is_init = true;
        return PSCAN_OK;
    }
    return WRONG("args.%s: overlaps args.%s%s", b->need.name, a->need.name,
                 second == ARRAY_OUTPUT
                     ? "; in place means exactly the same array, in a scan of equal widths"
                     : "");
}

pscan_status check_arrays(const pscan_plan *plan, const pscan_args *args, bool *total_is_init)
{
    const pscan_problem *problem = &plan->problem;
    if (args->init && args->device_init.buffer)
        return WRONG("args.init: cannot be given together with args.device_init");
    if (args->init && problem->kind == PSCAN_SELECT)
        return WRONG("args.init: this problem takes none");

    dimensions size = dimensions_of(problem, args);
    bool has_work = call_has_work(problem, args);
    region regions[ARRAY_ROLES];
    *total_is_init = false;
    for (array_role role = 0; role < ARRAY_ROLES; role++) {
        regions[role] = (region){.need = array_need_of(problem, size, role)};
        TRY(check_array(plan, array_in(args, role), has_work, &regions[role]));
        for (array_role earlier = 0; earlier < role && regions[role].end; earlier++)
            TRY(check_pair(problem, regions, earlier, role, total_is_init));
    }
    return PSCAN_OK;
}

pscan_status check_extras(const recipe *r, const pscan_args *args)
{
    if (args->extra_count != r->parameter_count)
        return WRONG("args.extra_count: is %zu, but problem.parameters declares %u",
                     args->extra_count, r->parameter_count);
    if (args->extra_count && !args->extra)
        return WRONG("args.extra: is NULL");
    for (unsigned i = 0; i < r->parameter_count; i++) {
        const hook_parameter *wanted = &r->parameters[i];
        if (args->extra[i].size != wanted->bytes)
            return WRONG("args.extra[%u]: %s takes %zu bytes, not %zu", i, wanted->name,
                         wanted->bytes, args->extra[i].size);
        if (!args->extra[i].value)
            return WRONG("args.extra[%u]: the value of %s is NULL", i, wanted->name);
    }
    return PSCAN_OK;
}
