/* Products and recurrences in which the product of some factors leaves the range. */
#include "tests/support/support.h"

#include <float.h>
#include <sys/param.h>

enum { LONGEST = 40000 };
static float inputs[LONGEST], gates[LONGEST], got[LONGEST];

static void run(const char *problem, size_t count, const float *init)
{
    pscan_plan *plan = plan_named(problem, NULL);
    pscan_args args = {.count = count, .init = init};
    if (plan->problem.op == PSCAN_RECURRENCE)
        args.gates.buffer = buffer_with(gates, count * sizeof *gates);
    enqueue_on(plan, args, inputs, got);
    release_buffer(&args.gates.buffer);
    pscan_plan_destroy(plan);
}

static void a_zero_factor_leaves_zeros(void **state)
{
    for (int i = 0; i < 128; i++)
        inputs[i] = (float)i;
    run("inclusive:product:f32", 128, NULL);
    for (int i = 0; i < 128; i++)
        assert_true(got[i] == 0);
}

static void a_product_comes_back_into_range(void **state)
{
    static const float factors[] = {0x1p100F,  0x1p100F, 0x1.8p-100F, 0x1p-149F,
                                    0x1p-100F, 0x1p-1F,  0x1p-1F,     0x1p127F};
    /* 1.5 * 2^-149 is a tie, which rounds to the even denormal. */
    static const float products[] = {0x1p100F,  INFINITY,  0x1.8p100F, 0x1.8p-49F,
                                     0x1p-148F, 0x1p-149F, 0,          0x1.8p-24F};
    memcpy(inputs, factors, sizeof factors);
    run("inclusive:product:f32", COUNT_OF(factors), NULL);
    assert_memory_equal(got, products, sizeof products);
    run("inclusive:product:f32", 2, &(float){0x1p-120F});
    assert_true(got[0] == 0x1p-20F && got[1] == 0x1p80F);
}

/* 40 million exponents of 127 do not add up in 32 bits. */
static void exponents_have_no_bound(void **state)
{
    const size_t half = 20000000;
    float product = 0;
    if (setting("TEST_LIMIT", 0))
        skip_test("the count is over TEST_LIMIT");
    float *factors = malloc((2 * half + 1) * sizeof *factors);
    assert_non_null(factors);
    for (size_t i = 0; i < 2 * half; i++)
        factors[i] = i < half ? 0x1p127F : 0x1p-127F;
    factors[2 * half] = 3;
    pscan_plan *plan = plan_named("reduce:product:f32", NULL);
    assert_ok(pscan_run(plan, factors, &product, 2 * half + 1, NULL, NULL));
    assert_true(product == 3);
    pscan_plan_destroy(plan);
    free(factors);
}

static void check_against_a_loop(const char *problem, size_t count, float init)
{
    run(problem, count, &init);
    double y = init;
    for (size_t i = 0; i < count; i++) {
        y = gates[i] * y + inputs[i];
        if (isinf(y) ? got[i] != y : !(fabs(got[i] - y) <= 1e-3 * fabs(y) + FLT_TRUE_MIN))
            fail_msg("%s: output %zu is %g, where a loop gives %g", problem, i, got[i], y);
    }
}

static void recurrences_follow_a_loop(void **state)
{
    static const char *const problems[] = {"inclusive:recurrence:f32",
                                           "inclusive:recurrence:f32:reassociate"};
    const size_t count = within_limit(LONGEST);
    for (size_t p = 0; p < COUNT_OF(problems); p++) {
        for (size_t i = 0; i < count; i++) /* a balance that stays 0 until a late deposit */
            gates[i] = 1.01F, inputs[i] = i == count - 10 ? 1 : 0;
        check_against_a_loop(problems[p], count, 0);
        for (size_t i = 0; i < count; i++)
            gates[i] = 0.5F, inputs[i] = i ? 1 : INFINITY;
        check_against_a_loop(problems[p], count, 0);
        for (size_t i = 0; i < count; i++) /* a large state fades for longer than any gate can */
            gates[i] = 0.3F, inputs[i] = 0;
        check_against_a_loop(problems[p], count, 1e38F);
        for (size_t i = 0; i < count; i++)
            gates[i] = i / 100 % 2 ? 4 : 0.25F;
        check_against_a_loop(problems[p], count, 1e30F);
    }
}

