/* Rows and matrices so small that several share a pack, at every width and length. */
#include "tests/support/support.h"

#include <sys/param.h>

/* The defaults for large arrays, with small parts so that a small array has several. */
static pscan_plan *plan_as_for_large_arrays(const char *problem, shape which)
{
    char variant[VARIANT_BYTES];
    const char *wish = ps->info.limits.is_gpu ? "" : "algorithm=chained,chunk=16384";
    if (find_variant(problem, wish, which, FIRST_LARGE_CLASS, variant) != RUNS_HERE)
        skip();
    return plan_named(problem, variant);
}

/* Plain calls have loops of their own, so half of the calls have neither inits nor totals. */
static void check_matrices(pscan_plan *plan, uint64_t count, uint64_t inner, uint64_t *random)
{
    if (random_below(random, setting("TEST_STRIDE", 1)))
        return;
    uint64_t elements = within_limit(random_below(random, 16) ? 3000 : 150000);
    dimensions size = {1 + random_below(random, elements / (count * inner)), count, inner, 0};
    workload_options options = random_options(size, random);
    check_impatient_call(plan, options, random_below(random, 2));
    options.init = random_below(random, 2) ? INIT_HOST : INIT_NONE;
    options.total = options.output_count = options.lower_count = false;
    check_impatient_call(plan, options, false);
}

static void rows_of_every_short_length(void **state)
{
    static const char *const problems[] = {"exclusive:sum:u8:axis",
                                           "inclusive:sum:f64:axis:reverse",
                                           "reduce:sum:f32:axis:reverse", "reduce:min:i16:axis"};
    uint64_t random = setting("TEST_SEED", 0);
    for (size_t i = 0; i < COUNT_OF(problems); i++) {
        pscan_plan *tiny = plan_as_for_large_arrays(problems[i], SHAPE_TINY);
        pscan_plan *longer = plan_as_for_large_arrays(problems[i], SHAPE_SHORT);
        for (uint64_t count = 1; count <= 140; count++)
            check_matrices(count <= TINY_COUNT ? tiny : longer, count, 1, &random);
        pscan_plan_destroy(tiny);
        pscan_plan_destroy(longer);
    }
}

static void narrow_matrices_of_every_width_and_height(void **state)
{
    static const char *const problems[] = {"exclusive:recurrence:f32:axis:reverse",
                                           "inclusive:sum:u8:axis", "reduce:sum:u8:axis:reverse"};
    uint64_t random = setting("TEST_SEED", 0);
    for (size_t i = 0; i < COUNT_OF(problems); i++) {
        pscan_plan *plan = plan_as_for_large_arrays(problems[i], SHAPE_NARROW);
        for (uint64_t inner = 2; inner <= NARROW_INNER; inner++) {
            for (uint64_t count = 1; count <= MAX(150 / inner, 18); count++)
                check_matrices(plan, count, inner, &random);
            dimensions tall = {1, within_limit(150000) / inner + random_below(&random, 64), inner,
                               0};
            check_impatient_call(plan, random_options(tall, &random), inner % 2);
        }
        pscan_plan_destroy(plan);
    }
}

/* Where the processor has no such vectors, the driver splits them. */
static void the_defaults_for_avx512_are_right_on_any_cpu(void **state)
{
    if (!ps->info.limits.is_cpu)
        skip_test("this is no CPU");
    uint64_t random = setting("TEST_SEED", 0);
    unsigned own_bytes = ps->info.limits.vector_bytes;
    ps->info.limits.vector_bytes = 64;
    pscan_plan *rows = plan_as_for_large_arrays("reduce:sum:f32:axis", SHAPE_TINY);
    pscan_plan *columns = plan_as_for_large_arrays("exclusive:sum:f32:axis", SHAPE_NARROW);
    for (uint64_t size = 2; size <= NARROW_INNER; size++) {
        check_matrices(rows, size, 1, &random);
        for (uint64_t count = 1; count < 200; count += 1 + count / 2)
            check_matrices(columns, count, size, &random);
    }
    pscan_plan_destroy(rows);
    pscan_plan_destroy(columns);
    ps->info.limits.vector_bytes = own_bytes;
}

static void lines_of_one_element_are_rows(void **state)
{
    char text[1000];
    uint64_t random = 1;
    pscan_plan *plan = plan_named("exclusive:sum:u32:axis:reverse", NULL);
    for (uint64_t inner = 2; inner < 300; inner = inner * 3 + 1) {
        pscan_args args = {.outer = 2, .count = 1, .inner = inner};
        assert_true(pscan_explain(plan, &args, text, sizeof text) > 0);
        assert_contains(text, "(tiny, ");
        for (int round = 0; round < 8; round++)
            check_call(plan, NULL, random_options((dimensions){2, 1, inner, 0}, &random));
    }
    pscan_plan_destroy(plan);
}

static void selection_keeps_any_share_at_every_element_width(void **state)
{
    static const char *const problems[] = {"select:u8", "select:i16:reverse", "select:f32",
                                           "select:i64"};
    uint64_t random = setting("TEST_SEED", 0);
    for (size_t i = 0; i < COUNT_OF(problems); i++) {
        pscan_plan *plan = plan_as_for_large_arrays(problems[i], SHAPE_FLAT);
        for (unsigned percent = 1; percent <= 100; percent += 9 * setting("TEST_STRIDE", 1)) {
            dimensions size = {1, random_below(&random, within_limit(200000)), 1, 0};
            workload_options options = random_options(size, &random);
            options.kept_percent = percent;
            check_impatient_call(plan, options, percent % 2);
        }
        pscan_plan_destroy(plan);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_of_every_short_length),
        cmocka_unit_test(narrow_matrices_of_every_width_and_height),
        cmocka_unit_test(the_defaults_for_avx512_are_right_on_any_cpu),
        cmocka_unit_test(lines_of_one_element_are_rows),
        cmocka_unit_test(selection_keeps_any_share_at_every_element_width),
    };
    return RUN_ON_DEVICE(tests);
}
