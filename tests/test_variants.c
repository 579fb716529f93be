/* A sample of variants that covers every pair of settings, on sizes around every boundary.
 * $TEST_VARIANTS caps how many of each algorithm are built. */
#include "tests/support/support.h"

#include <sys/param.h>

enum { MAX_SETTINGS = 96 };

/* Which pairs of settings, such as "chunk=4096" and "prefetch=0", have been seen together. */
typedef struct {
    char names[MAX_SETTINGS][32];
    size_t count;
    bool covered[MAX_SETTINGS][MAX_SETTINGS];
} coverage;

static unsigned new_pairs(coverage *c, const char *variant, bool cover)
{
    size_t settings[16], count = 0;
    for (const char *word = strchr(variant, ','); word; word = strchr(word + 1, ',')) {
        char name[32];
        size_t index = 0;
        snprintf(name, sizeof name, "%.*s", (int)strcspn(word + 1, ","), word + 1);
        if (strstr(name, "items_per_thread")) /* in packs, which is what shapes the code */
            snprintf(name, sizeof name, "packs=%d",
                     (int)(setting_of(variant, "items_per_thread") /
                           setting_of(variant, "vector_width")));
        while (index < c->count && strcmp(c->names[index], name) != 0)
            index++;
        assert_in_range(index, 0, MAX_SETTINGS - 1);
        memcpy(c->names[index], name, sizeof name);
        c->count = MAX(c->count, index + 1);
        settings[count++] = index;
    }
    unsigned fresh = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++) {
            fresh += !c->covered[settings[i]][settings[j]];
            c->covered[settings[i]][settings[j]] |= cover;
        }
    }
    return fresh;
}

/* The variant that covers the most new pairs; NULL when all are covered. */
static const char *next_variant(coverage *c, const variant_list *list, uint64_t *random)
{
    const char *best = NULL;
    unsigned most = 0;
    size_t start = random_below(random, list->count);
    for (size_t i = 0; i < list->count; i++) {
        const char *variant = list->items[(start + i) % list->count];
        unsigned fresh = new_pairs(c, variant, false);
        best = fresh > most ? variant : best;
        most = MAX(fresh, most);
    }
    if (best)
        new_pairs(c, best, true);
    return best;
}

static void check_boundaries(pscan_plan *plan, const char *variant, uint64_t *random)
{
    uint64_t items = setting_of(variant, "items_per_thread"), radix = setting_of(variant, "radix");
    uint64_t tile = MAX(setting_of(variant, "chunk"), items * setting_of(variant, "block_size"));
    uint64_t leaf = radix ? items : tile;
    radix = radix ? radix : 16;
    const uint64_t boundaries[] = {1,
                                   setting_of(variant, "vector_width"),
                                   items,
                                   items * 32,
                                   tile,
                                   tile * 2,
                                   tile * 3,
                                   leaf * (radix + 1),
                                   tile * 32,
                                   tile * 33,
                                   leaf * (radix * radix + 1),
                                   tile * 1025,
                                   tile * tile};
    for (size_t i = 0; i < COUNT_OF(boundaries); i++) {
        if (boundaries[i] > within_limit(600000))
            continue;
        for (uint64_t count = boundaries[i] - 1; count <= boundaries[i] + 1; count++) {
            workload_options options = random_options((dimensions){1, count, 1, 0}, random);
            options.lower_count = false;
            plan->poll_limit = setting("TEST_RACE_DETECTOR", 0) ? UINT32_MAX : count % 2;
            check_call(plan, NULL, options);
        }
    }
}

/* Problems take turns, and algorithms share the coverage of the parameters that they share. */
static void check_algorithm(const char *algorithm, const char *const *problems)
{
    static coverage covered;
    uint64_t random = setting("TEST_SEED", 0);
    unsigned built = 0, exhausted = 0, problem_count = 0;
    while (problems[problem_count])
        problem_count++;
    for (unsigned turn = 0; (exhausted < problem_count || (built && built < 4)) &&
                            built < setting("TEST_VARIANTS", 1000);
         turn++) {
        const char *name = problems[turn % problem_count];
        pscan_problem problem;
        variant_list list;
        assert_ok(problem_parse(name, NULL, NULL, &problem));
        gen_request request = {&problem, SHAPE_FLAT, 0, &ps->info.limits, algorithm};
        generator_space(ps->generator, &request, &list);
        const char *variant = next_variant(&covered, &list, &random);
        exhausted = variant ? 0 : exhausted + 1;
        if (!variant && list.count && built < 4)
            variant = list.items[random_below(&random, list.count)];
        if (variant) {
            pscan_plan *plan = plan_named(name, variant);
            check_boundaries(plan, variant, &random);
            pscan_plan_destroy(plan);
            built++;
        }
        free(list.items);
    }
    print_message("# %s: %u variants, %s\n", algorithm, built,
                  exhausted ? "which cover every pair" : "a sample of the pairs");
    if (!built)
        skip();
}

static const char *const any_order[] = {"inclusive:sum:u32", "exclusive:sum:f32",
                                        "exclusive:sum:i64", "inclusive:sum:f64",
                                        "reduce:sum:f32",    NULL};
static const char *const free_order[] = {"inclusive:sum:u32", "exclusive:recurrence:i64", NULL};
static const char *const sweepable[] = {"exclusive:recurrence:u32", "inclusive:sum:i64",
                                        "reduce:sum:f32", NULL};

static void chained(void **state)
{
    check_algorithm("chained", any_order);
}

static void single_pass(void **state)
{
    check_algorithm("single_pass", any_order);
}

static void reduce_then_scan(void **state)
{
    check_algorithm("reduce_then_scan", any_order);
}

static void hierarchical(void **state)
{
    check_algorithm("hierarchical", free_order);
}

static void global_sweep(void **state)
{
    check_algorithm("global_sweep", sweepable);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chained),          cmocka_unit_test(single_pass),
        cmocka_unit_test(reduce_then_scan), cmocka_unit_test(hierarchical),
        cmocka_unit_test(global_sweep),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return RUN_ON_DEVICE(tests);
}
