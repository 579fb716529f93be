/* Strides: the views that people have, on buffers and on host arrays, and the steps that are
 * refused. test_problems and test_host draw random ones. */
#include "runtime/views.h"
#include "tests/support/support.h"

enum { ROWS = 6, COLUMNS = 5, CELLS = ROWS * COLUMNS, NONE = -1 };

/* A call within one table of 1, 2, 3 ... Arrays are given by where they start in it. */
typedef struct {
    const char *problem;
    pscan_args size;
    pscan_strides strides;
    int input, output, gates, total;
} table_call;

typedef enum { ON_BUFFERS, ON_THE_HOST, ON_THE_DEVICE, THROUGH_COPIES, WAYS } way;

static pscan_status enqueue_in(pscan_plan *plan, const table_call *call, int32_t *table)
{
    cl_mem buffer = buffer_with(table, CELLS * sizeof *table);
    pscan_args args = call->size;
    args.strides = &call->strides;
    args.input = (pscan_array){buffer, call->input};
    args.output = (pscan_array){buffer, call->output};
    args.gates = (pscan_array){call->gates == NONE ? NULL : buffer, call->gates};
    args.total = (pscan_array){call->total == NONE ? NULL : buffer, call->total};
    pscan_status status = pscan_enqueue(plan, queue, &args, 0, NULL, NULL);
    read_buffer(buffer, table, CELLS * sizeof *table);
    release_buffer(&buffer);
    return status;
}

static pscan_status run_in(const table_call *call, way how, int32_t table[CELLS])
{
    const device_info real = ps->info;
    pscan_plan *plan = plan_named(call->problem, NULL);
    for (int i = 0; i < CELLS; i++)
        table[i] = i + 1;
    const pscan_host_args args = {.count = call->size.count,
                                  .outer = call->size.outer,
                                  .inner = call->size.inner,
                                  .input = table + call->input,
                                  .output = table + call->output,
                                  .gates = call->gates == NONE ? NULL : table + call->gates,
                                  .total = call->total == NONE ? NULL : table + call->total,
                                  .strides = &call->strides};
    ps->device_from = how == ON_THE_HOST ? CELLS : 0;
    ps->info.shares_host_memory &= how != THROUGH_COPIES;
    pscan_status status =
        how == ON_BUFFERS ? enqueue_in(plan, call, table) : pscan_run_args(plan, &args);
    ps->info = real;
    pscan_plan_destroy(plan);
    return status;
}

/* `changes` lists cells and their new values, and ends with NONE. */
static void expect(table_call call, const int32_t *changes)
{
    int32_t got[CELLS], expected[CELLS];
    for (int i = 0; i < CELLS; i++)
        expected[i] = i + 1;
    for (; *changes != NONE; changes += 2)
        expected[changes[0]] = changes[1];
    for (way how = 0; how < WAYS; how++) {
        assert_ok(run_in(&call, how, got));
        assert_memory_equal(got, expected, sizeof got);
    }
}

#define CHANGES(...)                                                                               \
    (const int32_t[])                                                                              \
    {                                                                                              \
        __VA_ARGS__, NONE                                                                          \
    }
#define SUM "inclusive:sum:i32"

static void one_column_of_a_table_goes_into_another(void **state)
{
    expect((table_call){SUM, {.count = 3}, {{0, COLUMNS, 0}, {0, COLUMNS, 0}, {0}}, 1, 2, NONE, 4},
           CHANGES(2, 2, 7, 9, 12, 21, 4, 21));
}

static void a_reversed_view_goes_into_a_packed_array(void **state)
{
    expect((table_call){SUM, {.count = 3}, {{0, -1, 0}, {0, 1, 0}, {0}}, 2, 10, NONE, NONE},
           CHANGES(10, 3, 11, 5, 12, 6));
}

static void one_gate_serves_all(void **state)
{
    expect(
        (table_call){
            "inclusive:recurrence:i32", {.count = 3}, {{0, 1, 0}, {0, 1, 0}, {0}}, 2, 2, 1, NONE},
        CHANGES(3, 10, 4, 25));
}

