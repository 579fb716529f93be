/* Host arrays on the device: in the caller's memory, through couriers, and in pieces. */
#include "tests/support/support.h"

#include <sys/mman.h>
#include <sys/resource.h>

/* Imitates a device with memory of its own, or with small buffers. Returns what it really is. */
static device_info imitate(bool separate_memory, uint64_t buffer_bytes)
{
    device_info real = ps->info;
    ps->info.shares_host_memory &= !separate_memory;
    if (buffer_bytes) {
        ps->info.max_buffer_bytes = buffer_bytes;
        ps->info.memory_bytes = 16 * buffer_bytes; /* so the usual piece is a quarter of that */
    }
    return real;
}

/* With and without shared memory, whole and in pieces. */
static void check_every_way(pscan_plan *plan, pscan_plan *oracle, workload_options options,
                            const pscan_extra *extra)
{
    workload w;
    char name[PROBLEM_NAME_BYTES];
    problem_name(&plan->problem, name);
    assert_ok(workload_create(&w, ps, queue, &plan->problem, options));
    w.args.extra = extra, w.args.extra_count = extra != NULL;
    assert_ok(workload_expect(&w, oracle));
    const uint64_t bytes = w.arrays[ARRAY_OUTPUT].bytes + w.arrays[ARRAY_INPUT].bytes;
    const uint64_t small =
        1024 + (element_count(options.size) + bytes / 16) / (1 + options.seed % 8);
    for (unsigned way = 0; way < 4; way++) {
        bool wrong = false;
        const device_info real = imitate(way & 1, way & 2 ? small : 0);
        pscan_status status = workload_verify_on_host(&w, plan, &wrong);
        ps->info = real;
        if (status || wrong)
            fail_msg("%s, way %u, seed %d, init %d, lengths %d: %s", name, way, (int)options.seed,
                     options.init, options.lengths, pscan_error_message());
    }
    workload_free(&w);
}

static void check_calls(pscan_plan *plan, pscan_plan *oracle, shape which, bool is_strided,
                        const pscan_extra *extra)
{
    static const uint64_t sizes[] = {0, 5, 700, 3000, 3000, 4000};
    const pscan_problem *p = &plan->problem;
    const unsigned first = setting("TEST_SEED", 0);
    for (unsigned seed = first; seed < first + 6 * setting("TEST_CASES", 6);
         seed += setting("TEST_STRIDE", 1)) {
        uint64_t random = seed, elements = within_limit(sizes[seed % COUNT_OF(sizes)]);
        workload_options options =
            random_options(random_dimensions(p, which, elements, &random), &random);
        options.special_values = problem_scales(p) && seed % 2;
        if (is_strided)
            add_strides(p, &options, p->layout + 2 * p->kind, &random);
        check_every_way(plan, oracle, options, extra);
    }
}

static void pieces_give_the_bits_of_one_call(void **state)
{
    static const struct {
        const char *name;
        shape shape;
        bool is_strided;
    } cases[] = {
        {"inclusive:sum:f32", SHAPE_FLAT, false},
        {"exclusive:recurrence:f32:reverse", SHAPE_FLAT, true},
        {"reduce:sum:f32:axis", SHAPE_NARROW, true},
        {"reduce:sum:i16:i32:keys=f32:reverse", SHAPE_FLAT, false},
        {"exclusive:sum:f32:offsets", SHAPE_FLAT, false},
        {"select:u16:reverse", SHAPE_FLAT, false},
        {"inclusive:product:f32", SHAPE_FLAT, false},
        {"exclusive:sum:u8:u32", SHAPE_FLAT, true},
        {"reduce:recurrence:f32", SHAPE_FLAT, false},
        {"inclusive:recurrence:f32:reassociate", SHAPE_FLAT, false},
        {"inclusive:sum:f32:axis:reverse", SHAPE_SHORT, true},
        {"exclusive:max:i32:flags:reverse", SHAPE_NARROW, false},
        {"reduce:sum:u32:offsets=i64", SHAPE_WIDE, true},
        {"reduce:min:u32:flags", SHAPE_NARROW, true},
    };
    for (size_t i = 0; i < COUNT_OF(cases) && i / 6 < setting("TEST_VARIANTS", UINT_MAX); i++) {
        pscan_plan *plan = plan_named(cases[i].name, NULL);
        check_calls(plan, NULL, cases[i].shape, cases[i].is_strided, NULL);
        pscan_plan_destroy(plan);
    }
}

