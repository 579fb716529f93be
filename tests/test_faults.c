/* Fails each allocation and each OpenCL call in turn, and counts what a call makes. */
#include "tests/support/faults.h"
#include "tests/support/support.h"

#include "db/store.h"

enum { LENGTH = 3001 };

typedef struct {
    pscan_context *ps;
    pscan_plan *plan;
    cl_mem array, sum;
    uint32_t host[LENGTH];
} story;

static char database[PATH_MAX];

static pscan_status open_context(story *s)
{
    return pscan_open(ps->context, ps->device, database, &s->ps);
}

static pscan_status create_plan(story *s)
{
    return pscan_plan_create(s->ps, &(pscan_problem){.input = PSCAN_U32}, &s->plan);
}

static pscan_status prepare(story *s)
{
    return pscan_prepare(s->plan, queue, &(pscan_args){.count = 100});
}

static pscan_status enqueue(story *s)
{
    pscan_args args = {.count = LENGTH,
                       .input = {s->array, 0},
                       .output = {s->array, LENGTH},
                       .device_init = {s->sum, 0},
                       .total = {s->sum, 0}};
    return pscan_enqueue(s->plan, queue, &args, 0, NULL, NULL);
}

static pscan_status run_in_pieces(story *s, bool shared_memory)
{
    static uint32_t got[LENGTH];
    uint32_t init = 5, total = 0;
    s->ps->info.shares_host_memory = shared_memory;
    s->ps->info.memory_bytes = shared_memory ? 4 * 8192 : 64 * 8192;
    TRY(pscan_run(s->plan, s->host, got, LENGTH, &init, &total));
    assert_int_equal(total, 5 + LENGTH);
    assert_int_equal(got[LENGTH - 2], 4 + LENGTH);
    return PSCAN_OK;
}

static pscan_status run_directly(story *s)
{
    return run_in_pieces(s, true);
}

static pscan_status run_by_lanes(story *s)
{
    return run_in_pieces(s, false);
}

/* Returns whether the fault came up. A step that fails must work when it is tried again. */
static bool tell_story(fault_kind kind, long at, unsigned *errors)
{
    static pscan_status (*const steps[])(story *) = {open_context, create_plan,  prepare,
                                                     enqueue,      run_directly, run_by_lanes};
    static story s;
    uint32_t sum = 0;
    long blocks = faults.blocks, handles = faults.handles;
    s = (story){.array = buffer_with(NULL, 2 * sizeof s.host),
                .sum = buffer_with(&sum, sizeof sum)};
    for (int i = 0; i < LENGTH; i++)
        s.host[i] = 1;
    clEnqueueWriteBuffer(queue, s.array, CL_TRUE, 0, sizeof s.host, s.host, 0, NULL, NULL);

    faults.calls[kind] = 0;
    faults.fails_at[kind] = at;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        set_error_message("%s", "");
        if (steps[i](&s) == PSCAN_OK)
            continue;
        assert_true(*pscan_error_message() && faults.calls[kind] >= at);
        ++*errors;
        faults.fails_at[kind] = 0;
        assert_ok(steps[i](&s));
    }
    bool came_up = faults.calls[kind] >= at;
    faults.fails_at[kind] = 0;

    read_buffer(s.sum, &sum, sizeof sum);
    assert_true(sum == LENGTH || (kind == FAULT_OPENCL && sum == 2 * LENGTH));
    pscan_plan_destroy(s.plan);
    pscan_close(s.ps);
    release_buffer(&s.array);
    release_buffer(&s.sum);
    assert_int_equal(faults.blocks, blocks);
    assert_int_equal(faults.handles, handles);
    return came_up;
}

static void fail_in_turn(fault_kind kind, long stride, unsigned fewest_errors)
{
    db_file db;
    char variant[VARIANT_BYTES];
    pscan_problem problem;
    assert_ok(problem_parse("inclusive:sum:u32", NULL, NULL, &problem));
    gen_request request = {&problem, SHAPE_FLAT, 0, &ps->info.limits, NULL};
    assert_ok(generator_complete(ps->generator, &request,
                                 ps->info.limits.is_cpu ? "parallel=1" : "", variant));
    db_winner tuned = {{"inclusive:sum:u32", "flat", 4096}, variant, .time = 1};
    snprintf(database, sizeof database, "%s", scratch_path("faults.db"));
    assert_true(db_open_to_write(&db, database) && db_put_device(&db, &ps->info.identity, 1) &&
                db_put_winner(&db, &ps->info.identity, &tuned, ""));
    db_close(&db);

    unsigned errors = 0;
    stride *= setting("TEST_STRIDE", 1);
    for (long at = 1; tell_story(kind, at, &errors); at += stride)
        continue;
    print_message("# %u faults gave an error\n", errors);
    assert_true(errors >= fewest_errors / setting("TEST_STRIDE", 1));
}

