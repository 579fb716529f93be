/* Carries when the tiles before are late, on a machine with more driver threads than cores. */
#include "tests/support/support.h"

static const char *const one_launch[] = {
    "algorithm=chained,parallel=1,chunk=4096",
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
        if (!plan || setting("TEST_LIMIT", 0))
            skip();
        plan->poll_limit = 1;
        assert_ok(workload_create(&w, ps, queue, &plan->problem,
                                  (workload_options){{1, 200001, 1, 0}, .in_place = true}));
        for (unsigned run = 0; run < 2000 && !wrong; run++)
            assert_ok(workload_verify(&w, plan, &wrong));
        assert_false(wrong);
        workload_free(&w);
        pscan_plan_destroy(plan);
    }
}

/* With the ticket counter set ahead, no tile before that ticket has started, so the carries must
 * come from as far back as there is, all of them by standing in. */
static void check_late_start(pscan_plan *plan, uint32_t ticket, uint64_t tile, bool in_place)
{
    workload w;
    bool wrong;
    const uint64_t count = (ticket + 40) * tile + 5;
    assert_ok(workload_create(&w, ps, queue, &plan->problem,
                              (workload_options){{1, count, 1, 0}, .in_place = in_place}));
    assert_ok(workload_verify(&w, plan, &wrong));
    assert_false(wrong);

    size_t bytes = w.arrays[ARRAY_OUTPUT].element_bytes, first = ticket * tile * bytes;
    unsigned char *got = test_malloc(count * bytes);
    assert_ok(workload_reset(&w));
    assert_ok(OPENCL(clEnqueueWriteBuffer, queue, plan->pool->buffers[SCRATCH_STATUS], CL_TRUE, 0,
                     sizeof ticket, &ticket, 0, NULL, NULL));
    assert_ok(pscan_enqueue(plan, queue, &w.args, 0, NULL, NULL));
    read_buffer(w.args.output.buffer, got, count * bytes);
    assert_memory_equal(got + first, w.arrays[ARRAY_OUTPUT].expected + first,
                        count * bytes - first);
    scratch_discard(&plan->pool, plan->pool);
    test_free(got);
    workload_free(&w);
}

static void carries_reach_far_back(void **state)
{
    static const char *const names[] = {"exclusive:sum:f32", "inclusive:recurrence:u32"};
    if (ps->info.limits.ptx) /* its waits have no bound */
        skip();
    for (size_t i = 0; i < COUNT_OF(one_launch) * COUNT_OF(names); i++) {
        pscan_plan *plan = plan_if_possible(names[i % 2], one_launch[i / 2], SHAPE_FLAT);
        if (!plan || (i < 2 && ps->info.limits.compute_units < 2)) {
            pscan_plan_destroy(plan);
            continue;
        }
        plan->poll_limit = 20;
        check_late_start(plan, 70, i < 2 ? 4096 : 64, false);
        if (!setting("TEST_LIMIT", 0))
            check_late_start(plan, 1100, i < 2 ? 4096 : 64, true);
        pscan_plan_destroy(plan);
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
        check_call(plan, NULL, (workload_options){{1, 40000, 1, 0}, .seed = seed});
        assert_int_equal(plan->pool->epoch, 1);
        plan->pool->epoch = UINT32_MAX;
    }
    pscan_plan_destroy(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(giving_up_at_once_is_right_in_place),
        cmocka_unit_test(carries_reach_far_back),
        cmocka_unit_test(epochs_wrap_around),
    };
    setenv("POCL_MAX_PTHREAD_COUNT", "16", false);
    setenv("POCL_CPU_MAX_CU_COUNT", "16", false);
    return RUN_ON_DEVICE(tests);
}