enum { ROWS = 8192, COLUMNS = 3, MIDDLE = ROWS / 2 /* where a part starts */ };

typedef struct {
    size_t row;
    float gate, input;
} change;

/* Scans narrow rows in parts. All rows but these have gates of 1 and inputs of 0. */
static void run_columns(const change *changes, size_t count, const float *init)
{
    enum { COUNT = ROWS * COLUMNS };
    if (within_limit(COUNT) < COUNT)
        skip_test("the count is over TEST_LIMIT");
    pscan_plan *plan = plan_if_possible("inclusive:recurrence:f32:axis",
                                        "algorithm=chained,chunk=4096", SHAPE_NARROW);
    if (!plan)
        skip();
    for (size_t i = 0; i < COUNT; i++)
        gates[i] = 1, inputs[i] = 0;
    for (const change *c = changes; c < changes + count; c++)
        for (size_t i = c->row * COLUMNS; i < (c->row + 1) * COLUMNS; i++)
            gates[i] = c->gate, inputs[i] = c->input;
    pscan_args args = {.outer = 1,
                       .count = ROWS,
                       .inner = COLUMNS,
                       .init = init,
                       .gates.buffer = buffer_with(gates, sizeof gates)};
    enqueue_on(plan, args, inputs, got);
    release_buffer(&args.gates.buffer);
    pscan_plan_destroy(plan);
}

static void expect_from(size_t row, float expected)
{
    for (size_t i = row * COLUMNS; i < (size_t)ROWS * COLUMNS; i++)
        if (got[i] != expected)
            fail_msg("row %zu has %a, and not %a", i / COLUMNS, got[i], expected);
}

/* The last block of narrow rows is read pack by pack, and its first packs need no far carries. */
static void gates_that_rise_at_the_very_end_bring_a_value_back(void **state)
{
    static const change changes[] = {{0, 1, 1},
                                     {ROWS - 200, 0x1p-100F, 0},
                                     {ROWS - 199, 0x1p-100F, 0},
                                     {ROWS - 198, 0x1p-100F, 0},
                                     {ROWS - 3, 0x1p100F, 0},
                                     {ROWS - 2, 0x1p100F, 0},
                                     {ROWS - 1, 0x1p100F, 0}};
    run_columns(changes, COUNT_OF(changes), NULL);
    expect_from(ROWS - 1, 1);
}

static void a_faint_term_still_sets_the_last_bit(void **state)
{
    static const change changes[] = {{0, 1, 0.5F}, {256, 0x1p-124F, 0.5F}};
    run_columns(changes, COUNT_OF(changes), &(float){0x1p100F});
    expect_from(256, 0.5F + 0x1p-24F);
}

/* The inputs cancel, and keep each result large enough to pass for right. */
static void a_part_that_rises_brings_a_faint_value_back(void **state)
{
    static const change changes[] = {{0, 1, 0x1p-88F},
                                     {MIDDLE - 256, 0x1p-125F, 0x1p-88F},
                                     {MIDDLE, 0x1p100F, 0x1p-11F - 0x1p12F}};
    run_columns(changes, COUNT_OF(changes), &(float){1});
    expect_from(MIDDLE, 0x1p-11F + 0x1p-25F);
}

/* The part needs no carries, so its own gates are all that the init would pass through. */
static void a_huge_init_stays_faded_in_later_parts(void **state)
{
    static const change changes[] = {
        {0, 0x1p-100F, 0}, {MIDDLE, 0x1p-62F, 1}, {MIDDLE + 256, 0x1p-62F, 1}};
    run_columns(changes, COUNT_OF(changes), &(float){0x1p127F});
    expect_from(MIDDLE, 1);
}

static void define_plainly(float *gate, float *y, size_t n)
{
    if (n < 2)
        return;
    size_t half = (size_t)1 << (63 - __builtin_clzll(n - 1));
    define_plainly(gate, y, half);
    define_plainly(gate + half, y + half, n - half);
    for (size_t i = half; i < n; i++) {
        y[i] = gate[i] * y[half - 1] + y[i];
        gate[i] *= gate[half - 1];
    }
}

