#include "tuner/check/workload.h"

#include "runtime/arguments.h"
#include "runtime/opencl.h"
#include "tuner/check/numbers.h"
#include "tuner/check/random.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { GUARD_ELEMENTS = 67, GUARD_BYTE = 0xA5 };

pscan_array *workload_argument(workload *w, array_role role)
{
    return (pscan_array *)array_in(&w->args, role);
}

static array_need need_of(const workload *w, array_role role)
{
    return array_need_of(w->problem, w->options.size, role);
}

static view view_in(const workload *w, array_role role)
{
    return view_of(w->problem, w->options.size, w->args.strides, role);
}

/* The role that owns the buffer which `role` uses. */
static array_role owner_of(const workload *w, array_role role)
{
    if (role == ARRAY_INPUT && w->options.in_place)
        return ARRAY_OUTPUT;
    return role == ARRAY_DEVICE_INIT && w->options.init == INIT_IS_TOTAL ? ARRAY_TOTAL : role;
}

static void *elements_in(const workload *w, array_role role, unsigned char *bytes)
{
    return bytes ? bytes + array_in(&w->args, role)->offset * w->arrays[role].element_bytes : NULL;
}

void *workload_initial(const workload *w, array_role role)
{
    role = owner_of(w, role);
    return elements_in(w, role, w->arrays[role].initial);
}

void *workload_expected(const workload *w, array_role role)
{
    return elements_in(w, role, w->arrays[role].expected);
}

static bool is_wanted(const workload *w, array_role role)
{
    const workload_options *o = &w->options;
    if (need_of(w, role).use == USE_NEVER)
        return false;
    switch (role) {
    case ARRAY_DEVICE_INIT:
        return o->init == INIT_DEVICE || o->init == INIT_IS_TOTAL;
    case ARRAY_TOTAL:
        return o->total || o->init == INIT_IS_TOTAL;
    case ARRAY_DEVICE_COUNT:
        return o->lower_count;
    case ARRAY_OUTPUT_COUNT:
        return o->output_count || problem_compacts(w->problem);
    default:
        return true;
    }
}

static pscan_status allocate_array(workload *w, array_role role, uint64_t *random)
{
    array_need need = need_of(w, role);
    workload_array *array = &w->arrays[role];
    if (need.type != PSCAN_CUSTOM_TYPE)
        TRY(number_check_type(need.type));
    size_t offset = w->options.offsets ? 1 + random_below(random, 37) : 0;
    const view v = view_in(w, role);
    extent e;
    view_extent(&v, &e);
    offset -= e.low;
    workload_argument(w, role)->offset = offset;
    array->element_bytes = type_bytes(w->problem, need.type);
    /* An input ends where its buffer does, so that checkers see any read past it. */
    size_t guard = need.written ? GUARD_ELEMENTS : !need.elements;
    array->bytes = (offset + e.end + guard) * array->element_bytes;
    array->initial = malloc(array->bytes);
    if (!array->initial)
        return fail_no_memory();
    memset(array->initial, GUARD_BYTE, array->bytes);
    return PSCAN_OK;
}

static uint64_t make_segments(const workload *w, void *array)
{
    const workload_options *o = &w->options;
    segment_pattern pattern = {o->lengths, o->segment_grid, o->offsets ? o->seed % 150 : 0,
                               o->kept_percent};
    return sample_segments(w->problem, pattern, array, o->size.count, o->seed);
}

static pscan_status fill_array(workload *w, array_role role, uint64_t *random)
{
    const view v = view_in(w, role);
    const uint64_t count = view_elements(&v);
    const bool is_packed = !w->args.strides || !has_strides(role) || !count;
    void *packed = is_packed ? workload_initial(w, role) : malloc(count * v.element_bytes);
    if (!packed)
        return fail_no_memory();
    sample_values(w->problem, role, packed, count, w->options.special_values, random);
    if (!is_packed) {
        view_scatter(&v, workload_initial(w, role), packed, 0, count);
        free(packed);
    }
    return PSCAN_OK;
}

static pscan_status fill_arrays(workload *w, uint64_t *random)
{
    static const array_role sampled[] = {ARRAY_INPUT, ARRAY_GATES, ARRAY_DEVICE_INIT};
    const workload_options *o = &w->options;
    for (size_t i = 0; i < COUNT_OF(sampled); i++)
        if (is_wanted(w, sampled[i]))
            TRY(fill_array(w, sampled[i], random));
    if (is_wanted(w, ARRAY_SEGMENTS))
        make_segments(w, workload_initial(w, ARRAY_SEGMENTS));
    if (o->lower_count) {
        uint64_t count = random_below(random, 8) ? random_below(random, o->size.count * 5 / 4) : 0;
        memcpy(workload_initial(w, ARRAY_DEVICE_COUNT), &count, sizeof count);
    }
    if (o->init == INIT_HOST) {
        sample_values(w->problem, ARRAY_DEVICE_INIT, w->init, 1, o->special_values, random);
        w->args.init = w->init;
    }
    return PSCAN_OK;
}

