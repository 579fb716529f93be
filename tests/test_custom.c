/* Custom types and operators, and the hooks. */
#include "runtime/plan_kernels.h"
#include "tests/support/support.h"
#include "tuner/check/oracle.h"

static pscan_status create(const char *name, const char *source, const char *parameters,
                           const char *wish, pscan_plan **plan)
{
    pscan_problem problem;
    assert_ok(problem_parse_words(name, &problem));
    problem.source = source;
    problem.parameters = parameters;
    return plan_create_pinned(ps, &problem, wish, plan);
}

static const char *wish_number(size_t i)
{
    bool tiles = ps->info.limits.max_group_size >= 64 && ps->info.limits.atomics64 &&
                 setting("TEST_VARIANTS", 2) > 1;
    return i % 2 && tiles ? "algorithm=single_pass" : "";
}

/* A custom sum and hooks that change nothing must give the built-in problem's very bits. */
static void custom_code_keeps_the_fixed_order(void **state)
{
    static const char source[] = "float pscan_identity(void) { return 0; }\n"
                                 "float pscan_combine(float a, float b) { return a + b; }\n"
                                 "float pscan_load(float x, ulong i, pscan_env e) { return x; }\n"
                                 "float pscan_store(float y, ulong i, pscan_env e) { return y; }\n";
    static const struct {
        const char *custom, *built_in;
        uint64_t outer, inner;
    } cases[] = {
        {"exclusive:custom:f32", "exclusive:sum:f32", 1, 1},
        {"exclusive:custom:f32:reverse:load:store", "exclusive:sum:f32:reverse", 1, 1},
        {"inclusive:custom:f32:axis:load:store", "inclusive:sum:f32:axis", 3, 11},
        {"reduce:custom:f32:keys:reverse:store", "reduce:sum:f32:keys:reverse", 1, 1},
        {"reduce:custom:f32:offsets:store", "reduce:sum:f32:offsets", 1, 1},
        {"inclusive:custom:f32:offsets:load:store", "inclusive:sum:f32:offsets", 1, 1},
        {"inclusive:recurrence:f32:flags:load", "inclusive:recurrence:f32:flags", 1, 1},
    };
    uint64_t random = 3;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pscan_plan *plan = NULL;
        pscan_problem built_in;
        assert_ok(create(cases[i].custom, source, NULL, wish_number(i), &plan));
        assert_ok(problem_parse(cases[i].built_in, NULL, NULL, &built_in));
        for (uint64_t count = 0; count < within_limit(9000); count = count * 7 + 3) {
            dimensions size = {cases[i].outer, count, cases[i].inner, 0};
            workload_options options = random_options(size, &random);
            options.special_values = true;
            check_call(plan, &built_in, options);
        }
        pscan_plan_destroy(plan);
    }
}

typedef struct {
    uint32_t a, b, c, d, e; /* a 2x2 matrix, and a count to make the size odd */
} matrix;

static void operands_come_in_visiting_order(void **state)
{
    static const char source[] =
        "typedef struct { uint a, b, c, d, e; } pscan_value;\n"
        "pscan_value pscan_identity(void) { return (pscan_value){1, 0, 0, 1, 0}; }\n"
        "pscan_value pscan_combine(pscan_value x, pscan_value y)\n"
        "{ return (pscan_value){x.a * y.a + x.b * y.c, x.a * y.b + x.b * y.d,\n"
        "                       x.c * y.a + x.d * y.c, x.c * y.b + x.d * y.d, x.e + y.e}; }\n";
    static matrix input[40001], got[COUNT_OF(input)];
    static const char *const names[] = {"inclusive:custom:custom:size=20",
                                        "inclusive:custom:custom:size=20:reverse",
                                        "inclusive:custom:custom:size=20:reverse:reassociate",
                                        "inclusive:custom:custom:size=20:reverse"};
    static const char two_walks_in_packs[] =
        "algorithm=reduce_then_scan,skeleton=walk,vector_width=4";
    size_t count = within_limit(COUNT_OF(input));
    uint64_t random = 1;
    for (size_t i = 0; i < count; i++) {
        uint32_t x = (uint32_t)next_random(&random), y = (uint32_t)next_random(&random);
        input[i] = (matrix){1 + x * y, x, y, 1, 1}; /* invertible, so products never vanish */
    }
    for (size_t n = 0; n < COUNT_OF(names); n++) {
        pscan_plan *plan = NULL;
        matrix x = {2, 1, 1, 1, 0};
        assert_ok(
            create(names[n], source, NULL, n < 3 ? wish_number(n) : two_walks_in_packs, &plan));
        enqueue_on(plan, (pscan_args){.count = count, .init = &x}, input, got);
        for (size_t k = 0; k < count; k++) {
            size_t i = n ? count - 1 - k : k;
            matrix y = input[i];
            x = (matrix){x.a * y.a + x.b * y.c, x.a * y.b + x.b * y.d, x.c * y.a + x.d * y.c,
                         x.c * y.b + x.d * y.d, x.e + y.e};
            assert_memory_equal(&got[i], &x, sizeof x);
        }
        pscan_plan_destroy(plan);
    }
}

