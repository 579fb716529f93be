/* The kernels that GPUs get by default, on whatever device this is. */
#include "gen/targets.h"
#include "tests/support/support.h"

static device_limits real;

/* PoCL 7 needs the workarounds that only a CPU's kernels have. */
static int become_gpu(void **state)
{
    device_limits *limits = &ps->info.limits;
    real = *limits;
    if (limits->is_cpu && !(limits->sub_groups && limits->sub_groups_in_step))
        limits->is_cpu = false, limits->is_gpu = limits->seldom_stalls = true;
    return 0;
}

static int stop_pretending(void **state)
{
    ps->info.limits = real;
    return 0;
}

/* As near as this device comes to that target's default for large arrays. */
static pscan_plan *plan_as_on(const char *target, const pscan_problem *problem, shape which)
{
    char there[VARIANT_BYTES], here[VARIANT_BYTES];
    pscan_plan *plan;
    gen_request request = {problem, which, FIRST_LARGE_CLASS, target_named(target), .only = NULL};
    assert_ok(generator_complete(ps->generator, &request, "", there));
    request.limits = &ps->info.limits;
    assert_ok(generator_adapt(ps->generator, &request, there, here));
    assert_ok(plan_create_pinned(ps, problem, here, &plan));
    return plan;
}

static void check_default(pscan_layout layout, bool selects, shape which, uint64_t *random)
{
    static const char *const gpus[] = {"nvidia", "nvidia", "amd", "gpu-sub-groups"};
    const pscan_problem problem = random_problem(layout, selects, random);
    const uint64_t form = random_below(random, 3) ? 0 : next_random(random);
    pscan_plan *plan = plan_as_on(gpus[random_below(random, COUNT_OF(gpus))], &problem, which);
    for (unsigned call = 0; call < 24; call += setting("TEST_STRIDE", 1)) {
        const uint64_t elements = within_limit(call % 4 ? 40000 : 600000);
        workload_options options =
            random_options(random_dimensions(&problem, which, elements, random), random);
        if (form && options.size.count > 1)
            add_strides(&problem, &options, form, random);
        check_impatient_call(plan, options, call % 3 == 0);
    }
    pscan_plan_destroy(plan);
}

static void each_layout_and_shape_is_right(void **state)
{
    /* Flags stand for any kind of segments. */
    static const struct {
        pscan_layout layout;
        shape which;
        bool selects;
    } cases[] = {{PSCAN_AXIS, SHAPE_WIDE, false},     {PSCAN_BY_FLAGS, SHAPE_NARROW, false},
                 {PSCAN_FLAT, SHAPE_FLAT, false},     {PSCAN_BY_FLAGS, SHAPE_FLAT, false},
                 {PSCAN_AXIS, SHAPE_SHORT, false},    {PSCAN_FLAT, SHAPE_FLAT, true},
                 {PSCAN_AXIS, SHAPE_NARROW, false},   {PSCAN_AXIS, SHAPE_LONG, false},
                 {PSCAN_BY_FLAGS, SHAPE_WIDE, false}, {PSCAN_AXIS, SHAPE_TINY, false}};
    uint64_t random = setting("TEST_SEED", 0);
    if (!ps->info.limits.atomics64)
        skip_test("this device has no 64-bit atomics");
    for (unsigned i = 0; i < setting("TEST_CASES", COUNT_OF(cases)); i++) {
        const size_t n = (i + setting("TEST_SEED", 0)) % COUNT_OF(cases);
        const pscan_layout segmented = (pscan_layout[]){PSCAN_BY_FLAGS, PSCAN_BY_OFFSETS,
                                                        PSCAN_BY_KEYS}[random_below(&random, 3)];
        check_default(cases[n].layout == PSCAN_BY_FLAGS ? segmented : cases[n].layout,
                      cases[n].selects, cases[n].which, &random);
    }
}

