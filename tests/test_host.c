/* The host implementation against the definition, for random problems, sizes, options and strides.
 */
#include "runtime/known_answer.h"
#include "runtime/takeover.h"
#include "tests/support/definition.h"
#include "tests/support/support.h"

#include <fenv.h>
#include <sys/param.h>
#ifdef __SSE2__
#include <xmmintrin.h>
#endif

/* Moves a view's elements to or from a packed array, one by one. */
static void repack(const view *v, unsigned char *strided, unsigned char *packed, bool packs)
{
    for (uint64_t i = 0; i < view_elements(v); i++) {
        int64_t row = (int64_t)(i / v->lengths[DIM_INNER]), rows = (int64_t)v->lengths[DIM_COUNT];
        int64_t position = row / rows * v->steps[DIM_OUTER] + row % rows * v->steps[DIM_COUNT] +
                           (int64_t)(i % v->lengths[DIM_INNER]) * v->steps[DIM_INNER];
        unsigned char *own = strided + position * (int64_t)v->element_bytes;
        unsigned char *copy = packed + i * v->element_bytes;
        memcpy(packs ? copy : own, packs ? own : copy, v->element_bytes);
    }
}

static void expect_by_definition(workload *w)
{
    unsigned char *memory[ARRAY_ROLES];
    definition_call call = {w->problem, w->options.size, .init = w->args.init};
    assert_ok(workload_copy_written(w, memory));
    for (array_role role = 0; role < ARRAY_ROLES; role++) {
        const view v = view_of(w->problem, call.size, w->args.strides, role);
        if (memory[role] != w->arrays[role].initial)
            w->arrays[role].expected = memory[role];
        if (workload_initial(w, role))
            repack(&v, workload_initial(w, role),
                   call.arrays[role] = malloc(view_elements(&v) * v.element_bytes + 1), true);
    }
    assert_ok(definition_run(&call));
    for (array_role role = 0; role < ARRAY_ROLES; role++) {
        const view v = view_of(w->problem, call.size, w->args.strides, role);
        if (w->arrays[role].expected)
            repack(&v, workload_expected(w, role), call.arrays[role], false);
        free(call.arrays[role]);
    }
    w->has_expected = true;
}

/* Rounds upwards and flushes denormals, as a program built with -ffast-math may. */
static void set_odd_modes(void)
{
    fesetround(FE_UPWARD);
#ifdef __SSE2__
    _mm_setcsr(_mm_getcsr() | 0x8040);
#endif
}

static void check_on_host(pscan_plan *plan, workload_options options, bool in_odd_modes)
{
    workload w;
    unsigned char *memory[ARRAY_ROLES];
    char name[PROBLEM_NAME_BYTES];
    options.lower_count = false;
    assert_ok(workload_create(&w, ps, queue, &plan->problem, options));
    expect_by_definition(&w);
    assert_ok(workload_copy_written(&w, memory));
    const pscan_host_args args = workload_on_host(&w, memory);
    if (in_odd_modes)
        set_odd_modes();
    pscan_status status = pscan_run_args(plan, &args);
    const int rounding = fegetround();
    fesetenv(FE_DFL_ENV);
    problem_name(&plan->problem, name);
    if (status || workload_differs(&w, memory))
        fail_msg("%s, seed %d, init %d: %s", name, (int)options.seed, options.init,
                 pscan_error_message());
    assert_int_equal(rounding, in_odd_modes ? FE_UPWARD : FE_TONEAREST);
    workload_free_written(&w, memory);
    workload_free(&w);
}

static void check_sizes(const pscan_problem *problem, unsigned seed, uint64_t *random)
{
    static const uint64_t sizes[] = {0, 3, 40, 300, 2000, 9000};
    pscan_plan *plan = NULL;
    assert_ok(pscan_plan_create(ps, problem, &plan));
    /* Each set of loops is tried on any processor that has both. */
    if (seed % 2)
        plan->host.loops = (problem_rounds(problem) ? ordered_loops : exact_loops)(
            problem->op, problem->accumulator);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        shape which = shape_for_seed(problem->layout, seed + (unsigned)i);
        workload_options options =
            random_options(random_dimensions(problem, which, sizes[i], random), random);
        options.special_values |= problem_scales(problem) && i % 2;
        if (random_below(random, 2))
            add_strides(problem, &options, next_random(random), random);
        check_on_host(plan, options, random_below(random, 2));
    }
    pscan_plan_destroy(plan);
}

static void random_calls_agree_with_the_definition(void **state)
{
    const unsigned first = setting("TEST_SEED", 0);
    for (unsigned seed = first; seed < first + 100 * setting("TEST_CASES", 6); seed++) {
        uint64_t random = seed;
        const unsigned layout = seed / 2 % (LAYOUT_COUNT + 1);
        pscan_problem problem =
            random_problem(layout % LAYOUT_COUNT, layout == LAYOUT_COUNT, &random);
        check_sizes(&problem, seed, &random);
    }
}