/* The hooks add indices, so that any mistake in those shows. */
static void hooks_see_indices_in_the_whole_call(void **state)
{
    static const char source[] =
        "uint pscan_load(uint x, ulong i, pscan_env e) { return x + e.weight * i; }\n"
        "uint pscan_store(uint y, ulong i, pscan_env e) { return y ^ i; }\n";
    static const struct {
        pscan_kind kind;
        pscan_layout layout;
        shape shape;
    } cases[] = {{PSCAN_EXCLUSIVE, PSCAN_AXIS, SHAPE_NARROW},
                 {PSCAN_REDUCE, PSCAN_BY_KEYS, SHAPE_NARROW},
                 {PSCAN_REDUCE, PSCAN_BY_OFFSETS, SHAPE_FLAT},
                 {PSCAN_SELECT, PSCAN_FLAT, SHAPE_FLAT}};
    const uint32_t weight = 3;
    for (size_t i = 0; i < COUNT_OF(cases) && i < setting("TEST_VARIANTS", UINT_MAX); i++) {
        pscan_plan *plan = NULL;
        pscan_problem problem = {.kind = cases[i].kind,
                                 .input = PSCAN_U32,
                                 .layout = cases[i].layout,
                                 .reverse = i % 2 == 0,
                                 .source = source,
                                 .hooks = PSCAN_HOOK_LOAD | PSCAN_HOOK_STORE,
                                 .parameters = "uint weight;"};
        assert_ok(plan_create_pinned(ps, &problem, SERIAL_VARIANT, &plan));
        check_calls(plan, plan, cases[i].shape, i < 2, &(pscan_extra){sizeof weight, &weight});
        pscan_plan_destroy(plan);
    }
}

/* All pieces but the last go without the store hook, though its text stays in the source. */
static void a_custom_reduction_in_pieces_keeps_the_parameters_of_its_store_hook(void **state)
{
    enum { COUNT = 600 };
    uint32_t x[COUNT], got = 0;
    const uint32_t weight = 3;
    pscan_plan *plan = NULL;
    pscan_problem problem = {
        .kind = PSCAN_REDUCE,
        .op = PSCAN_CUSTOM_OP,
        .input = PSCAN_U32,
        .source = "uint pscan_identity(void) { return 0; }\n"
                  "uint pscan_combine(uint a, uint b) { return a + b; }\n"
                  "uint pscan_store(uint y, ulong i, pscan_env e) { return y * e.weight; }\n",
        .hooks = PSCAN_HOOK_STORE,
        .parameters = "uint weight;"};
    for (uint32_t i = 0; i < COUNT; i++)
        x[i] = i;
    assert_ok(plan_create_pinned(ps, &problem, SERIAL_VARIANT, &plan));
    const pscan_host_args args = {.count = COUNT,
                                  .input = x,
                                  .output = &got,
                                  .extra = &(pscan_extra){sizeof weight, &weight},
                                  .extra_count = 1};
    const device_info real = imitate(false, 1024);
    pscan_status status = pscan_run_args(plan, &args);
    ps->info = real;
    assert_ok(status);
    assert_int_equal(got, weight * COUNT * (COUNT - 1) / 2);
    pscan_plan_destroy(plan);
}

static void any_alignment_will_do(void **state)
{
    workload w;
    pscan_plan *plan = plan_if_possible("inclusive:sum:f32", "streaming_stores=1", SHAPE_FLAT);
    plan = plan ? plan : plan_named("inclusive:sum:f32", NULL);
    const size_t count = within_limit(70001), bytes = count * sizeof(float);
    assert_ok(workload_create(&w, ps, queue, &plan->problem,
                              (workload_options){.size = {1, count, 1, 0}}));
    assert_ok(workload_expect(&w, NULL));
    const void *input = workload_initial(&w, ARRAY_INPUT);
    char *block = test_malloc(bytes + 70);
    for (size_t skipped = 0; skipped < 70; skipped += skipped < 4 ? 1 : 4) {
        char *got = memcpy(block + skipped, input, bytes);
        assert_ok(pscan_run(plan, skipped % 8 ? input : got, got, count, NULL, NULL));
        assert_memory_equal(got, workload_expected(&w, ARRAY_OUTPUT), bytes);
    }
    test_free(block);
    workload_free(&w);
    pscan_plan_destroy(plan);
}

