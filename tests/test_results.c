/* Each statement of docs/results.md, with values worked out apart from the reference. */
#include "tests/support/support.h"

#include <float.h>
#include <sys/param.h>

static void run(const char *problem, const void *input, void *output, size_t count,
                const void *init)
{
    pscan_plan *plan = plan_named(problem, NULL);
    enqueue_on(plan, (pscan_args){.count = count, .init = init}, input, output);
    pscan_plan_destroy(plan);
}

#define LIST(type, ...) ((const type[]){__VA_ARGS__})
#define EXPECT(problem, input, init, expected)                                                     \
    do {                                                                                           \
        unsigned char got[sizeof(expected)] = {0};                                                 \
        run(problem, input, got, COUNT_OF(input), init);                                           \
        assert_memory_equal(got, expected, sizeof got);                                            \
    } while (0)

static void integers_wrap(void **state)
{
    EXPECT("inclusive:sum:i32", LIST(int32_t, INT32_MAX, 1, -1), NULL,
           LIST(int32_t, INT32_MAX, INT32_MIN, INT32_MAX));
    EXPECT("inclusive:product:u16", LIST(uint16_t, 65535, 65535, 3), NULL,
           LIST(uint16_t, 65535, 1, 3));
    EXPECT("exclusive:sum:i8:i64", LIST(int8_t, -128, -128, 5), LIST(int64_t, 1),
           LIST(int64_t, 1, -127, -255));
}

static void conversions_saturate_and_round(void **state)
{
    EXPECT("inclusive:max:f32:i32", LIST(float, -1e20F, -2.9F, NAN, 3e9F), NULL,
           LIST(int32_t, INT32_MIN, -2, 0, INT32_MAX));
    EXPECT("inclusive:sum:f32:u8", LIST(float, -1, 45.9F, 44000), NULL, LIST(uint8_t, 0, 44, 255));
    /* 2048, 1, 1, 1: half alone would stay at 2048, and ties go to even. */
    EXPECT("inclusive:sum:f16", LIST(uint16_t, 0x6800, 0x3c00, 0x3c00, 0x3c00), NULL,
           LIST(uint16_t, 0x6800, 0x6800, 0x6801, 0x6802));
}

static void zeros_keep_their_sign(void **state)
{
    EXPECT("inclusive:sum:f32", LIST(float, -0.0F, -0.0F, 0), NULL, LIST(float, -0.0F, -0.0F, 0));
    EXPECT("exclusive:sum:f32", LIST(float, -0.0F, -0.0F, 1), NULL, LIST(float, 0, -0.0F, -0.0F));
    EXPECT("inclusive:min:f32", LIST(float, 0, -0.0F, 0), NULL, LIST(float, 0, -0.0F, -0.0F));
    EXPECT("inclusive:max:f32", LIST(float, -0.0F, 0, -0.0F), NULL, LIST(float, -0.0F, 0, 0));
}

static void nan_spreads_through_min_and_max(void **state)
{
    const float input[] = {1, -NAN, -INFINITY, INFINITY};
    for (int i = 0; i < 2; i++) {
        float got[4] = {0};
        run(i ? "inclusive:min:f32" : "inclusive:max:f32", input, got, 4, NULL);
        assert_true(got[0] == 1 && isnan(got[1]) && isnan(got[2]) && isnan(got[3]));
    }
}

static void exclusive_scans_start_at_the_identity(void **state)
{
    EXPECT("exclusive:min:f32", LIST(float, 2, 1), NULL, LIST(float, INFINITY, 2));
    EXPECT("exclusive:max:i16:reverse", LIST(int16_t, 2, 1), NULL, LIST(int16_t, 1, INT16_MIN));
    EXPECT("exclusive:and:u8", LIST(uint8_t, 6, 3), NULL, LIST(uint8_t, 255, 6));
}

static void an_output_with_no_operand_has_its_own_identity(void **state)
{
    /* The largest i64 wraps like any other operand. */
    EXPECT("exclusive:min:i64:i32", LIST(int64_t, INT64_MAX, 5, 1), NULL,
           LIST(int32_t, INT32_MAX, -1, 5));
    EXPECT("exclusive:min:i64:i32", LIST(int64_t, 5), LIST(int64_t, INT64_MAX), LIST(int32_t, -1));
    EXPECT("exclusive:max:i16:f32:acc=i16", LIST(int16_t, INT16_MIN, 1), NULL,
           LIST(float, -INFINITY, INT16_MIN));

    const uint32_t offsets[] = {0, 0, 2};
    int32_t minima[2] = {0};
    int64_t totals[2] = {0};
    pscan_plan *plan = plan_named("reduce:min:i64:i32:offsets", NULL);
    pscan_args args = {.count = 2,
                       .segment_count = 2,
                       .segments.buffer = buffer_with(offsets, sizeof offsets),
                       .total.buffer = buffer_with(totals, sizeof totals)};
    enqueue_on(plan, args, LIST(int64_t, 5, 3), minima);
    read_buffer(args.total.buffer, totals, sizeof totals);
    assert_memory_equal(minima, LIST(int32_t, INT32_MAX, 3), sizeof minima);
    assert_memory_equal(totals, LIST(int64_t, INT64_MAX, 3), sizeof totals);
    release_buffer(&args.segments.buffer);
    release_buffer(&args.total.buffer);
    pscan_plan_destroy(plan);
}