static void every_operator_agrees_on_every_type(void **state)
{
    uint64_t random = setting("TEST_SEED", 0);
    for (unsigned i = 0; i < 4 * TYPE_COUNT * OP_COUNT; i++) {
        pscan_problem problem, given = {.kind = i % 4 < 2 ? PSCAN_INCLUSIVE : PSCAN_REDUCE,
                                        .op = i / 4 % OP_COUNT,
                                        .input = i / 4 / OP_COUNT,
                                        .layout = PSCAN_AXIS};
        if ((given.input != PSCAN_F64 || ps->info.limits.f64) && !problem_resolve(&given, &problem))
            check_sizes(&problem, i, &random);
    }
}

static void every_conversion_agrees(void **state)
{
    static const double edges[] = {0,      -0.0,    0.5,     -1.5,   127.9, 255,      2049,
                                   2051,   65519.9, 65520,   0x1p31, -1e10, 0x1p63,   -0x1p63,
                                   0x1p64, 0x1p-25, 0x3p-25, 1e-40,  1e300, INFINITY, NAN};
    uint64_t random = 1;
    for (unsigned pair = 0; pair < TYPE_COUNT * TYPE_COUNT; pair++) {
        const pscan_type from = pair / TYPE_COUNT, to = pair % TYPE_COUNT;
        for (unsigned i = 0; type_table[from].bytes && type_table[to].bytes && i < 2000; i++) {
            uint64_t x = next_random(&random) >> (i % 2 ? 0 : i / 2 % 64), got = 0, expected = 0;
            if (i < COUNT_OF(edges) && type_is_float(from))
                number_write(&x, from, 0, real_number(edges[i]));
            number converted = number_convert(number_read(&x, from, 0), from, to);
            number_write(&expected, to, 0, converted);
            converter_for(to, from)(&got, &x, 1);
            if (type_is_float(to) && isnan(converted.real))
                assert_true(isnan(number_read(&got, to, 0).real));
            else
                assert_int_equal(got, expected);
        }
    }
}

static void a_device_that_flushes_denormals_keeps_its_floats(void **state)
{
    pscan_plan *floats = plan_named("inclusive:sum:f32", NULL);
    pscan_plan *integers = plan_named("inclusive:sum:i32", NULL);
    const bool flushes = ps->info.flushes_denormals;
    const dimensions few = {1, 3, 1, 0};
    ps->info.flushes_denormals = true;
    assert_false(stays_on_host(floats, few));
    assert_true(stays_on_host(integers, few));
    ps->info.flushes_denormals = flushes;
    pscan_plan_destroy(floats);
    pscan_plan_destroy(integers);
}

static bool known_answer_is_zero(const pscan_problem *problem)
{
    const gen_request request = {problem, SHAPE_FLAT, 0, &ps->info.limits, .only = NULL};
    const uint64_t zero = 0;
    host_problem host;
    known_answer k;
    assert_true(host_problem_init(&host, problem));
    assert_ok(known_answer_make(&k, &request));
    host_run(&host, &k.call);
    const bool is_zero = memcmp(k.memory[ARRAY_TOTAL], &zero, k.bytes[ARRAY_TOTAL]) == 0;
    known_answer_free(&k);
    return is_zero;
}

/* Or a kernel that does nothing would pass, since a flat reduction has only one result. */
static void no_known_answer_is_zero(void **state)
{
    for (unsigned i = 0; i < 2 * OP_COUNT * TYPE_COUNT * TYPE_COUNT; i++) {
        char name[PROBLEM_NAME_BYTES];
        pscan_problem problem, given = {.kind = PSCAN_REDUCE,
                                        .reassociate = i % 2,
                                        .op = i / 2 % OP_COUNT,
                                        .input = i / 2 / OP_COUNT % TYPE_COUNT,
                                        .accumulator = i / 2 / OP_COUNT / TYPE_COUNT};
        if (problem_resolve(&given, &problem))
            continue;
        problem_name(&problem, name);
        if (known_answer_is_zero(&problem))
            fail_msg("%s ends at zero", name);
    }
}

static int open_host(void **state)
{
    setenv("PSCAN_DEVICE_FROM", "99999999999", true);
    int failed = open_device(state);
    if (!failed)
        ps->info.flushes_denormals = false;
    return failed;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_calls_agree_with_the_definition),
        cmocka_unit_test(every_operator_agrees_on_every_type),
        cmocka_unit_test(every_conversion_agrees),
        cmocka_unit_test(a_device_that_flushes_denormals_keeps_its_floats),
        cmocka_unit_test(no_known_answer_is_zero),
    };
    return cmocka_run_group_tests_name(__FILE__, tests, open_host, close_device);
}