static void settle_options(workload *w)
{
    const pscan_problem *p = w->problem;
    workload_options *o = &w->options;
    o->in_place &= problem_scans(p) && type_bytes(p, p->input) == type_bytes(p, p->output);
    if (kind_table[p->kind].selects)
        o->init = INIT_NONE;
    if (layout_table[p->layout].has_axis)
        w->args.outer = o->size.outer;
    if (layout_table[p->layout].has_axis || (problem_is_segmented(p) && o->size.inner > 1))
        w->args.inner = o->size.inner;
    o->size = dimensions_in_full(p, (dimensions){w->args.outer, o->size.count, w->args.inner, 0});
    if (o->in_place)
        o->strides.input = o->strides.output;
    if (o->is_strided && !kind_table[p->kind].selects)
        w->args.strides = &o->strides;
    o->size.segments = layout_table[p->layout].lists_segments ? make_segments(w, NULL) : 0;
    w->args.count = o->size.count;
    w->args.segment_count = o->size.segments;
}

pscan_status workload_create(workload *w, const pscan_context *ps, cl_command_queue queue,
                             const pscan_problem *problem, workload_options options)
{
    *w = (workload){.problem = problem, .queue = queue, .options = options};
    uint64_t random = options.seed;
    settle_options(w);
    for (array_role role = 0; role < ARRAY_ROLES; role++)
        if (is_wanted(w, role) && owner_of(w, role) == role)
            TRY(allocate_array(w, role, &random));
    TRY(fill_arrays(w, &random));
    for (array_role role = 0; role < ARRAY_ROLES; role++)
        if (w->arrays[role].initial)
            TRY(opencl_buffer(ps->context, CL_MEM_COPY_HOST_PTR, w->arrays[role].bytes,
                              w->arrays[role].initial, &workload_argument(w, role)->buffer));
    for (array_role role = 0; role < ARRAY_ROLES; role++)
        *workload_argument(w, role) = *workload_argument(w, owner_of(w, role));
    return PSCAN_OK;
}

void workload_free(workload *w)
{
    for (array_role role = 0; role < ARRAY_ROLES; role++) {
        if (w->arrays[role].initial)
            release_buffer(&workload_argument(w, role)->buffer);
        free(w->arrays[role].initial);
        free(w->arrays[role].expected);
    }
    *w = (workload){0};
}

bool workload_writes(const workload *w, array_role role)
{
    return w->arrays[role].initial && need_of(w, role).written;
}

pscan_status workload_reset(workload *w)
{
    for (array_role role = 0; role < ARRAY_ROLES; role++)
        if (workload_writes(w, role))
            TRY(OPENCL(clEnqueueWriteBuffer, w->queue, workload_argument(w, role)->buffer, CL_TRUE,
                       0, w->arrays[role].bytes, w->arrays[role].initial, 0, NULL, NULL));
    return PSCAN_OK;
}

pscan_status workload_enqueue(const workload *w, pscan_plan *plan)
{
    return pscan_enqueue(plan, w->queue, &w->args, 0, NULL, NULL);
}

pscan_host_args workload_on_host(const workload *w, unsigned char *const memory[ARRAY_ROLES])
{
    void *at[ARRAY_ROLES];
    for (array_role role = 0; role < ARRAY_ROLES; role++)
        at[role] = elements_in(w, owner_of(w, role), memory[owner_of(w, role)]);
    const uint64_t *lower = workload_initial(w, ARRAY_DEVICE_COUNT);
    const pscan_args *a = &w->args;
    return (pscan_host_args){.count = lower ? MIN(*lower, a->count) : a->count,
                             .outer = a->outer,
                             .inner = a->inner,
                             .segment_count = a->segment_count,
                             .input = at[ARRAY_INPUT],
                             .segments = at[ARRAY_SEGMENTS],
                             .gates = at[ARRAY_GATES],
                             .init = a->init,
                             .line_inits = at[ARRAY_DEVICE_INIT],
                             .output = at[ARRAY_OUTPUT],
                             .total = at[ARRAY_TOTAL],
                             .output_count = at[ARRAY_OUTPUT_COUNT],
                             .strides = a->strides,
                             .extra = a->extra,
                             .extra_count = a->extra_count};
}

pscan_status workload_copy_written(const workload *w, unsigned char *memory[ARRAY_ROLES])
{
    bool has_all = true;
    for (array_role role = 0; role < ARRAY_ROLES; role++) {
        const workload_array *array = &w->arrays[role];
        memory[role] = workload_writes(w, role) ? malloc(array->bytes) : array->initial;
        if (workload_writes(w, role) && memory[role])
            memcpy(memory[role], array->initial, array->bytes);
        has_all &= !memory[role] == !array->initial;
    }
    return has_all ? PSCAN_OK : fail_no_memory();
}

void workload_free_written(const workload *w, unsigned char *memory[ARRAY_ROLES])
{
    for (array_role role = 0; role < ARRAY_ROLES; role++)
        if (workload_writes(w, role))
            free(memory[role]);
}

uint64_t workload_traffic(const workload *w)
{
    static const array_role bulk[] = {ARRAY_INPUT, ARRAY_OUTPUT,      ARRAY_SEGMENTS,
                                      ARRAY_GATES, ARRAY_DEVICE_INIT, ARRAY_TOTAL};
    uint64_t bytes = 0;
    for (size_t i = 0; i < COUNT_OF(bulk); i++) {
        array_role role = bulk[i];
        array_need need = need_of(w, role);
        const view v = view_in(w, role);
        extent e;
        view_extent(&v, &e);
        need.elements = MIN(need.elements, (uint64_t)(e.end - e.low)); /* repeats count once */
        if (role == ARRAY_OUTPUT && problem_compacts(w->problem) && w->has_expected)
            need.elements =
                *(const uint64_t *)workload_expected(w, ARRAY_OUTPUT_COUNT) * w->options.size.inner;
        if (is_wanted(w, role))
            bytes += need.elements * type_bytes(w->problem, need.type);
    }
    return bytes;
}