static void within_range_plain_arithmetic_gives_the_bits(void **state)
{
    const size_t count = within_limit(LONGEST);
    uint64_t random = 1;
    for (size_t i = 0; i < count; i++) {
        float wobble = (float)random_below(&random, 1001) / 500 - 1;
        gates[i] = (1 + wobble / 64) * (i % 500 == 7 ? 0x1p90F : i % 500 == 300 ? 0x1p-90F : 1);
        inputs[i] = wobble * 0x1p-20F;
    }
    run("inclusive:recurrence:f32", count, NULL);
    define_plainly(gates, inputs, count);
    assert_memory_equal(got, inputs, count * sizeof *got);
}

static dimensions random_size(shape which, uint64_t *random)
{
    uint64_t elements =
        within_limit(1 + random_below(random, UINT64_C(300) << random_below(random, 10)));
    dimensions size = {1, elements, 1, 0};
    if (which == SHAPE_TINY || which == SHAPE_SHORT) {
        size.count = which == SHAPE_TINY ? 1 + random_below(random, TINY_COUNT)
                                         : TINY_COUNT + 1 + random_below(random, 300);
    } else if (which != SHAPE_FLAT) {
        size.inner = which == SHAPE_NARROW ? 2 + random_below(random, 10)
                                           : NARROW_INNER + 1 + random_below(random, 40);
        size.count = 1 + (elements / size.inner >> random_below(random, 3) * 5);
    }
    size.outer = MAX(elements / (size.count * size.inner), 1);
    return size;
}

/* The short cuts for products within range differ from loop to loop, so each must meet the others.
 */
static void every_loop_agrees_with_the_reference(void **state)
{
    static const struct {
        const char *problem, *wish;
        shape shape;
    } cases[] = {
        {"inclusive:recurrence:f32", "algorithm=chained,chunk=4096", SHAPE_FLAT},
        {"exclusive:product:f32", "algorithm=chained,chunk=4096", SHAPE_FLAT},
        {"exclusive:recurrence:f32",
         "algorithm=single_pass,block_size=32,vector_width=2,items_per_thread=4", SHAPE_FLAT},
        {"inclusive:product:f32", "algorithm=single_pass,block_size=32,items_per_thread=2,leaf=2",
         SHAPE_FLAT},
        {"inclusive:recurrence:f32:axis", "algorithm=chained,chunk=4096", SHAPE_NARROW},
        {"exclusive:recurrence:f64:reverse", "algorithm=chained,chunk=4096", SHAPE_FLAT},
        {"reduce:recurrence:f32", "", SHAPE_FLAT},
        {"reduce:product:f64:reverse", "skeleton=walk", SHAPE_FLAT},
        {"inclusive:product:f32:flags", "skeleton=tile", SHAPE_FLAT},
        {"reduce:recurrence:f64:keys", "skeleton=tile", SHAPE_FLAT},
        {"inclusive:recurrence:f32:offsets", "algorithm=chained,chunk=4096", SHAPE_FLAT},
        {"reduce:product:f32:offsets", "", SHAPE_FLAT},
        {"exclusive:recurrence:f32:axis", "", SHAPE_TINY},
        {"inclusive:product:f32:axis:reverse", "", SHAPE_SHORT},
        {"reduce:product:f32:axis", "", SHAPE_NARROW},
        {"exclusive:recurrence:f32:axis", "algorithm=packed_lines", SHAPE_TINY},
        {"inclusive:recurrence:f32:axis", "algorithm=chained,chunk=4096,strip=64", SHAPE_WIDE},
    };
    uint64_t random = setting("TEST_SEED", 0);
    for (size_t i = 0; i < COUNT_OF(cases) && i / 4 < setting("TEST_VARIANTS", UINT_MAX); i++) {
        pscan_plan *plan = plan_if_possible(cases[i].problem, cases[i].wish, cases[i].shape);
        for (unsigned round = 0; plan && round < 12 * setting("TEST_CASES", 8);
             round += setting("TEST_STRIDE", 1)) {
            workload_options options =
                random_options(random_size(cases[i].shape, &random), &random);
            options.special_values = true;
            check_impatient_call(plan, options, round % 2);
        }
        pscan_plan_destroy(plan);
    }
}