static void row_sums_go_into_the_last_column(void **state)
{
    expect((table_call){"reduce:sum:i32:axis",
                        {.outer = 2, .count = 4, .inner = 1},
                        {{COLUMNS, 1, 99}, {COLUMNS, 99, 99}, {0}},
                        0,
                        4,
                        NONE,
                        NONE},
           CHANGES(4, 10, 9, 30));
}

static void a_transposed_view_keeps_the_order_of_its_totals(void **state)
{
    expect((table_call){SUM ":axis",
                        {.outer = 2, .count = 2, .inner = 2},
                        {{1, 2, 4}, {1, 2, 4}, {0}},
                        0,
                        0,
                        NONE,
                        20},
           CHANGES(2, 4, 3, 6, 6, 12, 7, 14, 20, 4, 21, 12, 22, 6, 23, 14));
}

/* Large calls transpose their outputs, at a pace that depends on where each column starts. */
static void columns_go_into_rows_of_any_length(void **state)
{
    static const char *const problems[] = {
        "inclusive:sum:f32:axis", "exclusive:sum:u8:axis:reverse", "exclusive:sum:u32:i64:offsets"};
    uint64_t random = setting("TEST_SEED", 0);
    for (size_t i = 0; i < COUNT_OF(problems); i++) {
        pscan_plan *plan = plan_if_possible(problems[i], "streaming_stores=1,strip=64", SHAPE_WIDE);
        for (int round = 0; plan && round < 60; round++) {
            const dimensions size = random_dimensions(
                &plan->problem, SHAPE_WIDE, within_limit(round % 2 ? 400000 : 9000), &random);
            const ptrdiff_t count = (ptrdiff_t)size.count, inner = (ptrdiff_t)size.inner;
            const ptrdiff_t pitch = count + 2 + (ptrdiff_t)random_below(&random, 3);
            workload_options options = random_options(size, &random);
            options.is_strided = true, options.in_place = false;
            options.strides =
                (pscan_strides){{count * inner, inner, 1}, {pitch * inner, 1, pitch}, {0}};
            check_impatient_call(plan, options, random_below(&random, 2));
        }
        pscan_plan_destroy(plan);
    }
}

static void refuses(table_call call, way ways, const char *complaint)
{
    int32_t got[CELLS];
    for (way how = 0; how < ways; how++) {
        assert_refused(run_in(&call, how, got), PSCAN_ERROR_ARGUMENT, complaint);
        for (int i = 0; i < CELLS; i++)
            assert_int_equal(got[i], i + 1);
    }
}

static void bad_steps_are_refused_by_name(void **state)
{
    const pscan_args three = {.count = 3}, square = {.outer = 3, .count = 3, .inner = 1};
    const pscan_steps one = {0, 1, 0}, two = {0, 2, 0}, far = {0, PTRDIFF_MIN, 0};
    refuses((table_call){SUM, three, {one, {0}, {0}}, 0, 9, NONE, NONE}, WAYS,
            "args.strides.output");
    refuses((table_call){SUM ":axis", square, {{3, 1, 0}, {2, 1, 0}, {0}}, 0, 9, NONE, NONE}, WAYS,
            "args.strides.output");
    refuses((table_call){SUM, three, {far, one, {0}}, 0, 9, NONE, NONE}, WAYS,
            "args.strides.input");
    refuses((table_call){SUM, three, {one, two, {0}}, 0, 0, NONE, NONE}, WAYS,
            "args.output: overlaps args.input");
    refuses((table_call){SUM, three, {two, two, {0}}, 0, 4, NONE, NONE}, WAYS,
            "args.output: overlaps args.input");
    refuses((table_call){SUM, three, {one, two, {0}}, 0, 9, NONE, 11}, WAYS,
            "args.total: overlaps args.output");
    refuses((table_call){"select:i32", three, {one, one, {0}}, 0, 9, NONE, NONE}, WAYS,
            "args.strides");
    refuses((table_call){SUM, three, {{0, -1, 0}, one, {0}}, 1, 9, NONE, NONE}, ON_THE_HOST,
            "args.input: its steps lead 2 elements back");
    refuses((table_call){SUM, three, {one, two, {0}}, 0, CELLS - 4, NONE, NONE}, ON_THE_HOST,
            "args.output: needs 5 elements");
}

