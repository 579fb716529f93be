/* Runs a kernel with a data race, which Oclgrind must report. */
#include "tests/support/support.h"

static void a_race_goes_unseen_by_the_results(void **state)
{
    pscan_plan *plan = plan_named("inclusive:sum:u32", "algorithm=planted,fault=race");
    check_call(plan, NULL, (workload_options){.size = {1, 10, 1, 0}});
    pscan_plan_destroy(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_race_goes_unseen_by_the_results)};
    return RUN_ON_DEVICE(tests);
}