static void hooks_see_each_index_and_no_other(void **state)
{
    static const char source[] = "uint pscan_load(uint x, ulong i, pscan_env e)\n"
                                 "{ if (i >= e.count || x) e.seen[e.count] = 1; return i; }\n"
                                 "uint pscan_store(uint y, ulong i, pscan_env e)\n"
                                 "{ atomic_add(e.seen + min(i, e.count), y + 1); return 0; }\n";
    static uint32_t seen[70002];
    static const struct {
        uint64_t length, inner; /* 0 for a flat array */
    } shapes[] = {{0, 0}, {0, 0}, {3, 1}, {21, 1}, {2, 3}, {7, 3}, {301, 3}, {5, 19}};
    for (size_t n = 0; n < COUNT_OF(shapes); n++) {
        uint64_t size = shapes[n].length * shapes[n].inner,
                 count = within_limit(COUNT_OF(seen) - 1);
        pscan_args args = {.count = count, .extra_count = 2};
        if (size) {
            args.outer = count / size, args.count = shapes[n].length, args.inner = shapes[n].inner;
            count = args.outer * size;
        }
        pscan_plan *plan = NULL;
        assert_ok(create(size ? "inclusive:min:u32:axis:reverse:load:store"
                              : "inclusive:min:u32:reverse:load:store",
                         source, "global uint *seen; ulong count", size ? "" : wish_number(n),
                         &plan));
        memset(seen, 0, sizeof seen);
        cl_mem buffer = buffer_with(seen, sizeof seen);
        const pscan_extra extra[] = {{sizeof(cl_mem), &buffer}, {sizeof count, &count}};
        plan->poll_limit = 1;
        args.extra = extra;
        enqueue_on(plan, args, NULL, NULL);
        read_buffer(buffer, seen, sizeof seen);
        for (size_t i = 0; i <= count; i++)
            assert_int_equal(seen[i], i < count ? i + 1 : 0);
        release_buffer(&buffer);
        pscan_plan_destroy(plan);
    }
}

static void a_selections_store_hook_gets_the_index_of_the_output(void **state)
{
    static const char source[] =
        "bool pscan_keep(uint x, ulong i, pscan_env e) { return i % 3 == 0; }\n"
        "uint pscan_store(uint y, ulong i, pscan_env e) { return y + i; }";
    static uint32_t input[150001], got[COUNT_OF(input)];
    const size_t count = within_limit(COUNT_OF(input));
    pscan_plan *plan = NULL;
    for (size_t i = 0; i < count; i++)
        input[i] = (uint32_t)i;
    assert_ok(create("select:u32:store:keep", source, NULL, NULL, &plan));
    enqueue_on(plan, (pscan_args){.count = count}, input, got);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(got[i], 3 * i < count ? 4 * i : 0);
    pscan_plan_destroy(plan);
}

