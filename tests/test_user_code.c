/* Users' OpenCL C goes to the compiler as it is, and runs no more often than it must. */
#include "tests/support/support.h"

enum { LENGTH = 300001 };

static const char *const one_read[] = {"algorithm=chained", "algorithm=single_pass"};

static void check_sums_to_six(const char *source)
{
    int32_t x[3] = {1, 2, 3};
    pscan_plan *plan = NULL;
    pscan_problem problem = {.op = PSCAN_CUSTOM_OP, .input = PSCAN_I32, .source = source};
    assert_ok(pscan_plan_create(ps, &problem, &plan));
    assert_ok(pscan_run(plan, x, x, 3, NULL, NULL));
    assert_int_equal(x[2], 6);
    pscan_plan_destroy(plan);
}

static void any_name_or_macro_may_be_defined(void **state)
{
    check_sums_to_six(
        "#define WIDTH 3\n#define count 2\n#define a int\n#define DO 1\n"
        "#undef min\n#define min(x, y) 77\n"
        "#ifndef ULONG_MAX\n#define ULONG_MAX 0xffffffffffffffffUL\n#endif\n"
        "typedef a value;\nenum { BLOCK = 1, pack };\nstruct call { int launch; };\n"
        "value combine(value x, value y) { return x + y * (WIDTH - count) * BLOCK; }\n"
        "value load(void) { return min(1, 2) - 77; }\n"
        "int pscan_identity(void) { return load(); }\n"
        "int pscan_combine(int x, int y) { return combine(x, y); } // no last newline");
}

static void hooks_and_types_may_be_macros(void **state)
{
    static const char source[] = "enum { WIDTH = 100 };\n"
                                 "typedef struct { int x; } value;\n"
                                 "value load(int x) { return (value){x + WIDTH}; }\n"
                                 "#define pscan_value value\n"
                                 "#define pscan_identity() load(-WIDTH)\n"
                                 "#define pscan_combine(a, b) load((a).x + (b).x - WIDTH)\n"
                                 "#define pscan_load(x, i, e) load(x)\n"
                                 "#define pscan_store(y, i, e) ((y).x + WIDTH)\n";
    const pscan_problem problem = {.op = PSCAN_CUSTOM_OP,
                                   .input = PSCAN_I32,
                                   .accumulator = PSCAN_CUSTOM_TYPE,
                                   .output = PSCAN_I32,
                                   .value_size = 4,
                                   .hooks = PSCAN_HOOK_LOAD | PSCAN_HOOK_STORE,
                                   .source = source};
    int32_t x[3] = {1, 2, 3};
    pscan_plan *plan = NULL;
    assert_ok(pscan_plan_create(ps, &problem, &plan));
    assert_ok(pscan_run(plan, x, x, 3, NULL, NULL));
    assert_int_equal(x[2], 406);
    pscan_plan_destroy(plan);
}

/* Every real value is odd, and the operator crashes on any other. */
static void check_operator_sees_real_values(pscan_layout layout, const char *wish, pscan_args args)
{
    static const char source[] =
        "uint pscan_identity(void) { return 1; }\n"
        "uint pscan_combine(uint a, uint b)\n"
        "{ if (!(a & b & 1)) *(volatile global uint *)(size_t)(b & 2) = 0; return a * b; }\n";
    static uint32_t ones[LENGTH + 3];
    const pscan_problem problem = {
        .op = PSCAN_CUSTOM_OP, .input = PSCAN_U32, .layout = layout, .source = source};
    pscan_plan *plan = NULL;
    for (size_t i = 0; i < COUNT_OF(ones); i++)
        ones[i] = 1;
    assert_ok(plan_create_pinned(ps, &problem, wish, &plan));
    args.input.buffer = args.device_init.buffer = buffer_with(ones, sizeof ones);
    args.output = (pscan_array){buffer_with(NULL, sizeof ones), 3};
    assert_ok(pscan_enqueue(plan, queue, &args, 0, NULL, NULL));
    ones[3] = 0;
    read_buffer(args.output.buffer, ones, sizeof ones);
    assert_int_equal(ones[3], 1);
    release_buffer(&args.input.buffer);
    release_buffer(&args.output.buffer);
    pscan_plan_destroy(plan);
}

static void spare_lanes_never_reach_an_operator(void **state)
{
    const char *streaming = ps->info.limits.is_cpu ? "streaming_stores=1" : "";
    check_operator_sees_real_values(PSCAN_FLAT, streaming, (pscan_args){.count = LENGTH});
    check_operator_sees_real_values(PSCAN_AXIS, "",
                                    (pscan_args){.outer = 1, .count = 100, .inner = 3});
}

