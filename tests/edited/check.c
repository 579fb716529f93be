/* Runs on templates whose comments are reworded and whose algorithms are copied under other names;
 * see tests.mk. Its argument is a database that the unedited templates tuned. */
#include "tests/support/support.h"

#define COPY_PREFIX "the_other_"

static const char *database;

static void winners_are_still_tuned(void **state)
{
    char text[600];
    pscan_context *tuned = NULL;
    pscan_plan *plan = NULL;
    assert_ok(pscan_open(ps->context, ps->device, database, &tuned));
    assert_ok(pscan_plan_create(tuned, &(pscan_problem){.input = PSCAN_U32}, &plan));
    pscan_explain(plan, &(pscan_args){.count = 4096}, text, sizeof text);
    assert_memory_equal(text, "tuned: ", strlen("tuned: "));
    pscan_plan_destroy(plan);
    pscan_close(tuned);
}

static void a_renamed_copy_of_each_algorithm_is_right(void **state)
{
    const algorithm_list all = all_algorithms();
    size_t copies = 0;
    for (size_t i = 0; i < all.count; i++) {
        char wish[VARIANT_BYTES], variant[VARIANT_BYTES];
        if (strncmp(all.names[i], COPY_PREFIX, strlen(COPY_PREFIX)) != 0)
            continue;
        copies++;
        snprintf(wish, sizeof wish, "algorithm=%s", all.names[i]);
        bool is_flat =
            find_variant("exclusive:sum:u32", wish, SHAPE_FLAT, 0, variant) != RUNS_NOWHERE;
        pscan_plan *plan = is_flat ? plan_if_possible("exclusive:sum:u32", wish, SHAPE_FLAT)
                                   : plan_if_possible("exclusive:sum:u32:axis", wish, SHAPE_SHORT);
        dimensions size = is_flat ? (dimensions){1, 600001, 1, 0} : (dimensions){300, 100, 1, 0};
        if (plan)
            check_call(plan, NULL, (workload_options){.size = size});
        pscan_plan_destroy(plan);
    }
    assert_int_equal(2 * copies, all.count);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(winners_are_still_tuned),
                                       cmocka_unit_test(a_renamed_copy_of_each_algorithm_is_right)};
    database = argc > 1 ? argv[1] : "";
    return RUN_ON_DEVICE(tests);
}
