/* Drivers that do not build a default kernel, cannot run it, or get it wrong. */
#include "tests/support/faults.h"
#include "tests/support/support.h"

static device_limits real;
static char text[4096];

static int become_plain_gpu(void **state)
{
    real = ps->info.limits;
    ps->info.limits.is_gpu = true;
    ps->info.limits.is_cpu = ps->info.limits.ptx = ps->info.limits.seldom_stalls = false;
    ps->info.limits.local_bytes = 32 << 10;
    return 0;
}

static int stop_pretending(void **state)
{
    ps->info.limits = real;
    faults.kernel_group_limit = faults.kernel_local_bytes = faults.sub_group_size = 0;
    faults.refused_text = faults.spoilt_text = NULL;
    return 0;
}

/* The plan must be right all the same. */
static const char *explain_and_check(const char *problem)
{
    pscan_plan *plan = plan_named(problem, NULL);
    assert_true(pscan_explain(plan, &(pscan_args){.count = 3000}, text, sizeof text) > 0);
    check_call(plan, NULL, (workload_options){.size = {1, 3000, 1, 0}, .total = true});
    pscan_plan_destroy(plan);
    assert_memory_equal(text, "default: ", 9);
    return text;
}

static void a_smaller_group_limit_shrinks_the_default(void **state)
{
    faults.kernel_group_limit = 48;
    assert_contains(explain_and_check("inclusive:sum:u32"), "block_size=32,");
}

static void a_default_that_does_not_build_gives_way(void **state)
{
    faults.refused_text = "pscan_sweep_up";
    assert_contains(explain_and_check("inclusive:sum:u16"), "default: algorithm=single_pass,");
    assert_contains(text, "a fallback, since algorithm=reduce_then_scan,");
    assert_contains(text, "the driver refuses this");
}

static void a_default_with_too_much_local_memory_gives_way(void **state)
{
    faults.kernel_local_bytes = (size_t)1 << 30;
    assert_contains(explain_and_check("inclusive:sum:f32"), "skeleton=walk");
    assert_contains(text, "needs 1073741824 bytes of local memory");
}

static void a_kernel_with_shrunken_sub_groups_is_never_run(void **state)
{
    if (!ps->info.limits.sub_groups || ps->info.limits.sub_groups_in_step)
        skip_test("the driver has no sub-groups of a given size, or cannot be asked about them");
    ps->info.limits.seldom_stalls = true;
    assert_contains(explain_and_check("inclusive:sum:u32"), "exchange=sub_group");
    faults.sub_group_size = SUB_GROUP_SIZE / 2;
    assert_contains(explain_and_check("inclusive:sum:u32"), "exchange=local");
    assert_null(strstr(text, "fallback"));
}

static void with_no_kernel_left_the_error_is_the_defaults(void **state)
{
    uint8_t x[2] = {1, 2};
    pscan_plan *plan = plan_named("inclusive:max:u8", NULL);
    faults.refused_text = "pscan_";
    assert_refused(pscan_run(plan, x, x, 2, NULL, NULL), PSCAN_ERROR_BUILD, "the driver refuses");
    pscan_plan_destroy(plan);
}

static void a_default_that_answers_wrongly_gives_way(void **state)
{
    faults.spoilt_text = "pscan_sweep_up";
    assert_contains(explain_and_check("inclusive:xor:u16"), "default: algorithm=single_pass,");
    assert_contains(text, "gives a wrong output for a known answer");
}

static void with_no_right_kernel_the_error_names_the_driver(void **state)
{
    uint8_t x[2] = {1, 2};
    pscan_plan *plan = plan_named("reduce:xor:u8:flags", NULL);
    pscan_host_args args = {.count = 1, .input = x, .segments = x, .output = x + 1};
    faults.spoilt_text = "pscan_";
    assert_refused(pscan_run_args(plan, &args), PSCAN_ERROR_BUILD, ps->info.identity.driver);
    assert_int_equal(x[1], 2);
    pscan_plan_destroy(plan);
}

#define AS_GPU(test) cmocka_unit_test_setup_teardown(test, become_plain_gpu, stop_pretending)

int main(void)
{
    const struct CMUnitTest tests[] = {
        AS_GPU(a_smaller_group_limit_shrinks_the_default),
        AS_GPU(a_default_that_does_not_build_gives_way),
        AS_GPU(a_default_with_too_much_local_memory_gives_way),
        AS_GPU(a_kernel_with_shrunken_sub_groups_is_never_run),
        AS_GPU(with_no_kernel_left_the_error_is_the_defaults),
        AS_GPU(a_default_that_answers_wrongly_gives_way),
        AS_GPU(with_no_right_kernel_the_error_names_the_driver),
    };
    return RUN_ON_DEVICE(tests);
}
