/* Spelling, rules and emission, with no device. */
#include "tests/support/support.h"

#include "gen/targets.h"

#include <sys/param.h>

static generator *gen;

static int open_generator(void **state)
{
    return generator_open(&gen) != PSCAN_OK;
}

static int close_generator(void **state)
{
    generator_close(gen);
    return 0;
}

static gen_request request_for(pscan_problem *problem, const char *name, const char *target,
                               shape which)
{
    assert_ok(problem_parse(name, NULL, NULL, problem));
    return (gen_request){problem, which, 7, target_named(target), .only = NULL};
}

static void names_have_one_spelling(void **state)
{
    static const char *const names[][2] = {
        {"inclusive:sum:i32", NULL},
        {"exclusive:sum:i32:i64", NULL},
        {"reduce:max:f32", NULL},
        {"select:u8:u32:reverse", NULL},
        {"inclusive:recurrence:f16:acc=f64:axis:reverse:reassociate", NULL},
        {"reduce:xor:u64:offsets=i64", NULL},
        {"inclusive:sum:f16:f16:acc=f32:flat", "inclusive:sum:f16"},
        {"inclusive:min:i8:reverse:keys=u32", "inclusive:min:i8:keys:reverse"},
        {"inclusive:sum:i64:i32:acc=i64", "inclusive:sum:i64:i32"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        pscan_problem problem;
        char name[PROBLEM_NAME_BYTES];
        assert_ok(problem_parse(names[i][0], NULL, NULL, &problem));
        problem_name(&problem, name);
        assert_string_equal(name, names[i][names[i][1] != NULL]);
    }
}

static void bad_names_say_what_is_wrong(void **state)
{
    static const char *const names[][2] = {
        {"", "unknown kind ''"},
        {"inclusive", "the operator is missing"},
        {"inclusive:add:i32", "unknown operator 'add' (one of sum, product"},
        {"inclusive:sum:int", "unknown type 'int'"},
        {"inclusive:sum:i32:backwards", "unknown word 'backwards'"},
        {"inclusive:sum:i32:axis:keys", "second layout"},
        {"inclusive:xor:f32", "no meaning on floats"},
        {"inclusive:sum:f16:acc=f16", "accumulate in f32"},
        {"inclusive:sum:i32:offsets=f32", "offsets are i32"},
        {"inclusive:sum:i32:flags=u32", "flags are u8"},
        {"select:i32:axis", "a selection is flat"},
        {"inclusive:custom:i32", "problem.source"},
        {"inclusive:custom:custom:size=129", "from 1 to 128"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        pscan_problem problem;
        assert_refused(problem_parse(names[i][0], NULL, NULL, &problem), PSCAN_ERROR_ARGUMENT,
                       names[i][1]);
    }
}

static void a_source_keeps_its_name_however_it_is_saved(void **state)
{
    static const char *const sources[] = {"int a;\nint b;\n", "int a;\r\nint b;\r\n",
                                          "\xEF\xBB\xBFint a;\nint b;", "int a;\nint c;\n"};
    char names[COUNT_OF(sources)][PROBLEM_NAME_BYTES];
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        pscan_problem problem;
        assert_ok(problem_parse("inclusive:custom:i32", sources[i], NULL, &problem));
        problem_name(&problem, names[i]);
        problem_free(&problem);
    }
    assert_string_equal(names[0], names[1]);
    assert_string_equal(names[0], names[2]);
    assert_string_not_equal(names[0], names[3]);
}

static void check_recipe(const gen_request *request, const char *variant)
{
    recipe r;
    assert_ok(generator_emit(gen, request, variant, &r));
    assert_null(strpbrk(r.source, "@$"));
    for (unsigned i = 0; i < r.kernel_count; i++)
        assert_contains(r.source, r.kernels[i]);
    for (unsigned i = 0; i < r.step_count; i++)
        assert_in_range(r.steps[i].group_size, 1, request->limits->max_group_size);
    assert_int_not_equal(formula_value(&r.steps[r.step_count - 1].groups, (dimensions){0}), 0);
    recipe_free(&r);
}

static size_t check_space(const char *name, const char *target, shape which, size_t stride)
{
    pscan_problem problem;
    variant_list list;
    gen_request request = request_for(&problem, name, target, which);
    assert_ok(generator_space(gen, &request, &list));
    for (size_t i = 0; i < list.count; i += stride)
        check_recipe(&request, list.items[i]);
    free(list.items);
    return list.count;
}

static void variants_emit(void **state)
{
    size_t stride = setting("TEST_STRIDE", 1);
    assert_in_range(check_space("inclusive:sum:u32", "cpu", SHAPE_FLAT, stride), 1000, 50000);
    assert_in_range(check_space("exclusive:sum:f64", "nvidia", SHAPE_FLAT, stride), 100, 50000);
    assert_in_range(check_space("inclusive:sum:i64", "minimal", SHAPE_FLAT, stride), 100, 50000);
}

static void every_layout_emits_for_every_target(void **state)
{
    static const char *const flat[] = {"exclusive:max:f16:flags:reverse", "reduce:sum:i8:i64:keys",
                                       "inclusive:recurrence:f32:offsets", "select:u16"};
    for (size_t t = 0; t < TARGET_COUNT; t++) {
        for (size_t i = 0; i < COUNT_OF(flat); i++)
            assert_true(check_space(flat[i], target_names[t], SHAPE_FLAT, 199));
        for (shape which = 0; which < SHAPE_COUNT; which++)
            if (which != SHAPE_FLAT)
                assert_true(check_space("exclusive:sum:f32:axis", target_names[t], which, 199));
    }
}

static void rules_explain_a_rejection(void **state)
{
    static const char *const wishes[][2] = {
        {"algorithm=quick", "unknown algorithm 'quick'"},
        {"vector_width=3", "vector_width is one of 1, 2, 4"},
        {"vector_width=4,items_per_thread=6", "items_per_thread is one of 4, 8"},
        {"tile_scan=lanes,block_size=1024,items_per_thread=256", "the tile fits in registers"},
        {"tile_scan=blelloch,items_per_thread=12", "power of two"},
        {"tile_scan=blelloch,block_size=1024,vector_width=1,items_per_thread=16", "local memory"},
        {"colour=red", "colour is no parameter"},
        {"block_size", "not of the form name=value"},
        {"padding=1,padding=2", "set twice"},
    };
    pscan_problem problem;
    char variant[VARIANT_BYTES];
    recipe r;
    gen_request request = request_for(&problem, "inclusive:sum:u32", "nvidia", SHAPE_FLAT);
    for (size_t i = 0; i < COUNT_OF(wishes); i++)
        assert_refused(generator_complete(gen, &request, wishes[i][0], variant),
                       PSCAN_ERROR_ARGUMENT, wishes[i][1]);
    assert_refused(generator_emit(gen, &request, "algorithm=single_pass", &r), PSCAN_ERROR_ARGUMENT,
                   "does not set");
}

static void only_the_fixed_order_is_offered_for_floats(void **state)
{
    pscan_problem problem;
    variant_list list;
    gen_request request = request_for(&problem, "inclusive:sum:f32", "nvidia", SHAPE_FLAT);
    assert_ok(generator_space(gen, &request, &list));
    for (size_t i = 0; i < list.count; i++)
        assert_true(strstr(list.items[i], "tile_scan=sklansky") ||
                    strstr(list.items[i], "tile_scan=leaves") || strstr(list.items[i], "=walk"));
    free(list.items);
    request.only = "hierarchical";
    assert_refused(generator_space(gen, &request, &list), PSCAN_ERROR_UNSUPPORTED, "a free order");
    problem.reassociate = true;
    assert_ok(generator_space(gen, &request, &list));
    free(list.items);
}

static void each_device_has_its_default(void **state)
{
    static const char *const defaults[][2] = {{"cpu", "=chained,"},
                                              {"nvidia", "=single_pass,"},
                                              {"gpu", "=reduce_then_scan,"},
                                              {"minimal", "=reduce_then_scan,"}};
    for (size_t i = 0; i < COUNT_OF(defaults); i++) {
        pscan_problem problem;
        char variant[VARIANT_BYTES];
        gen_request request =
            request_for(&problem, "inclusive:sum:u32", defaults[i][0], SHAPE_FLAT);
        assert_ok(generator_complete(gen, &request, "", variant));
        assert_contains(variant, defaults[i][1]);
    }
}

static void known_gpus_read_their_input_once(void **state)
{
    static const char *const gpus[] = {"nvidia", "amd", "gpu-sub-groups"};
    uint64_t random = setting("TEST_SEED", 0);
    for (unsigned round = 0; round < 600; round++) {
        const pscan_layout layout = (pscan_layout)(round % LAYOUT_COUNT);
        const pscan_problem problem =
            random_problem(layout, layout == PSCAN_FLAT && round % 4 == 0, &random);
        const gen_request request = {&problem, shape_for_seed(layout, round / LAYOUT_COUNT),
                                     (unsigned)random_below(&random, SIZE_CLASS_COUNT),
                                     target_named(gpus[random_below(&random, COUNT_OF(gpus))]),
                                     .only = NULL};
        char variant[VARIANT_BYTES];
        assert_ok(generator_complete(gen, &request, "", variant));
        if (!strstr(variant, "=packed_lines,"))
            assert_contains(variant, "=single_pass,");
    }
}

static recipe default_recipe(generator *own, const char *name, const char *target, shape which,
                             unsigned size_class)
{
    pscan_problem problem;
    char variant[VARIANT_BYTES];
    recipe r;
    gen_request request = request_for(&problem, name, target, which);
    request.size_class = size_class;
    assert_ok(generator_complete(own, &request, "", variant));
    assert_ok(generator_emit(own, &request, variant, &r));
    return r;
}

static uint64_t hash_in_a_fresh_state(const char *name)
{
    generator *own;
    assert_ok(generator_open(&own));
    recipe r = default_recipe(own, name, "nvidia", SHAPE_FLAT, 7);
    uint64_t hash = r.source_hash;
    recipe_free(&r);
    generator_close(own);
    return hash;
}

static void source_repeats_and_ignores_idle_signs(void **state)
{
    uint64_t first = hash_in_a_fresh_state("exclusive:sum:i32:keys");
    for (int i = 0; i < 5; i++)
        assert_true(hash_in_a_fresh_state("exclusive:sum:u32:keys") == first);
    assert_true(hash_in_a_fresh_state("reduce:max:i32") != hash_in_a_fresh_state("reduce:max:u32"));
    assert_true(hash_in_a_fresh_state("reduce:sum:i32:i64") !=
                hash_in_a_fresh_state("reduce:sum:u32:i64"));
}

static void one_launch_needs_little_scratch(void **state)
{
    static const struct {
        const char *name;
        size_t bytes;
    } problems[] = {
        {"inclusive:sum:u8", 1}, {"exclusive:sum:f32", 4}, {"inclusive:sum:i64:flags", 8}};
    for (size_t i = 0; i < 2 * COUNT_OF(problems); i++) {
        for (unsigned k = 0; k < SIZE_CLASS_COUNT; k++) {
            recipe r =
                default_recipe(gen, problems[i / 2].name, i % 2 ? "cpu" : "nvidia", SHAPE_FLAT, k);
            uint64_t bytes = UINT64_C(32768) << 2 * k;
            dimensions size = {1, bytes / problems[i / 2].bytes, 1, 0};
            assert_int_equal(r.step_count, 1);
            assert_in_range(formula_value(&r.status_bytes, size) +
                                formula_value(&r.work_bytes, size),
                            0, MAX(bytes / 100, 65536));
            recipe_free(&r);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_have_one_spelling),
        cmocka_unit_test(bad_names_say_what_is_wrong),
        cmocka_unit_test(a_source_keeps_its_name_however_it_is_saved),
        cmocka_unit_test(variants_emit),
        cmocka_unit_test(every_layout_emits_for_every_target),
        cmocka_unit_test(rules_explain_a_rejection),
        cmocka_unit_test(only_the_fixed_order_is_offered_for_floats),
        cmocka_unit_test(each_device_has_its_default),
        cmocka_unit_test(known_gpus_read_their_input_once),
        cmocka_unit_test(source_repeats_and_ignores_idle_signs),
        cmocka_unit_test(one_launch_needs_little_scratch),
    };
    return cmocka_run_group_tests(tests, open_generator, close_generator);
}