static void a_printf_changes_no_result(void **state)
{
    check_sums_to_six("int pscan_identity(void) { return 0; }\n"
                      "int pscan_combine(int a, int b)\n"
                      "{ if (a < 0) printf(\"negative: %d\\n\", a); return a + b; }\n");
}

static void parameters_may_have_any_name(void **state)
{
    const pscan_problem problem = {
        .input = PSCAN_I32,
        .hooks = PSCAN_HOOK_LOAD,
        .parameters = "int value; int span; int spread; int WIDTH; int given; int input;",
        .source = "int pscan_load(int x, ulong i, pscan_env e)\n"
                  "{ return x + e.value + e.span + e.spread + e.WIDTH + e.given + e.input; }"};
    const int32_t terms[] = {1, 10, 100, 1000, 10000, 100000}, input[] = {2, 3};
    int32_t got[COUNT_OF(input)];
    pscan_extra extra[COUNT_OF(terms)];
    pscan_plan *plan = NULL;
    for (size_t i = 0; i < COUNT_OF(terms); i++)
        extra[i] = (pscan_extra){sizeof *terms, &terms[i]};
    assert_ok(pscan_plan_create(ps, &problem, &plan));
    enqueue_on(plan, (pscan_args){.count = 2, .extra = extra, .extra_count = COUNT_OF(extra)},
               input, got);
    assert_int_equal(got[1], 222227);
    pscan_plan_destroy(plan);
}

/* Each value carries the counters' address, since an operator has no parameters. */
static const char counting_source[] =
    "typedef struct { ulong sum, counters; } pscan_value;\n"
    "pscan_value pscan_identity(void) { return (pscan_value){0, 0}; }\n"
    "pscan_value pscan_combine(pscan_value a, pscan_value b)\n"
    "{\n"
    "    const ulong counters = a.counters | b.counters;\n"
    "    if (counters) atomic_inc((global uint *)counters + 2);\n"
    "    return (pscan_value){a.sum + b.sum, counters};\n"
    "}\n"
    "pscan_value pscan_load(uint x, ulong i, pscan_env e)\n"
    "{ atomic_inc(e.counters); return (pscan_value){1, (ulong)e.counters}; }\n"
    "uint pscan_store(pscan_value y, ulong i, pscan_env e)\n"
    "{ atomic_inc(e.counters + 1); return y.sum; }\n";

static void user_code_runs_about_once_or_twice_for_each_element(void **state)
{
    static uint32_t got[LENGTH];
    const uint64_t count = within_limit(LENGTH);
    pscan_problem problem = {.op = PSCAN_CUSTOM_OP,
                             .input = PSCAN_U32,
                             .accumulator = PSCAN_CUSTOM_TYPE,
                             .output = PSCAN_U32,
                             .value_size = 16,
                             .hooks = PSCAN_HOOK_LOAD | PSCAN_HOOK_STORE,
                             .source = counting_source,
                             .parameters = "global uint *counters;"};
    for (size_t i = 0; i < COUNT_OF(one_read); i++) {
        struct {
            uint32_t loads, stores, combines;
        } counted = {0};
        pscan_plan *plan = plan_if_possible("inclusive:sum:u32", one_read[i], SHAPE_FLAT);
        if (!plan)
            continue;
        pscan_plan_destroy(plan);
        problem.reassociate = i == 0; /* a tile sums its leaves before it scans them */
        assert_ok(plan_create_pinned(ps, &problem, one_read[i], &plan));
        plan->poll_limit = UINT32_MAX; /* standing in would read again */
        cl_mem buffer = buffer_with(&counted, sizeof counted);
        const pscan_extra extra = {sizeof(cl_mem), &buffer};
        enqueue_on(plan, (pscan_args){.count = count, .extra = &extra, .extra_count = 1}, NULL,
                   got);
        read_buffer(buffer, &counted, sizeof counted);
        assert_int_equal(got[count - 1], count);
        assert_int_equal(counted.loads, count);
        assert_int_equal(counted.stores, count);
        if (problem.reassociate)
            assert_in_range(counted.combines, count - 1, count * 2 + count / 10);
        release_buffer(&buffer);
        pscan_plan_destroy(plan);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_name_or_macro_may_be_defined),
        cmocka_unit_test(hooks_and_types_may_be_macros),
        cmocka_unit_test(spare_lanes_never_reach_an_operator),
        cmocka_unit_test(a_printf_changes_no_result),
        cmocka_unit_test(parameters_may_have_any_name),
        cmocka_unit_test(user_code_runs_about_once_or_twice_for_each_element),
    };
    return RUN_ON_DEVICE(tests);
}