static bool share_a_byte(const view *a, const view *b, int64_t distance)
{
    enum { MIDDLE = 4096 };
    bool taken[2 * MIDDLE] = {0}, meet = false;
    for (const view *v = a; v; v = v == a ? b : NULL)
        for (uint64_t i = 0; i < view_elements(v) * v->element_bytes; i++) {
            int64_t position = 0;
            for (uint64_t rest = i / v->element_bytes, d = 0; d < DIM_KINDS;
                 rest /= v->lengths[d++])
                position += (int64_t)(rest % v->lengths[d]) * v->steps[d];
            bool *byte = taken + MIDDLE + position * (int64_t)v->element_bytes +
                         i % v->element_bytes + (v == b ? distance : 0);
            meet |= v == b && *byte;
            *byte |= v == a;
        }
    return meet;
}

static void arrays_with_equal_steps_interleave_exactly_when_they_share_no_byte(void **state)
{
    uint64_t random = setting("TEST_SEED", 0);
    unsigned interleaved = 0;
    for (int round = 0; round < 20000; round++) {
        view a = {.element_bytes = 4}, b = {.element_bytes = (size_t)1 << random_below(&random, 3)};
        for (int d = 0; d < DIM_KINDS; d++) {
            int64_t step = (int64_t)random_below(&random, 61) - 30;
            a.lengths[d] = 1 + random_below(&random, 3);
            b.lengths[d] = random_below(&random, 4) ? a.lengths[d] : 1;
            a.steps[d] = a.lengths[d] > 1 ? step : 0;
            b.steps[d] = b.lengths[d] > 1 ? step * 4 / (int64_t)b.element_bytes : 0;
        }
        const int64_t distance = (int64_t)random_below(&random, 201) - 100;
        assert_int_equal(views_interleave(&a, &b, distance), !share_a_byte(&a, &b, distance));
        interleaved += views_interleave(&a, &b, distance);
    }
    assert_in_range(interleaved, 1000, 19000);
}

static void wrong_host_arguments_are_refused_by_name(void **state)
{
    int32_t x[4] = {1, 2, 3, 4};
    pscan_plan *plan = plan_named("inclusive:recurrence:i32", NULL);
#define REFUSES(complaint, ...)                                                                    \
    assert_refused(pscan_run_args(plan, &(pscan_host_args){.count = 1, __VA_ARGS__}),              \
                   PSCAN_ERROR_ARGUMENT, complaint)
#define ALL .input = x, .gates = x, .output = x + 1
    REFUSES("args.gates", .input = x, .output = x + 1);
    REFUSES("args.gates: overlaps args.output", .input = x, .gates = x + 1, .output = x + 1);
    REFUSES("args.line_inits", ALL, .init = x, .line_inits = x);
    REFUSES("args.segments", ALL, .segments = x);
    REFUSES("args.inner", ALL, .inner = 2);
    REFUSES("args.rejected", ALL, .rejected = x + 2);
    REFUSES("args.extra_count", ALL, .extra_count = 1);
    REFUSES("args.reserved", ALL, .reserved[7] = 1);
    assert_refused(pscan_run_args(plan, NULL), PSCAN_ERROR_ARGUMENT, "args");
    assert_refused(pscan_run_args(NULL, &(pscan_host_args){0}), PSCAN_ERROR_ARGUMENT, "plan");
    assert_int_equal(x[1], 2);
    pscan_plan_destroy(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_column_of_a_table_goes_into_another),
        cmocka_unit_test(a_reversed_view_goes_into_a_packed_array),
        cmocka_unit_test(one_gate_serves_all),
        cmocka_unit_test(row_sums_go_into_the_last_column),
        cmocka_unit_test(a_transposed_view_keeps_the_order_of_its_totals),
        cmocka_unit_test(columns_go_into_rows_of_any_length),
        cmocka_unit_test(bad_steps_are_refused_by_name),
        cmocka_unit_test(arrays_with_equal_steps_interleave_exactly_when_they_share_no_byte),
        cmocka_unit_test(wrong_host_arguments_are_refused_by_name),
    };
    return RUN_ON_DEVICE(tests);
}
