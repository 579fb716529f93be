#include "runtime/known_answer.h"

#include "gen/error.h"
#include "runtime/views.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Several tiles or chunks, and yet done within a millisecond. Data repeats after a prime number. */
enum { MOST_BYTES = 300000, SIMULATED_BYTES = 2400, PERIOD = 251 };

static dimensions size_for(const gen_request *r)
{
    const pscan_problem *p = r->problem;
    size_t widest = MAX(type_bytes(p, p->accumulator), type_bytes(p, p->input));
    uint64_t elements = (r->limits->is_simulator ? SIMULATED_BYTES : MOST_BYTES) / widest;
    elements = MIN(elements, 2 * size_class_elements(p, r->size_class)) - 3;
    const uint64_t outer = layout_table[p->layout].has_axis ? 2 : 1;
    switch (r->shape) {
    case SHAPE_TINY:
        return (dimensions){elements / 7, 7, 1, 0};
    case SHAPE_SHORT:
        return (dimensions){elements / 77, 77, 1, 0};
    case SHAPE_LONG:
        return (dimensions){outer + 1, MAX(elements / (outer + 1), SHORT_COUNT + 1), 1, 0};
    case SHAPE_NARROW:
        return (dimensions){outer, elements / outer / 3, 3, 0};
    case SHAPE_WIDE:
        return (dimensions){outer, elements / outer / 67, 67, 0};
    default:
        return (dimensions){1, elements, 1, 0};
    }
}

/* Steps of this kind, with gaps wherever the form allows them. */
static pscan_steps steps_for(const view *v, step_kind kind, bool rows_adjoin)
{
    static const ptrdiff_t innermost[STEP_KINDS] = {1, -1, 0, 2};
    const ptrdiff_t step = innermost[kind], inner = (ptrdiff_t)v->lengths[DIM_INNER];
    const ptrdiff_t count = (ptrdiff_t)v->lengths[DIM_COUNT];
    if (kind == STEP_TURNED)
        return (pscan_steps){(count + 3) * inner + 2, 1, count + 3};
    const ptrdiff_t row = inner > 1 ? (inner + !rows_adjoin) * step : step;
    return (pscan_steps){labs(row) * (count + 3) + 2 * inner, row, step};
}

static pscan_strides strides_for(const gen_request *r, dimensions size)
{
    const step_kind kinds[] = {[ARRAY_INPUT] = r->form.input,
                               [ARRAY_OUTPUT] = r->form.output,
                               [ARRAY_GATES] = r->form.gates};
    pscan_strides strides = strides_in_full(r->problem, size, NULL);
    for (array_role role = 0; r->form.is_strided && role <= ARRAY_GATES; role++) {
        const view v = view_of(r->problem, size, NULL, role);
        bool stays_packed =
            role == ARRAY_OUTPUT && !problem_scans(r->problem) && kinds[role] == STEP_FORWARD;
        if (has_strides(role) && !stays_packed)
            *steps_in(&strides, role) = steps_for(&v, kinds[role], r->form.rows_adjoin);
    }
    return strides_in_full(r->problem, size, &strides);
}

static uint32_t scrambled(uint32_t i)
{
    i = (i + 1) * 0x9e3779b1U;
    return (i ^ i >> 15) * 0x85ebca6bU;
}

/* Nothing comes near a denormal or a NaN. In a free order, sums and products of floats are exact.
 * No reduction ends at zero, which a kernel that does nothing would give too: odd integers keep
 * products, minima and "and" from it. */
