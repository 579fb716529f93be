/* Seeded problems, sizes, variants and strides. */
#include "tests/support/support.h"

#include <sys/param.h>

/* One of the values below `count` that fit. */
static unsigned random_value(unsigned count, bool (*fits)(unsigned value), uint64_t *random)
{
    unsigned fitting = 0, value = 0;
    for (unsigned i = 0; i < count; i++)
        fitting += fits(i);
    for (uint64_t skipped = random_below(random, fitting); !fits(value) || skipped--;)
        value++;
    return value;
}

static bool is_usable_type(unsigned type)
{
    return type_table[type].bytes && (type != PSCAN_F64 || !ps || ps->info.limits.f64);
}

static bool is_built_in_op(unsigned op)
{
    return !op_table[op].is_custom;
}

static bool is_combining_kind(unsigned kind)
{
    return !kind_table[kind].selects;
}

static pscan_type random_type(uint64_t *random)
{
    return random_value(TYPE_COUNT, is_usable_type, random);
}

pscan_problem random_problem(pscan_layout layout, bool selects, uint64_t *random)
{
    pscan_problem given, resolved;
    do {
        given = (pscan_problem){.layout = layout, .input = random_type(random)};
        given.kind = selects ? PSCAN_SELECT : random_value(KIND_COUNT, is_combining_kind, random);
        given.op = selects ? PSCAN_SUM : random_value(OP_COUNT, is_built_in_op, random);
        if (random_below(random, 3) == 0) { /* the fixed order needs the most care */
            given.input = PSCAN_F32;
            given.op = selects || random_below(random, 2) ? PSCAN_SUM : PSCAN_RECURRENCE;
        }
        given.output = random_below(random, 3) ? given.input : random_type(random);
        given.accumulator = random_below(random, 6) ? PSCAN_TYPE_DEFAULT : random_type(random);
        if (layout_table[layout].chooses_type)
            given.segment_type = random_type(random);
        given.reverse = random_below(random, 2);
        given.reassociate = random_below(random, 5) == 0;
    } while (problem_resolve(&given, &resolved) != PSCAN_OK);
    return resolved;
}

/* Evenly spread over the orders of magnitude. */
static uint64_t random_between(uint64_t *random, uint64_t low, uint64_t high)
{
    double share = (double)random_below(random, 1000) / 999;
    double x = (double)(low + 1) * pow((double)(MAX(low, high) + 1) / (double)(low + 1), share);
    return MIN(MAX((uint64_t)x, low + 1) - 1, MAX(low, high));
}

dimensions random_dimensions(const pscan_problem *problem, shape which, uint64_t elements,
                             uint64_t *random)
{
    dimensions size = {1, random_between(random, elements / 4, elements), 1, 0};
    if (which == SHAPE_FLAT)
        return size;
    if (which == SHAPE_NARROW || which == SHAPE_WIDE) {
        size.inner = which == SHAPE_NARROW ? random_between(random, 2, NARROW_INNER)
                                           : random_between(random, NARROW_INNER + 1, 3000);
        size.count = random_between(random, random_below(random, 2) * elements / size.inner / 4,
                                    elements / size.inner);
    } else if (which == SHAPE_LONG) {
        size.count = random_between(random, SHORT_COUNT + 1, elements);
    } else {
        size.count = which == SHAPE_TINY ? random_below(random, TINY_COUNT + 1)
                                         : random_between(random, TINY_COUNT + 1, SHORT_COUNT);
    }
    if (problem_is_segmented(problem))
        size.count = random_between(random, elements / size.inner / 2, elements / size.inner);
    else
        size.outer = random_between(random, random_below(random, 10) > 0,
                                    elements / MAX(size.count * size.inner, 8));
    return size;
}

void random_variant(const gen_request *request, uint64_t *random, char variant[VARIANT_BYTES])
{
    variant_list list;
    assert_ok(generator_starts(ps->generator, request, &list));
    for (int steps = 0; steps < 6; steps++) {
        size_t chosen = steps || random_below(random, 3) ? random_below(random, list.count) : 0;
        if (list.count)
            memcpy(variant, list.items[chosen], VARIANT_BYTES);
        free(list.items);
        assert_ok(generator_neighbours(ps->generator, request, variant, &list));
    }
    free(list.items);
}

shape shape_for_seed(pscan_layout layout, unsigned seed)
{
    static const shape of_axis[] = {SHAPE_TINY, SHAPE_SHORT, SHAPE_LONG, SHAPE_NARROW, SHAPE_WIDE};
    static const shape of_segments[] = {SHAPE_FLAT, SHAPE_NARROW, SHAPE_FLAT,
                                        SHAPE_FLAT, SHAPE_WIDE,   SHAPE_FLAT};
    return layout_table[layout].has_axis ? of_axis[seed % COUNT_OF(of_axis)]
           : layout_table[layout].has_segments
               ? of_segments[(seed + layout) % COUNT_OF(of_segments)]
               : SHAPE_FLAT;
}

/* Nested steps. `innermost` is that of the last dimension with a step of its own. */
static pscan_steps nested_steps(const view *v, bool has_columns, ptrdiff_t innermost, bool adjoin,
                                uint64_t *random)
{
    ptrdiff_t steps[DIM_KINDS] = {0}, span = 0;
    for (int d = has_columns ? DIM_INNER : DIM_COUNT, first = d; d >= 0; d--) {
        ptrdiff_t gap = (ptrdiff_t)(random_below(random, 2) ? 1 + random_below(random, 9) : 16);
        ptrdiff_t sign = random_below(random, 4) ? 1 : -1;
        steps[d] = d == first                 ? innermost
                   : d == DIM_COUNT && adjoin ? innermost * (ptrdiff_t)v->lengths[DIM_INNER]
                                              : sign * (span + labs(innermost) + gap);
        span += labs(steps[d]) * (ptrdiff_t)(MAX(v->lengths[d], 1) - 1);
    }
    return (pscan_steps){steps[DIM_OUTER], steps[DIM_COUNT], steps[DIM_INNER]};
}

void add_strides(const pscan_problem *problem, workload_options *o, uint64_t form, uint64_t *random)
{
    static const ptrdiff_t innermost[] = {1, 1, -1, 3, 1, -2, 0};
    const bool adjoin = random_below(&form, 2);
    dimensions size = o->size;
    size.segments = size.count + 2; /* as long as a reduction's output may be, and more */
    o->is_strided = true;
    for (array_role role = 0; role <= ARRAY_GATES; role++) {
        const view v = view_of(problem, size, NULL, role);
        ptrdiff_t step =
            innermost[random_below(&form, COUNT_OF(innermost) - (role != ARRAY_GATES))];
        if (has_strides(role))
            *steps_in(&o->strides, role) = nested_steps(&v, size.inner > 1, step, adjoin, random);
    }
}