/* Input and output each start at every byte of a vector, and end at one. */
static void bytes_start_anywhere(void **state)
{
    enum { VECTOR = 16, COUNT = 5 * VECTOR + 3, ROOM = COUNT + 2 * VECTOR };
    for (int reverse = 0; reverse < 2; reverse++) {
        pscan_plan *plan = plan_named(reverse ? "inclusive:sum:u8:reverse" : "inclusive:sum:u8",
                                      "algorithm=single_pass,block_size=32,items_per_thread=16");
        for (size_t i = 0; i < VECTOR * VECTOR; i += setting("TEST_STRIDE", 1) | 1) {
            const size_t from = i / VECTOR, to = i % VECTOR, count = COUNT + i % (VECTOR + 1);
            uint8_t input[ROOM + VECTOR], got[ROOM + VECTOR] = {0}, expected[ROOM + VECTOR] = {0};
            for (size_t k = 0; k < sizeof input; k++)
                input[k] = (uint8_t)(k * k + i);
            for (size_t k = 0, sum = 0; k < count; k++) {
                const size_t at = reverse ? count - 1 - k : k;
                expected[to + at] = (uint8_t)(sum += input[from + at]);
            }
            pscan_args args = {.count = count,
                               .input = {buffer_with(input, from + count), from},
                               .output = {buffer_with(got, sizeof got), to}};
            assert_ok(pscan_enqueue(plan, queue, &args, 0, NULL, NULL));
            read_buffer(args.output.buffer, got, sizeof got);
            assert_memory_equal(got, expected, sizeof got);
            release_buffer(&args.input.buffer);
            release_buffer(&args.output.buffer);
        }
        pscan_plan_destroy(plan);
    }
}

/* Such elements go to the shelf one by one, between stretches of padding that are far apart. */
static void bytes_with_gaps_fill_long_leaves(void **state)
{
    pscan_plan *plan = plan_named("exclusive:sum:u8", "algorithm=single_pass,block_size=32,"
                                                      "items_per_thread=64,leaf=64,padding=1");
    check_call(plan, NULL,
               (workload_options){
                   {1, 2100, 1, 0}, .is_strided = true, .strides = {{0, 3, 0}, {0, -2, 0}, {0}}});
    pscan_plan_destroy(plan);
}

static void check_exchange(const char *exchange)
{
    enum { COUNT = 5000 };
    static uint32_t x[COUNT];
    const pscan_problem problem = {.op = PSCAN_CUSTOM_OP,
                                   .input = PSCAN_U32,
                                   .source =
                                       "uint pscan_identity(void) { return 0; }\n"
                                       "uint pscan_combine(uint a, uint b) { return a + b; }"};
    char wish[VARIANT_BYTES];
    pscan_plan *plan;
    snprintf(wish, sizeof wish,
             "algorithm=single_pass,block_size=64,items_per_thread=1,exchange=%s", exchange);
    assert_ok(plan_create_pinned(ps, &problem, wish, &plan));
    for (uint32_t i = 0; i < COUNT; i++)
        x[i] = 2 * i + 1;
    enqueue_on(plan, (pscan_args){.count = COUNT}, x, x);
    for (uint32_t i = 0; i < COUNT; i++)
        assert_int_equal(x[i], (i + 1) * (i + 1));
    pscan_plan_destroy(plan);
}

static void each_exchange_works_beside_a_users_source(void **state)
{
    const device_limits *limits = &ps->info.limits;
    check_exchange(limits->ptx ? "ptx" : limits->amdgcn ? "permute" : "local");
    if (limits->sub_groups)
        check_exchange("sub_group");
    /* Elsewhere, the driver picks a width that may be too small. */
    if (limits->shuffles && limits->sub_groups_in_step)
        check_exchange("shuffle");
}

/* A counter that is set far ahead would leave every tile undone, if anyone drew from it. */
static void tiles_that_each_have_a_core_draw_no_ticket(void **state)
{
    const uint32_t ahead = 1000;
    uint32_t counter;
    ps->info.limits.compute_units = 2;
    pscan_plan *plan =
        plan_named("inclusive:sum:u32", "algorithm=single_pass,block_size=32,items_per_thread=4");
    const workload_options two_tiles = {.size = {1, 256, 1, 0}};
    check_call(plan, NULL, two_tiles);
    cl_mem status = plan->pool.blocks->buffers[SCRATCH_STATUS];
    assert_ok(OPENCL(clEnqueueWriteBuffer, queue, status, CL_TRUE, 0, sizeof ahead, &ahead, 0, NULL,
                     NULL));
    check_call(plan, NULL, two_tiles);
    read_buffer(status, &counter, sizeof counter);
    assert_int_equal(counter, ahead);
    pscan_plan_destroy(plan);
}

#define AS_GPU(test) cmocka_unit_test_setup_teardown(test, become_gpu, stop_pretending)

int main(void)
{
    const struct CMUnitTest tests[] = {
        AS_GPU(each_layout_and_shape_is_right),
        AS_GPU(bytes_start_anywhere),
        AS_GPU(bytes_with_gaps_fill_long_leaves),
        AS_GPU(each_exchange_works_beside_a_users_source),
        AS_GPU(tiles_that_each_have_a_core_draw_no_ticket),
    };
    return RUN_ON_DEVICE(tests);
}