static void init_comes_last(void **state)
{
    /* A loop from 2^24 would lose each 1. */
    EXPECT("inclusive:sum:f32", LIST(float, 1, 1, 1, 1), LIST(float, 0x1p24F),
           LIST(float, 0x1p24F, 0x1p24F + 2, 0x1p24F + 4, 0x1p24F + 4));
}

static void nothing_is_fused(void **state)
{
    const float gates[] = {0, 1 + 0x1p-12F}, input[] = {1 + 0x1p-12F, -1};
    float got[2] = {0};
    pscan_plan *plan = plan_named("inclusive:recurrence:f32", NULL);
    cl_mem buffer = buffer_with(gates, sizeof gates);
    enqueue_on(plan, (pscan_args){.count = 2, .gates = {buffer, 0}}, input, got);
    assert_true(got[1] == 0x1p-11F); /* fused, it would be 2^-24 more */
    release_buffer(&buffer);
    pscan_plan_destroy(plan);
}

static void define_scan(float *y, size_t n)
{
    size_t half = 1;
    if (n < 2)
        return;
    while (half * 2 < n)
        half *= 2;
    define_scan(y, half);
    define_scan(y + half, n - half);
    for (size_t i = half; i < n; i++)
        y[i] = y[half - 1] + y[i];
}

enum { LONGEST = 300007 };
static float weights[LONGEST], defined[LONGEST], got[LONGEST];

static size_t make_weights(void)
{
    size_t count = within_limit(LONGEST);
    uint64_t random = 1;
    for (size_t i = 0; i < count; i++)
        defined[i] = weights[i] =
            random_below(&random, 4) ? (float)random_below(&random, 1 << 24) * 0x1p-24F : 0;
    define_scan(defined, count);
    return count;
}

/* Calls `check` with each algorithm that serves the problem, and with each word that a parameter
 * can be. The settings are those for large arrays, in which groups share the work. */
static void under_every_algorithm(const char *name, void (*check)(pscan_plan *plan))
{
    pscan_problem problem;
    variant_list starts;
    algorithm_list algorithms = all_algorithms();
    assert_ok(problem_parse(name, NULL, NULL, &problem));
    gen_request request = {&problem, SHAPE_FLAT, FIRST_LARGE_CLASS, &ps->info.limits, .only = NULL};
    assert_ok(generator_starts(ps->generator, &request, &starts));
    assert_int_not_equal(starts.count, 0);
    for (size_t i = 0; i < starts.count + algorithms.count; i++) {
        char wish[VARIANT_BYTES], variant[VARIANT_BYTES];
        if (i < starts.count) {
            memcpy(variant, starts.items[i], sizeof variant);
        } else {
            snprintf(wish, sizeof wish, "algorithm=%s", algorithms.names[i - starts.count]);
            if (find_variant(name, wish, SHAPE_FLAT, FIRST_LARGE_CLASS, variant) != RUNS_HERE)
                continue;
        }
        pscan_plan *plan = plan_named(name, variant);
        check(plan);
        pscan_plan_destroy(plan);
    }
    free(starts.items);
}

static void check_defined_bits(pscan_plan *plan)
{
    size_t count = make_weights();
    memset(got, 0, sizeof got);
    enqueue_on(plan, (pscan_args){.count = count}, weights, got);
    assert_memory_equal(got, defined, count * sizeof *got);
}

static void every_algorithm_gives_the_defined_bits(void **state)
{
    under_every_algorithm("inclusive:sum:f32", check_defined_bits);
}

static void sums_rise_ignore_zeros_and_stay_accurate(void **state)
{
    size_t count = make_weights();
    run("inclusive:sum:f32", weights, got, count, NULL);
    double exact = weights[0];
    for (size_t i = 1; i < count; i++) {
        exact += weights[i];
        assert_true(weights[i] == 0 ? got[i] == got[i - 1] : got[i] >= got[i - 1]);
        assert_true(fabs(got[i] - exact) <= ceil(log2((double)i + 1)) * FLT_EPSILON / 2 * exact);
    }
}

static void a_line_has_the_bits_it_has_alone(void **state)
{
    static float matrix[3 * 1001];
    pscan_plan *plan = plan_named("inclusive:sum:f32:axis", NULL);
    size_t made = make_weights(), count = MIN(within_limit(1001), made);
    for (int down = 0; down < 2; down++) {
        size_t line_step = down ? 1 : count, step = down ? 3 : 1;
        for (size_t i = 0; i < 3 * count; i++)
            matrix[i / count * line_step + i % count * step] = weights[i % count];
        enqueue_on(plan, (pscan_args){.outer = down ? 1 : 3, .count = count, .inner = step}, matrix,
                   got);
        for (size_t i = 0; i < 3 * count; i++)
            assert_true(got[i / count * line_step + i % count * step] == defined[i % count]);
    }
    pscan_plan_destroy(plan);
}