static void the_largest_values_can_be_selected(void **state)
{
    static const char source[] =
        "typedef struct { long id; char name[120]; } pscan_value;\n"
        "bool pscan_keep(pscan_value x, ulong i, pscan_env e) { return x.id % 3 == 0; }";
    static int64_t input[500][16], got[500][16];
    pscan_plan *plan = NULL;
    for (size_t i = 0; i < COUNT_OF(input); i++)
        input[i][0] = input[i][15] = (int64_t)i;
    assert_ok(create("select:custom:size=128:keep", source, NULL, NULL, &plan));
    enqueue_on(plan, (pscan_args){.count = COUNT_OF(input)}, input, got);
    for (size_t i = 0; i < COUNT_OF(input); i++)
        assert_int_equal(got[i][15], 3 * i < COUNT_OF(input) ? 3 * i : 0);
    pscan_plan_destroy(plan);
}

static void host_memory_must_suit_the_types_own_alignment(void **state)
{
    static const char source[] = "typedef float8 pscan_value;\n"
                                 "float8 pscan_identity(void) { return 0; }\n"
                                 "float8 pscan_combine(float8 a, float8 b) { return a + b; }\n";
    static _Alignas(32) float memory[4 + 8 * 100];
    float *misaligned = memory + 4;
    pscan_plan *plan = NULL;
    pscan_array array = {0};
    assert_ok(create("inclusive:custom:custom:size=32", source, NULL, NULL, &plan));
    assert_int_equal(plan->value_alignment, 32);
    misaligned[7] = 2;
    assert_ok(pscan_run(plan, misaligned, misaligned, 100, NULL, NULL));
    assert_true(misaligned[8 * 100 - 1] == 2);
    assert_ok(opencl_buffer(ps->context, CL_MEM_USE_HOST_PTR, 3200, misaligned, &array.buffer));
    pscan_args args = {.count = 100, .input = array, .output = array};
    if (ps->info.shares_host_memory)
        assert_refused(pscan_enqueue(plan, queue, &args, 0, NULL, NULL), PSCAN_ERROR_ARGUMENT,
                       "args.input: its host memory is not aligned for custom, at 32 bytes");
    release_buffer(&array.buffer);
    pscan_plan_destroy(plan);
}

static void padded_and_odd_structs_pass_through_local_memory(void **state)
{
    static const char *const types[] = {"typedef struct { float v; long i; } pscan_value;",
                                        "typedef struct { uchar v, i, unused; } pscan_value;"};
    static const char operator[] =
        "pscan_value pscan_identity(void) { pscan_value r = {0, 0}; return r; }\n"
        "pscan_value pscan_combine(pscan_value a, pscan_value b) { return b.v > a.v ? b : a; }";
    static struct {
        float v;
        int64_t i;
    } padded[3000];
    static uint8_t odd[COUNT_OF(padded)][3];
    const size_t count = within_limit(COUNT_OF(padded));
    for (size_t i = 0; i < count; i++) {
        padded[i].v = odd[i][0] = (uint8_t)(i % 2 ? 0 : i / 12 + 1);
        padded[i].i = odd[i][1] = (uint8_t)i;
    }
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        char source[400];
        pscan_plan *plan = NULL;
        void *array = t ? (void *)odd : padded;
        snprintf(source, sizeof source, "%s\n%s", types[t], operator);
        assert_ok(create(t ? "inclusive:custom:custom:size=3" : "inclusive:custom:custom:size=16",
                         source, NULL,
                         "algorithm=reduce_then_scan,skeleton=tile,exchange=local,block_size=32,"
                         "items_per_thread=8",
                         &plan));
        assert_ok(pscan_run(plan, array, array, count, NULL, NULL));
        for (size_t i = 0; i < count; i++)
            assert_int_equal(t ? odd[i][1] : padded[i].i, (uint8_t)(i / 12 * 12));
        pscan_plan_destroy(plan);
    }
}

static void on_a_gpu_the_oracle_gives_no_work_item_a_large_array(void **state)
{
    const pscan_problem problem = {
        .input = PSCAN_F32,
        .output = PSCAN_F32,
        .accumulator = PSCAN_F32,
        .hooks = PSCAN_HOOK_LOAD,
        .source = "float pscan_load(float x, ulong i, pscan_env e) { return x; }"};
    const dimensions large = {1, 4 * ORACLE_SERIAL_ELEMENTS, 1, 0};
    const device_limits real = ps->info.limits;
    pscan_problem built_in;
    choice *c;
    oracle o;
    ps->info.limits.is_cpu = false;
    assert_ok(oracle_open(&o, ps, queue, &problem, SHAPE_FLAT));
    pscan_plan *plan = oracle_for(&o, &(workload){.options.size = large});
    assert_ok(plan_choice_for(plan, &(arrangement){.size = large}, &c));
    ps->info.limits = real;
    assert_true(formula_value(&c->recipe.steps[c->recipe.step_count - 1].groups, large) >= 8);
    assert_ok(problem_parse("inclusive:sum:f32", NULL, NULL, &built_in));
    check_call(plan, &built_in, (workload_options){.size = large});
    oracle_close(&o);
}

