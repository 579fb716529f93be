/* pscan_run: in the caller's memory, through couriers, and in pieces. */
#include "tests/support/support.h"

#include <sys/mman.h>
#include <sys/resource.h>

typedef struct {
    bool separate_memory, in_place, seeded;
    uint64_t piece_bytes; /* 0 for the device's own limit */
    size_t misalignment;
} conditions;

static void check_run(pscan_plan *plan, uint64_t count, conditions c)
{
    workload w;
    device_info real = ps->info;
    _Alignas(8) unsigned char total[8];
    workload_options options = {{1, count, 1, 0},
                                count,
                                .init = c.seeded ? INIT_HOST : INIT_NONE,
                                .total = true,
                                .in_place = c.in_place,
                                .special_values = problem_scales(&plan->problem) && count % 4};
    assert_ok(workload_create(&w, ps, queue, &plan->problem, options));
    assert_ok(workload_expect(&w, NULL));
    const workload_array *output = &w.arrays[ARRAY_OUTPUT];
    unsigned char *block = test_malloc(output->bytes + c.misalignment),
                  *got = block + c.misalignment;
    memcpy(got, output->initial, output->bytes);

    ps->info.shares_host_memory &= !c.separate_memory;
    if (c.piece_bytes) {
        ps->info.max_buffer_bytes = c.piece_bytes;
        ps->info.memory_bytes = 64 * c.piece_bytes;
    }
    pscan_status status =
        pscan_run(plan, w.options.in_place ? got : workload_initial(&w, ARRAY_INPUT), got, count,
                  w.args.init, total);
    ps->info = real;
    assert_ok(status);
    assert_memory_equal(got, output->expected, output->bytes);
    assert_memory_equal(total, workload_expected(&w, ARRAY_TOTAL),
                        w.arrays[ARRAY_TOTAL].element_bytes);
    test_free(block);
    workload_free(&w);
}

static void pieces_give_the_bits_of_one_call(void **state)
{
    static const char *const names[] = {"inclusive:sum:f32", "exclusive:sum:f32:reverse",
                                        "reduce:sum:f32", "exclusive:sum:u8:u32",
                                        "inclusive:product:f32"};
    static const uint64_t counts[] = {0, 1, 1024, 1025, 4096, 7169, 21000};
    for (size_t n = 0; n < COUNT_OF(names); n++) {
        pscan_plan *plan = plan_named(names[n], NULL);
        for (size_t i = 0; i < COUNT_OF(counts); i++)
            for (unsigned bits = 0; bits < 16; bits++)
                check_run(plan, counts[i],
                          (conditions){bits & 1, bits & 2, bits & 4, bits & 8 ? 5000 : 0, 0});
        pscan_plan_destroy(plan);
    }
}

static void any_alignment_will_do(void **state)
{
    pscan_plan *plan = plan_if_possible("inclusive:sum:f32", "streaming_stores=1", SHAPE_FLAT);
    plan = plan ? plan : plan_named("inclusive:sum:f32", NULL);
    for (size_t bytes = 0; bytes < 70; bytes += bytes < 4 ? 1 : 4)
        check_run(plan, 70001, (conditions){.in_place = bytes % 8 == 0, .misalignment = bytes});
    pscan_plan_destroy(plan);
}

static void hooks_see_indices_in_the_whole_array(void **state)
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
    assert_refused(pscan_run(axis, x, x, 4, NULL, NULL), PSCAN_ERROR_ARGUMENT, "use pscan_enqueue");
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
        cmocka_unit_test(any_alignment_will_do),
        cmocka_unit_test(hooks_see_indices_in_the_whole_array),
        cmocka_unit_test(wrong_calls_are_refused),
    };
    setenv("POCL_MEMORY_LIMIT", "1", true);
    return RUN_ON_DEVICE(tests);
}