static void segments_mean_what_they_say(void **state)
{
    static const uint32_t offsets[] = {1, 3, 3, 6};
    static const uint8_t flags[] = {0, 0, 2, 0, 0, 1, 0};
    static const struct {
        const char *problem;
        int32_t expected[7];
    } cases[] = {
        {"inclusive:sum:i32:offsets", {-1, 102, 105, 104, 109, 115, -1}},
        {"exclusive:sum:i32:offsets:reverse", {-1, 103, 100, 111, 106, 100, -1}},
        {"reduce:sum:i32:offsets", {105, 100, 115, -1, -1, -1, -1}},
        {"inclusive:sum:i32:flags:reverse", {103, 102, 112, 109, 105, 113, 107}},
        {"reduce:sum:i32:flags:reverse", {103, 112, 113, -1, -1, -1, -1}},
        {"select:i32:reverse", {6, 3, -1, -1, -1, -1, -1}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int32_t output[7] = {-1, -1, -1, -1, -1, -1, -1}, init = 100;
        pscan_plan *plan = plan_named(cases[i].problem, NULL);
        bool by_offsets = plan->problem.layout == PSCAN_BY_OFFSETS;
        pscan_args args = {.count = 7,
                           .init = plan->problem.kind == PSCAN_SELECT ? NULL : &init,
                           .segment_count = by_offsets ? 3 : 0,
                           .segments.buffer = by_offsets ? buffer_with(offsets, sizeof offsets)
                                                         : buffer_with(flags, sizeof flags)};
        enqueue_on(plan, args, LIST(int32_t, 1, 2, 3, 4, 5, 6, 7), output);
        assert_memory_equal(output, cases[i].expected, sizeof output);
        release_buffer(&args.segments.buffer);
        pscan_plan_destroy(plan);
    }
}

static void check_one_to_eight(pscan_plan *plan)
{
    int32_t output[8] = {0};
    enqueue_on(plan, (pscan_args){.count = 8}, LIST(int32_t, 1, 2, 3, 4, 5, 6, 7, 8), output);
    assert_memory_equal(output, LIST(int32_t, 0, 1, 3, 6, 10, 15, 21, 28), sizeof output);
}

static void one_to_eight_under_every_algorithm(void **state)
{
    under_every_algorithm("exclusive:sum:i32", check_one_to_eight);
}

static void counts_pass_2_to_the_32(void **state)
{
    const size_t count = (UINT64_C(1) << 32) + 77;
    const uint8_t one = 1;
    uint8_t tail[100];
    uint64_t sum = 0;
    if (setting("TEST_LIMIT", 0))
        skip_test("the count is over TEST_LIMIT");
    if (ps->info.max_buffer_bytes < count || ps->info.memory_bytes < 3 * count)
        skip_test("it needs 12 GiB on the device, with 4 GiB in one buffer");
    pscan_array array = {buffer_with(NULL, count), 0}, result = {buffer_with(NULL, sizeof sum), 0};
    pscan_plan *scan = plan_named("inclusive:sum:u8", NULL),
               *reduce = plan_named("reduce:sum:u8:u64", NULL);
    assert_ok(OPENCL(clEnqueueFillBuffer, queue, array.buffer, &one, 1, 0, count, 0, NULL, NULL));
    assert_ok(pscan_enqueue(scan, queue,
                            &(pscan_args){.count = count, .input = array, .output = array}, 0, NULL,
                            NULL));
    assert_ok(pscan_enqueue(reduce, queue,
                            &(pscan_args){.count = count, .input = array, .output = result}, 0,
                            NULL, NULL));
    read_buffer(result.buffer, &sum, sizeof sum);
    assert_true(sum == (UINT64_C(1) << 24) * (255 * 256 / 2) + 77 * 78 / 2);
    assert_ok(OPENCL(clEnqueueReadBuffer, queue, array.buffer, CL_TRUE, count - 100, 100, tail, 0,
                     NULL, NULL));
    for (size_t i = 0; i < 100; i++)
        assert_int_equal(tail[i], (uint8_t)(count - 99 + i));
    release_buffer(&array.buffer);
    release_buffer(&result.buffer);
    pscan_plan_destroy(scan);
    pscan_plan_destroy(reduce);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_wrap),
        cmocka_unit_test(conversions_saturate_and_round),
        cmocka_unit_test(zeros_keep_their_sign),
        cmocka_unit_test(nan_spreads_through_min_and_max),
        cmocka_unit_test(exclusive_scans_start_at_the_identity),
        cmocka_unit_test(an_output_with_no_operand_has_its_own_identity),
        cmocka_unit_test(init_comes_last),
        cmocka_unit_test(nothing_is_fused),
        cmocka_unit_test(every_algorithm_gives_the_defined_bits),
        cmocka_unit_test(sums_rise_ignore_zeros_and_stay_accurate),
        cmocka_unit_test(a_line_has_the_bits_it_has_alone),
        cmocka_unit_test(segments_mean_what_they_say),
        cmocka_unit_test(one_to_eight_under_every_algorithm),
        cmocka_unit_test(counts_pass_2_to_the_32),
    };
    return RUN_ON_DEVICE(tests);
}
