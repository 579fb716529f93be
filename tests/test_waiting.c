/* Carries when the tiles before are late, on a machine with more driver threads than cores. */
#include "tests/support/support.h"

#include <sys/param.h>

static const char *const one_launch[] = {
    "algorithm=chained,chunk=4096",
    "algorithm=single_pass,block_size=32,carry=tree,vector_width=2,items_per_thread=2",
    "algorithm=single_pass,block_size=64,carry=look_back,vector_width=1,items_per_thread=1",
};

static void giving_up_at_once_is_right_in_place(void **state)
{
    static const char *const names[] = {"inclusive:sum:u32", "exclusive:sum:f64"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        workload w;
        bool wrong = false;
        pscan_plan *plan = plan_if_possible(names[i], one_launch[0], SHAPE_FLAT);
        if (!plan)
            skip();
        plan->poll_limit = 1;
        assert_ok(workload_create(&w, ps, queue, &plan->problem,
                                  (workload_options){{1, 200001, 1, 0}, .in_place = true}));
        for (unsigned run = 0; run < within_limit(2000000) / 1000 && !wrong; run++)
            assert_ok(workload_verify(&w, plan, &wrong));
        assert_false(wrong);
        workload_free(&w);
        pscan_plan_destroy(plan);
    }
}

/* With the ticket counter set ahead, no tile before that ticket has started, so the carries must
 * come from as far back as there is, all of them by standing in. */
static void check_late_start(pscan_plan *plan, uint32_t ticket, uint64_t tile, uint64_t inner,
                             bool in_place)
{
    workload w;
    bool wrong;
    const uint64_t rows = (ticket + 40) * tile / inner + 5, count = rows * inner;
    assert_ok(workload_create(&w, ps, queue, &plan->problem,
                              (workload_options){{1, rows, inner, 0}, .in_place = in_place}));
    assert_ok(workload_verify(&w, plan, &wrong));
    assert_false(wrong);

    size_t bytes = w.arrays[ARRAY_OUTPUT].element_bytes, first = ticket * tile * bytes;
    unsigned char *got = test_malloc(count * bytes);
    assert_ok(workload_reset(&w));
    assert_ok(OPENCL(clEnqueueWriteBuffer, queue, plan->pool.blocks->buffers[SCRATCH_STATUS],
                     CL_TRUE, 0, sizeof ticket, &ticket, 0, NULL, NULL));
    assert_ok(pscan_enqueue(plan, queue, &w.args, 0, NULL, NULL));
    read_buffer(w.args.output.buffer, got, count * bytes);
    assert_memory_equal(got + first, w.arrays[ARRAY_OUTPUT].expected + first,
                        count * bytes - first);
    scratch_free(&plan->pool);
    test_free(got);
    workload_free(&w);
}

static void carries_reach_far_back(void **state)
{
    static const char *const names[] = {"exclusive:sum:f32", "inclusive:recurrence:u32"};
    if (ps->info.limits.ptx)
        skip_test("NVIDIA's waits have no bound");
    for (size_t i = 0; i < COUNT_OF(one_launch) * COUNT_OF(names); i++) {
        if (i % 2 == 0 && strstr(one_launch[i / 2], "look_back")) /* it has no fixed order */
            continue;
        pscan_plan *plan = plan_if_possible(names[i % 2], one_launch[i / 2], SHAPE_FLAT);
        if (!plan)
            continue;
        if (i < 2 && ps->info.limits.compute_units < 2) {
            skip_case("%s: one worker never waits", names[i]);
            pscan_plan_destroy(plan);
            continue;
        }
        plan->poll_limit = 20;
        check_late_start(plan, 70, i < 2 ? 4096 : 64, 1, false);
        if (!setting("TEST_LIMIT", 0))
            check_late_start(plan, 1100, i < 2 ? 4096 : 64, 1, true);
        pscan_plan_destroy(plan);
    }
}

/* A tile has 8 rows of 8 columns, so with two strips, a ticket stands for 4 whole rows. */
static void carries_of_columns_reach_far_back(void **state)
{
    if (ps->info.limits.ptx)
        skip_test("NVIDIA's waits have no bound");
    pscan_plan *plan = plan_if_possible(
        "exclusive:sum:f32:axis",
        "algorithm=single_pass,block_size=32,items_per_thread=2,strip=8,radix=4", SHAPE_NARROW);
    if (!plan)
        skip();
    plan->poll_limit = 20;
    check_late_start(plan, 140, 64, 16, false);
    check_late_start(plan, 600, 64, 16, true);
    pscan_plan_destroy(plan);
}

/* Inputs are below 16, and results larger. */
static const char watchful_source[] =
    "uint pscan_load(uint x, ulong i, pscan_env e) { if (x > 15) *e.seen = x; return x + 100; }\n";