static void sample(const pscan_problem *p, pscan_op op, pscan_type type, void *to, uint32_t i)
{
    const uint32_t bits = scrambled(i);
    const bool is_exact = type_is_float(p->accumulator) && (p->reassociate || !type_is_float(type));
    const bool multiplies = op == PSCAN_PRODUCT;
    const bool is_odd = multiplies || op == PSCAN_MIN || op == PSCAN_AND;
    const double fraction = (double)(bits >> 8) * 0x1p-24;
    const int64_t whole = (int64_t)((uint64_t)bits * scrambled(bits)) | is_odd;
    const uint8_t small = (uint8_t)(multiplies              ? 1
                                    : op_table[op].compares ? 1 + (bits >> 26)
                                                            : bits >> 31);
    if (is_exact)
        converter_for(type, PSCAN_U8)(to, &small, 1);
    else if (!type_is_float(type))
        converter_for(type, PSCAN_I64)(to, &whole, 1);
    else if (!type_is_float(p->accumulator))
        converter_for(type, PSCAN_F64)(to, &(double){(bits >> 25 | is_odd) + fraction / 2}, 1);
    else
        converter_for(type,
                      PSCAN_F64)(to, &(double){multiplies ? 1 - fraction / 4096 : 1 + fraction}, 1);
}

static void fill_values(const pscan_problem *p, known_answer *k, array_role role)
{
    const size_t bytes = type_bytes(p, p->input), period = PERIOD * bytes;
    char *memory = k->memory[role];
    for (size_t i = 0; i < MIN(PERIOD, k->bytes[role] / bytes); i++)
        sample(p, role == ARRAY_GATES ? PSCAN_PRODUCT : p->op, p->input, memory + i * bytes,
               (uint32_t)i + role);
    for (size_t done = period; done < k->bytes[role]; done += period)
        memcpy(memory + done, memory, MIN(period, k->bytes[role] - done));
}

/* Short segments, and then one of half the array. Returns how many there are. */
static uint64_t fill_segments(const pscan_problem *p, uint64_t count, char *array)
{
    const size_t bytes = type_bytes(p, p->segment_type);
    converter *const convert = converter_for(p->segment_type, PSCAN_U64);
    uint64_t segments = 0;
    for (uint64_t begin = 0, end; begin < count; begin = end, segments++) {
        end = begin < count / 2 ? MIN(begin + 1 + scrambled((uint32_t)begin) % 150, count) : count;
        if (!array)
            continue;
        if (layout_table[p->layout].lists_segments)
            convert(array + (segments + 1) * bytes, &end, 1);
        else if (p->layout == PSCAN_BY_FLAGS)
            array[begin] = 1;
        else /* as keys, these bytes are ordinary numbers of any type */
            memset(array + begin * bytes, segments % 2 ? 0x3c : 0, (end - begin) * bytes);
    }
    return segments;
}

static pscan_status allocate(const pscan_problem *p, known_answer *k, array_role role)
{
    const view v = view_of(p, k->call.size, &k->call.strides, role);
    extent e;
    view_extent(&v, &e);
    k->offsets[role] = (size_t)-e.low;
    k->bytes[role] = (size_t)(e.end - e.low) * v.element_bytes;
    k->memory[role] = calloc(1, k->bytes[role]);
    if (!k->memory[role])
        return fail_no_memory();
    k->call.arrays[role] = (char *)k->memory[role] + k->offsets[role] * v.element_bytes;
    if (role == ARRAY_INPUT || role == ARRAY_GATES)
        fill_values(p, k, role);
    else if (role == ARRAY_SEGMENTS)
        fill_segments(p, k->call.size.count, k->memory[role]);
    return PSCAN_OK;
}

pscan_status known_answer_make(known_answer *k, const gen_request *request)
{
    const pscan_problem *p = request->problem;
    *k = (known_answer){.call.size = size_for(request)};
    if (layout_table[p->layout].lists_segments)
        k->call.size.segments = fill_segments(p, k->call.size.count, NULL);
    k->call.strides = strides_for(request, k->call.size);
    TRY(allocate(p, k, ARRAY_INPUT));
    TRY(allocate(p, k, ARRAY_OUTPUT));
    if (problem_reads_segments(p))
        TRY(allocate(p, k, ARRAY_SEGMENTS));
    if (op_table[p->op].reads_gates)
        TRY(allocate(p, k, ARRAY_GATES));
    return allocate(p, k, problem_compacts(p) ? ARRAY_OUTPUT_COUNT : ARRAY_TOTAL);
}

void known_answer_free(known_answer *k)
{
    for (array_role role = 0; role < ARRAY_ROLES; role++)
        free(k->memory[role]);
}