static void a_load_hook_needs_no_input(void **state)
{
    static uint32_t got[5000];
    pscan_plan *plan = NULL;
    device_info real = ps->info;
    pscan_problem problem = {.op = PSCAN_MIN,
                             .input = PSCAN_U32,
                             .reverse = true,
                             .source =
                                 "uint pscan_load(uint x, ulong i, pscan_env e) { return i; }",
                             .hooks = PSCAN_HOOK_LOAD};
    assert_ok(pscan_plan_create(ps, &problem, &plan));
    ps->info.max_buffer_bytes = 4096;
    assert_ok(pscan_run(plan, NULL, got, COUNT_OF(got), NULL, NULL));
    ps->info = real;
    for (size_t i = 0; i < COUNT_OF(got); i++)
        assert_int_equal(got[i], i);
    pscan_plan_destroy(plan);
}

static long peak_kib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

/* main lowers PoCL's memory to 1 GiB, and so its largest buffer to 256 MiB. */
static void a_mapping_larger_than_the_device_needs_no_more_memory(void **state)
{
    const size_t count = (UINT64_C(5) << 28) / sizeof(uint32_t) + 3,
                 bytes = count * sizeof(uint32_t);
    uint32_t sum = 0;
    if (ps->info.max_buffer_bytes >= bytes || setting("TEST_LIMIT", 0))
        skip_test("it needs a small largest buffer, and no TEST_LIMIT");
    /* Untouched pages all read as one page of zeros, so that any copy would show. */
    uint32_t *x = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_true(x != MAP_FAILED);
    x[0] = 1, x[count / 2] = 20, x[count - 1] = 300;
    assert_int_equal(mprotect(x, bytes, PROT_READ), 0);
    pscan_plan *plan = plan_named("reduce:sum:u32", NULL);
    assert_ok(pscan_prepare(plan, queue, &(pscan_args){.count = count}));
    long before = peak_kib();
    assert_ok(pscan_run(plan, x, &sum, count, NULL, NULL));
    assert_int_equal(sum, 321);
    assert_in_range(peak_kib() - before, 0, 100 * 1024);
    munmap(x, bytes);
    pscan_plan_destroy(plan);
}

static void wrong_calls_are_refused(void **state)
{
    int32_t x[4] = {1, 2, 3, 4};
    pscan_plan *plan = plan_named("inclusive:sum:i32", NULL),
               *axis = plan_named("inclusive:sum:i32:axis", NULL);
    assert_refused(pscan_run(plan, NULL, x, 1, NULL, NULL), PSCAN_ERROR_ARGUMENT, "input");
    assert_refused(pscan_run(plan, x, NULL, 1, NULL, NULL), PSCAN_ERROR_ARGUMENT, "output");
    assert_refused(pscan_run(plan, x, x + 1, 3, NULL, NULL), PSCAN_ERROR_ARGUMENT, "overlaps");
    assert_refused(pscan_run(plan, x, x, SIZE_MAX, NULL, NULL), PSCAN_ERROR_ARGUMENT, "count");
    assert_refused(pscan_run(axis, x, x, 4, NULL, NULL), PSCAN_ERROR_ARGUMENT,
                   "use pscan_run_args");
    assert_ok(pscan_run(plan, NULL, NULL, 0, NULL, NULL));
    assert_int_equal(x[3], 4);
    pscan_plan_destroy(plan);
    pscan_plan_destroy(axis);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mapping_larger_than_the_device_needs_no_more_memory),
        cmocka_unit_test(pieces_give_the_bits_of_one_call),
        cmocka_unit_test(hooks_see_indices_in_the_whole_call),
        cmocka_unit_test(a_custom_reduction_in_pieces_keeps_the_parameters_of_its_store_hook),
        cmocka_unit_test(any_alignment_will_do),
        cmocka_unit_test(a_load_hook_needs_no_input),
        cmocka_unit_test(wrong_calls_are_refused),
    };
    setenv("POCL_MEMORY_LIMIT", "1", true);
    return RUN_ON_DEVICE(tests);
}