/* An operator has nowhere to leave a note, so it crashes on a value that no inputs combine to:
 * inputs are below 16, and every output has the init's high bit. */
static const char touchy_source[] =
    "uint pscan_identity(void) { return 0; }\n"
    "uint pscan_combine(uint a, uint b)\n"
    "{ if (b >> 31) *(volatile global uint *)(size_t)(b & 3) = 0; return a + b; }\n";

static void check_user_code_sees_inputs(pscan_problem problem, const char *wish, dimensions size)
{
    static uint32_t inputs[1 << 19], got[COUNT_OF(inputs)];
    const uint32_t init = UINT32_C(1) << 31, each = problem.hooks ? 115 : 15;
    uint32_t seen = 0;
    pscan_plan *plan;
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        inputs[i] = 15;
    assert_ok(plan_create_pinned(ps, &problem, wish, &plan));
    plan->poll_limit = 1;
    cl_mem array = buffer_with(NULL, sizeof inputs), note = buffer_with(&seen, sizeof seen);
    pscan_args args = {.count = size.count,
                       .input = {array, 0},
                       .output = {array, 0},
                       .init = &init,
                       .outer = size.outer,
                       .inner = size.inner,
                       .extra = &(pscan_extra){sizeof(cl_mem), &note},
                       .extra_count = problem.hooks != 0};
    size_t last = size.count * MAX(size.inner, 1) - 1;
    for (unsigned run = 0; run < 150; run++) {
        assert_ok(OPENCL(clEnqueueWriteBuffer, queue, array, CL_TRUE, 0, sizeof inputs, inputs, 0,
                         NULL, NULL));
        assert_ok(pscan_enqueue(plan, queue, &args, 0, NULL, NULL));
        read_buffer(array, got, sizeof got);
        assert_int_equal(got[last], init + each * size.count);
    }
    read_buffer(note, &seen, sizeof seen);
    assert_int_equal(seen, 0);
    release_buffer(&array);
    release_buffer(&note);
    pscan_plan_destroy(plan);
}

static void in_place_user_code_sees_only_inputs(void **state)
{
    pscan_problem hooked = {.input = PSCAN_U32,
                            .hooks = PSCAN_HOOK_LOAD,
                            .source = watchful_source,
                            .parameters = "global uint *seen;"};
    pscan_problem custom = {
        .op = PSCAN_CUSTOM_OP, .input = PSCAN_U32, .reassociate = true, .source = touchy_source};
    for (size_t i = 0; i < COUNT_OF(one_launch); i++) {
        pscan_plan *plain = plan_if_possible("inclusive:sum:u32", one_launch[i], SHAPE_FLAT);
        if (!plain)
            continue;
        pscan_plan_destroy(plain);
        check_user_code_sees_inputs(hooked, one_launch[i],
                                    (dimensions){0, i ? 1 << 15 : 1 << 19, 0, 0});
        check_user_code_sees_inputs(custom, one_launch[i],
                                    (dimensions){0, i ? 1 << 15 : 1 << 19, 0, 0});
        hooked.layout = PSCAN_AXIS;
        if (i == 0)
            check_user_code_sees_inputs(hooked, one_launch[i], (dimensions){1, 1 << 16, 7, 0});
        if (i == 1)
            check_user_code_sees_inputs(hooked, "algorithm=single_pass,block_size=32,strip=8",
                                        (dimensions){1, 1 << 12, 7, 0});
        hooked.layout = PSCAN_FLAT;
    }
}

static void epochs_wrap_around(void **state)
{
    pscan_plan *plan =
        plan_if_possible("inclusive:sum:u32", one_launch[ps->info.limits.is_gpu], SHAPE_FLAT);
    if (!plan)
        skip();
    /* The first call leaves words of epoch 1, which the call after the wrap must not believe. */
    for (uint64_t seed = 1; seed <= 4; seed++) {
        check_call(plan, NULL, (workload_options){{1, 70000, 1, 0}, .seed = seed});
        assert_int_equal(plan->pool.blocks->epoch, 1);
        plan->pool.blocks->epoch = UINT32_MAX;
    }
    pscan_plan_destroy(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(giving_up_at_once_is_right_in_place),
        cmocka_unit_test(carries_reach_far_back),
        cmocka_unit_test(carries_of_columns_reach_far_back),
        cmocka_unit_test(in_place_user_code_sees_only_inputs),
        cmocka_unit_test(epochs_wrap_around),
    };
    setenv("POCL_MAX_PTHREAD_COUNT", "16", false);
    setenv("POCL_CPU_MAX_CU_COUNT", "16", false);
    return RUN_ON_DEVICE(tests);
}
