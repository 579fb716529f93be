/* Seeded random problems, shapes, variants and call options, against the host reference.
 * $TEST_CASES sets how many of each layout, and $TEST_SEED where they start. */
#include "tests/support/support.h"
#include "tuner/check/reference.h"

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
    return type_table[type].bytes && (type != PSCAN_F64 || ps->info.limits.f64);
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

static pscan_problem random_problem(pscan_layout layout, bool selects, uint64_t *random)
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

static dimensions random_dimensions(shape which, uint64_t elements, uint64_t *random)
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
    size.outer = random_between(random, random_below(random, 10) > 0,
                                elements / MAX(size.count * size.inner, 8));
    return size;
}

/* An algorithm's default, moved a few random steps. */
static void random_variant(const gen_request *request, uint64_t *random, char *variant)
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

static void check_random_cases(pscan_layout layout, bool selects, unsigned weight)
{
    static const uint64_t sizes[] = {0, 3, 40, 300, 5000, 20000, 150000, 150000, 400000, 400000};
    static const shape axis_shapes[] = {SHAPE_TINY, SHAPE_SHORT, SHAPE_LONG, SHAPE_NARROW,
                                        SHAPE_WIDE};
    unsigned first = setting("TEST_SEED", 0), cases = setting("TEST_CASES", 6) * weight;
    size_t rounds = MAX(4 / setting("TEST_STRIDE", 1), 1);
    for (unsigned seed = first; seed < first + cases; seed++) {
        uint64_t random = seed * 16 + layout * 2 + selects;
        pscan_problem problem = random_problem(layout, selects, &random);
        shape which =
            layout_table[layout].has_axis ? axis_shapes[seed % COUNT_OF(axis_shapes)] : SHAPE_FLAT;
        gen_request request = {&problem, which, seed % 2 ? 7 : 3, &ps->info.limits, NULL};
        char variant[VARIANT_BYTES];
        pscan_plan *plan;
        random_variant(&request, &random, variant);
        assert_ok(plan_create_pinned(ps, &problem, variant, &plan));
        for (size_t i = 0; i < rounds * COUNT_OF(sizes); i++) {
            uint64_t elements = within_limit(sizes[i % COUNT_OF(sizes)]);
            dimensions size = random_dimensions(which, elements, &random);
            workload_options options = random_options(size, &random);
            options.segment_grid = i % 3 ? 0 : UINT64_C(1) << random_below(&random, 15);
            check_impatient_call(plan, options, random_below(&random, 2));
        }
        pscan_plan_destroy(plan);
    }
}

static void the_reference_refuses_what_it_does_not_define(void **state)
{
    uint64_t input = 1, output = 0;
    pscan_problem problem = {.op = PSCAN_CUSTOM_OP, .input = PSCAN_U64};
    reference_call call = {
        &problem, {1, 1, 1, 0}, .arrays = {[ARRAY_INPUT] = &input, [ARRAY_OUTPUT] = &output}};
    problem_fill_defaults(&problem);
    assert_refused(reference_run(&call), PSCAN_ERROR_UNSUPPORTED, "does not define operator");
    problem.op = PSCAN_SUM;
    problem.output = PSCAN_CUSTOM_TYPE;
    assert_refused(reference_run(&call), PSCAN_ERROR_UNSUPPORTED, "type custom");
    assert_int_equal(output, 0);
}

#define RANDOM_TEST(name, layout, selects, weight)                                                 \
    static void name(void **state)                                                                 \
    {                                                                                              \
        check_random_cases(layout, selects, weight);                                               \
    }

RANDOM_TEST(flat_arrays, PSCAN_FLAT, false, 2)
RANDOM_TEST(axes, PSCAN_AXIS, false, 3)
RANDOM_TEST(segments_by_flags, PSCAN_BY_FLAGS, false, 1)
RANDOM_TEST(segments_by_offsets, PSCAN_BY_OFFSETS, false, 1)
RANDOM_TEST(segments_by_keys, PSCAN_BY_KEYS, false, 1)
RANDOM_TEST(selections, PSCAN_FLAT, true, 1)

/* The reference relies on it. Millions of segments reach each distribution's rarest lengths. */
static void sampled_offsets_never_decrease(void **state)
{
    const pscan_problem problem = {
        .input = PSCAN_U32, .layout = PSCAN_BY_OFFSETS, .segment_type = PSCAN_U32};
    for (segment_lengths lengths = 0; lengths < LENGTHS_COUNT; lengths++) {
        segment_pattern pattern = {.lengths = lengths};
        size_t count = within_limit(lengths == LENGTHS_SKEWED ? 400000000 : 1000000);
        uint64_t segments = sample_segments(&problem, pattern, NULL, count, 1), decreases = 0;
        uint32_t *offsets = calloc(segments + 1, sizeof *offsets);
        assert_non_null(offsets);
        sample_segments(&problem, pattern, offsets, count, 1);
        for (uint64_t s = 0; s < segments; s++)
            decreases += offsets[s + 1] < offsets[s];
        assert_int_equal(decreases, 0);
        assert_int_equal(offsets[segments], count);
        free(offsets);
    }
}

/* The boundary tests rely on it. */
static void ends_on_a_grid_fall_on_both_sides_of_its_lines(void **state)
{
    enum { COUNT = 100003, GRID = 64 };
    static uint32_t offsets[COUNT];
    for (int reverse = 0; reverse < 2; reverse++) {
        const pscan_problem problem = {.input = PSCAN_U32,
                                       .layout = PSCAN_BY_OFFSETS,
                                       .segment_type = PSCAN_U32,
                                       .reverse = reverse};
        unsigned before_on_after[3] = {0};
        uint64_t segments =
            sample_segments(&problem, (segment_pattern){.grid = GRID}, offsets, COUNT, 1);
        for (uint64_t s = 1; s < segments; s++) {
            if (offsets[s] == offsets[s - 1])
                continue;
            unsigned place = ((reverse ? COUNT - offsets[s] : offsets[s]) + 1) % GRID;
            assert_in_range(place, 0, 2);
            before_on_after[place % 3]++;
        }
        for (int place = 0; place < 3; place++)
            assert_true(before_on_after[place] > segments / 8);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reference_refuses_what_it_does_not_define),
        cmocka_unit_test(flat_arrays),
        cmocka_unit_test(axes),
        cmocka_unit_test(segments_by_flags),
        cmocka_unit_test(segments_by_offsets),
        cmocka_unit_test(segments_by_keys),
        cmocka_unit_test(selections),
        cmocka_unit_test(sampled_offsets_never_decrease),
        cmocka_unit_test(ends_on_a_grid_fall_on_both_sides_of_its_lines),
    };
    return RUN_ON_DEVICE(tests);
}