static void faults_in_source_come_from_plan_create(void **state)
{
    static char huge[MAX_SOURCE_BYTES + 2];
    static const char sum[] = "typedef int2 pscan_value;\n"
                              "int2 pscan_identity(void) { return 0; }\n"
                              "int2 pscan_combine(int2 a, int2 b) { return a + b; }\n";
    pscan_plan *plan;
    assert_refused(create("inclusive:custom:i32",
                          "\r\n\r\nint pscan_identity(void) { return nought; }", NULL, NULL, &plan),
                   PSCAN_ERROR_BUILD, "source:3:");
    assert_refused(create("inclusive:custom:custom:size=12", sum, NULL, NULL, &plan),
                   PSCAN_ERROR_ARGUMENT,
                   "value_size: is 12, but the device's sizeof(pscan_value) is 8");
    assert_refused(create("inclusive:custom:custom", sum, NULL, NULL, &plan), PSCAN_ERROR_ARGUMENT,
                   "value_size");
    assert_refused(create("inclusive:sum:i32:store", sum, NULL, NULL, &plan), PSCAN_ERROR_BUILD,
                   "pscan_store");
    assert_refused(create("inclusive:sum:i32", sum, NULL, NULL, &plan), PSCAN_ERROR_ARGUMENT,
                   "nothing uses it");
    assert_refused(create("inclusive:custom:i32:custom:size=8", sum, NULL, NULL, &plan),
                   PSCAN_ERROR_ARGUMENT, "pscan_load");
    assert_refused(create("inclusive:sum:i32:load", sum, "size_t n;", NULL, &plan),
                   PSCAN_ERROR_ARGUMENT, "'size_t n'");
    memset(huge, ' ', sizeof huge - 1);
    assert_refused(create("inclusive:custom:i32", huge, NULL, NULL, &plan), PSCAN_ERROR_ARGUMENT,
                   "limit");
    assert_null(plan);
}

static void extras_are_checked(void **state)
{
    const uint64_t wide = 1;
    pscan_plan *plan = NULL;
    assert_ok(create("reduce:sum:i32:load",
                     "int pscan_load(int x, ulong i, pscan_env e) { return e.step; }", "int step;",
                     NULL, &plan));
    pscan_args args = {.count = 5, .output = {buffer_with(NULL, 4), 0}};
    assert_refused(pscan_enqueue(plan, queue, &args, 0, NULL, NULL), PSCAN_ERROR_ARGUMENT,
                   "declares 1");
    args.extra = &(pscan_extra){sizeof wide, &wide};
    args.extra_count = 1;
    assert_refused(pscan_enqueue(plan, queue, &args, 0, NULL, NULL), PSCAN_ERROR_ARGUMENT,
                   "step takes 4 bytes, not 8");
    release_buffer(&args.output.buffer);
    pscan_plan_destroy(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(custom_code_keeps_the_fixed_order),
        cmocka_unit_test(operands_come_in_visiting_order),
        cmocka_unit_test(hooks_see_each_index_and_no_other),
        cmocka_unit_test(a_selections_store_hook_gets_the_index_of_the_output),
        cmocka_unit_test(the_largest_values_can_be_selected),
        cmocka_unit_test(host_memory_must_suit_the_types_own_alignment),
        cmocka_unit_test(padded_and_odd_structs_pass_through_local_memory),
        cmocka_unit_test(on_a_gpu_the_oracle_gives_no_work_item_a_large_array),
        cmocka_unit_test(faults_in_source_come_from_plan_create),
        cmocka_unit_test(extras_are_checked),
    };
    return RUN_ON_DEVICE(tests);
}