static void each_allocation_may_fail(void **state)
{
    fail_in_turn(FAULT_ALLOCATION, 1, 10);
}

/* Lua makes tens of thousands, so these are sampled. */
static void luas_allocations_may_fail(void **state)
{
    fail_in_turn(FAULT_REALLOCATION, 251, 30);
}

static void each_opencl_call_may_fail(void **state)
{
    fail_in_turn(FAULT_OPENCL, 1, 100);
}

static void after_prepare_nothing_is_built_or_allocated(void **state)
{
    static const dimensions sizes[] = {
        {40, 2500, 3, 0}, {40, 7, 1, 0}, {1, 2500, 2, 0}, {3, 300, 1, 0}, {2, 2049, 1, 0}};
    pscan_plan *plans[] = {plan_named("inclusive:sum:u32", NULL),
                           plan_named("inclusive:sum:u32:axis", NULL)};
    cl_command_queue queues[] = {queue, clCreateCommandQueue(ps->context, ps->device,
                                                             CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                                                             &(cl_int){0})};
    cl_mem buffer = buffer_with(NULL, 4 << 20), sums = buffer_with(NULL, 1024);
    pscan_args args = {
        .input = {buffer, 0}, .output = {buffer, 0}, .device_init = {sums, 0}, .total = {sums, 0}};
    for (int q = 0; q < 2; q++) {
        assert_ok(pscan_prepare(plans[0], queues[q], &(pscan_args){.count = 1 << 20}));
        assert_ok(pscan_prepare(plans[1], queues[q],
                                &(pscan_args){.outer = 40, .count = 2500, .inner = 3}));
    }
    long builds = faults.builds, buffers = faults.buffers_made;
    for (int q = 0; q < 2; q++) {
        args.outer = args.inner = 0;
        for (args.count = 1 << 20; args.count; args.count /= 3)
            assert_ok(pscan_enqueue(plans[0], queues[q], &args, 0, NULL, NULL));
        clFinish(queues[q]);
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            args.outer = sizes[i].outer, args.count = sizes[i].count, args.inner = sizes[i].inner;
            assert_ok(pscan_enqueue(plans[1], queues[q], &args, 0, NULL, NULL));
        }
        clFinish(queues[q]);
    }
    assert_int_equal(faults.builds, builds);
    assert_int_equal(faults.buffers_made, buffers);
    release_buffer(&buffer);
    release_buffer(&sums);
    release_queue(&queues[1]);
    pscan_plan_destroy(plans[0]);
    pscan_plan_destroy(plans[1]);
}

static void a_repeated_small_call_is_one_launch_and_no_lua(void **state)
{
    if (!ps->info.limits.is_cpu && !ps->info.limits.ptx)
        skip();
    pscan_plan *plan = plan_named("exclusive:sum:f32", NULL);
    cl_mem buffer = buffer_with(NULL, 4 << 16);
    pscan_args args = {.count = 1 << 16, .input = {buffer, 0}, .output = {buffer, 0}};
    assert_ok(pscan_enqueue(plan, queue, &args, 0, NULL, NULL));
    faults.launches = faults.calls[FAULT_ALLOCATION] = faults.calls[FAULT_REALLOCATION] = 0;
    assert_ok(pscan_enqueue(plan, queue, &args, 0, NULL, NULL));
    assert_int_equal(faults.launches, 1);
    assert_int_equal(faults.calls[FAULT_ALLOCATION] + faults.calls[FAULT_REALLOCATION], 0);
    clFinish(queue);
    release_buffer(&buffer);
    pscan_plan_destroy(plan);
}

static void a_kernel_with_a_smaller_group_limit_is_replaced(void **state)
{
    char text[1024];
    pscan_plan *plan =
        plan_if_possible("inclusive:sum:u32", "skeleton=tile,block_size=64", SHAPE_FLAT);
    if (!plan || ps->info.limits.ptx)
        skip();
    pscan_plan_destroy(plan);
    plan = plan_named("inclusive:sum:u32", "skeleton=tile");
    faults.kernel_group_limit = 48;
    pscan_explain(plan, &(pscan_args){.count = 1000}, text, sizeof text);
    faults.kernel_group_limit = 0;
    assert_contains(text, "block_size=32,");
    check_call(plan, NULL, (workload_options){.size = {1, 1000, 1, 0}});
    pscan_plan_destroy(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(luas_allocations_may_fail),
        cmocka_unit_test(each_opencl_call_may_fail),
        cmocka_unit_test(after_prepare_nothing_is_built_or_allocated),
        cmocka_unit_test(a_repeated_small_call_is_one_launch_and_no_lua),
        cmocka_unit_test(a_kernel_with_a_smaller_group_limit_is_replaced),
    };
    return RUN_ON_DEVICE(tests);
}