/* With no init, nothing passes through the first gate. */
static void a_free_order_leaves_the_first_gate_unused(void **state)
{
    const size_t count = within_limit(3000);
    pscan_problem problem;
    variant_list starts;
    assert_ok(problem_parse("inclusive:recurrence:f32:reassociate", NULL, NULL, &problem));
    const gen_request request = {&problem, SHAPE_FLAT, 0, &ps->info.limits, .only = NULL};
    assert_ok(generator_starts(ps->generator, &request, &starts));
    for (size_t i = 0; i < count; i++)
        gates[i] = i ? 1 : INFINITY, inputs[i] = 1;
    cl_mem gate_buffer = buffer_with(gates, count * sizeof *gates);
    for (size_t v = 0; v < MIN(starts.count, setting("TEST_VARIANTS", UINT_MAX)); v++) {
        pscan_plan *plan = plan_named("inclusive:recurrence:f32:reassociate", starts.items[v]);
        enqueue_on(plan, (pscan_args){.count = count, .gates = {gate_buffer, 0}}, inputs, got);
        for (size_t i = 0; i < count; i++)
            if (got[i] != (float)(i + 1))
                fail_msg("%s gives %g at %zu", starts.items[v], got[i], i);
        pscan_plan_destroy(plan);
    }
    release_buffer(&gate_buffer);
    free(starts.items);
}

/* Each column fades at its own rate, under data that is ordinary, or has gaps, spikes or
 * infinities. */
static void fill_channels(workload *w, uint64_t *random)
{
    static const double gaps[] = {0, -0.0, 0x1p-100, 0x1p100, INFINITY};
    const dimensions size = w->options.size;
    const uint64_t period = 2 + random_below(random, 2000), gap = random_below(random, period);
    const double in_gap = gaps[random_below(random, COUNT_OF(gaps))];
    const bool has_gaps = random_below(random, 3);
    for (size_t i = 0; i < element_count(size); i++) {
        double wobble = (double)random_below(random, 1000) / 1000;
        double gate = (1 - wobble / 1024) * pow(0.99, 1 << i % size.inner * 5 % 11);
        double data = has_gaps && i / size.inner % period > gap ? in_gap : wobble - 0.5;
        number_write(workload_initial(w, ARRAY_GATES), w->problem->input, i,
                     real_number(i % 7 ? gate : -gate));
        number_write(workload_initial(w, ARRAY_INPUT), w->problem->input, i, real_number(data));
    }
    for (array_role role = 0; role < ARRAY_ROLES; role++)
        if (w->arrays[role].initial)
            assert_int_equal(clEnqueueWriteBuffer(queue, workload_argument(w, role)->buffer,
                                                  CL_TRUE, 0, w->arrays[role].bytes,
                                                  w->arrays[role].initial, 0, NULL, NULL),
                             CL_SUCCESS);
}

static void columns_may_fade_at_different_rates(void **state)
{
    uint64_t random = setting("TEST_SEED", 0);
    pscan_plan *plan = plan_if_possible("inclusive:recurrence:f32:axis",
                                        "algorithm=chained,chunk=4096", SHAPE_NARROW);
    if (!plan)
        skip();
    for (unsigned round = 0; round < 12 * setting("TEST_CASES", 8);
         round += setting("TEST_STRIDE", 1)) {
        workload w;
        bool wrong;
        workload_options options = random_options(random_size(SHAPE_NARROW, &random), &random);
        assert_ok(workload_create(&w, ps, queue, &plan->problem, options));
        fill_channels(&w, &random);
        assert_ok(workload_verify(&w, plan, &wrong));
        if (wrong)
            fail_msg("round %u: %s", round, pscan_error_message());
        workload_free(&w);
    }
    pscan_plan_destroy(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_zero_factor_leaves_zeros),
        cmocka_unit_test(a_product_comes_back_into_range),
        cmocka_unit_test(exponents_have_no_bound),
        cmocka_unit_test(recurrences_follow_a_loop),
        cmocka_unit_test(gates_that_rise_at_the_very_end_bring_a_value_back),
        cmocka_unit_test(a_faint_term_still_sets_the_last_bit),
        cmocka_unit_test(a_part_that_rises_brings_a_faint_value_back),
        cmocka_unit_test(a_huge_init_stays_faded_in_later_parts),
        cmocka_unit_test(within_range_plain_arithmetic_gives_the_bits),
        cmocka_unit_test(columns_may_fade_at_different_rates),
        cmocka_unit_test(a_free_order_leaves_the_first_gate_unused),
        cmocka_unit_test(every_loop_agrees_with_the_reference),
    };
    return RUN_ON_DEVICE(tests);
}
