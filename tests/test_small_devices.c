/* Devices with less than this one, imitated by lowering the limits that the templates see. */
#include "tests/support/support.h"

static device_limits real;

static int become_plain_gpu(void **state)
{
    real = ps->info.limits;
    ps->info.limits.is_gpu = !real.is_simulator;
    ps->info.limits.is_cpu = ps->info.limits.ptx = ps->info.limits.sub_groups = false;
    ps->info.limits.amdgcn = ps->info.limits.shuffles = ps->info.limits.atomics64 = false;
    return 0;
}

static int restore_limits(void **state)
{
    ps->info.limits = real;
    return 0;
}

static void check_defaults(void)
{
    static const struct {
        const char *problem;
        dimensions size;
    } cases[] = {{"exclusive:sum:f32", {1, 70001, 1, 0}},
                 {"inclusive:sum:i32:axis", {50, 20, 1, 0}},
                 {"inclusive:sum:i32:axis", {2, 900, 5, 0}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pscan_plan *plan = plan_named(cases[i].problem, NULL);
        dimensions size = cases[i].size;
        size.count = within_limit(size.count);
        check_call(plan, NULL,
                   (workload_options){size, .init = INIT_DEVICE, .total = true, .offsets = true});
        pscan_plan_destroy(plan);
    }
}

static void groups_of_one(void **state)
{
    ps->info.limits.max_group_size = 1;
    check_defaults();
}

static void groups_of_48_with_little_local_memory(void **state)
{
    ps->info.limits.max_group_size = real.max_group_size < 48 ? real.max_group_size : 48;
    ps->info.limits.local_bytes = 1024;
    check_defaults();
}

static void no_local_memory(void **state)
{
    ps->info.limits.local_bytes = 0;
    check_defaults();
}

static void no_f64(void **state)
{
    pscan_plan *plan;
    ps->info.limits.f64 = false;
    assert_refused(
        pscan_plan_create(ps, &(pscan_problem){.input = PSCAN_F32, .output = PSCAN_F64}, &plan),
        PSCAN_ERROR_UNSUPPORTED, "cl_khr_fp64");
    plan = plan_named("inclusive:max:f16:i64:keys=f64", NULL);
    check_call(plan, NULL, (workload_options){.size = {1, within_limit(5000), 1, 0}});
    pscan_plan_destroy(plan);
}

#define AS_PLAIN_GPU(test) cmocka_unit_test_setup_teardown(test, become_plain_gpu, restore_limits)

int main(void)
{
    const struct CMUnitTest tests[] = {
        AS_PLAIN_GPU(groups_of_one),
        AS_PLAIN_GPU(groups_of_48_with_little_local_memory),
        AS_PLAIN_GPU(no_local_memory),
        AS_PLAIN_GPU(no_f64),
    };
    return RUN_ON_DEVICE(tests);
}
