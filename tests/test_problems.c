/* Seeded random problems, shapes, variants and call options, against the host implementation.
 * $TEST_CASES sets how many of each layout, and $TEST_SEED where they start. */
#include "tests/support/support.h"

#include <sys/param.h>

static void check_random_cases(pscan_layout layout, bool selects, unsigned weight)
{
    static const uint64_t sizes[] = {0, 3, 40, 300, 5000, 20000, 150000, 150000, 400000, 400000};
    unsigned first = setting("TEST_SEED", 0), cases = setting("TEST_CASES", 6) * weight;
    size_t rounds = MAX(4 / setting("TEST_STRIDE", 1), 1);
    for (unsigned seed = first; seed < first + cases; seed++) {
        uint64_t random = seed * 16 + layout * 2 + selects;
        pscan_problem problem = random_problem(layout, selects, &random);
        shape which = shape_for_seed(layout, seed);
        const bool is_strided = !selects && (seed + layout) % 3 == 1;
        gen_request request = {&problem, which, seed % 2 ? 7 : 3, &ps->info.limits, .only = NULL};
        char variant[VARIANT_BYTES];
        pscan_plan *plan;
        random_variant(&request, &random, variant);
        assert_ok(plan_create_pinned(ps, &problem, variant, &plan));
        for (size_t i = 0; i < rounds * COUNT_OF(sizes); i++) {
            uint64_t elements = within_limit(sizes[i % COUNT_OF(sizes)]);
            dimensions size = random_dimensions(&problem, which, elements, &random);
            workload_options options = random_options(size, &random);
            options.segment_grid = i % 3 ? 0 : UINT64_C(1) << random_below(&random, 15);
            if (is_strided)
                add_strides(&problem, &options, seed + 8 * layout, &random);
            check_impatient_call(plan, options, random_below(&random, 2));
        }
        pscan_plan_destroy(plan);
    }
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
