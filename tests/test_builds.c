/* What is compiled and launched, and when. */
#include "db/store.h"
#include "runtime/takeover.h"
#include "tests/support/faults.h"
#include "tests/support/support.h"

#include <unistd.h>

static void after_prepare_nothing_is_built_or_allocated(void **state)
{
    static const dimensions sizes[] = {
        {40, 2500, 3, 0}, {40, 7, 1, 0}, {1, 2500, 2, 0}, {3, 300, 1, 0}, {2, 2049, 1, 0}};
    pscan_plan *plans[] = {plan_named("inclusive:sum:u32", NULL),
                           plan_named("inclusive:sum:u32:axis", NULL)};
    cl_command_queue queues[] = {queue, new_queue(false)};
    cl_mem buffer = buffer_with(NULL, 4 << 20), totals = buffer_with(NULL, 1024);
    pscan_args args = {.input = {buffer, 0},
                       .output = {buffer, 0},
                       .device_init = {totals, 0},
                       .total = {totals, 0}};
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
    release_buffer(&totals);
    release_queue(&queues[1]);
    pscan_plan_destroy(plans[0]);
    pscan_plan_destroy(plans[1]);
}

static void shapes_that_vary_share_their_kernels(void **state)
{
    pscan_plan *own = plan_named("reduce:sum:u32:axis", NULL);
    pscan_args args = {.outer = 2,
                       .input = {buffer_with(NULL, 1 << 20), 0},
                       .output = {buffer_with(NULL, 1024), 0}};
    long builds = faults.builds;
    for (args.inner = 1; args.inner <= 2 * (size_t)NARROW_INNER; args.inner++)
        for (args.count = 1; args.count <= 2 * (size_t)TINY_COUNT; args.count++)
            assert_ok(pscan_enqueue(own, queue, &args, 0, NULL, NULL));
    clFinish(queue);
    assert_in_range(faults.builds - builds, 1, 4); /* tiny, short, narrow and wide */
    release_buffer(&args.input.buffer);
    release_buffer(&args.output.buffer);
    pscan_plan_destroy(own);
}

static void preparing_columns_covers_a_single_row_of_them(void **state)
{
    enum { COLUMNS = 1 << 23 };
    pscan_plan *own = plan_named("reduce:max:u32:axis", NULL);
    pscan_args args = {.outer = 1, .count = 1, .inner = COLUMNS};
    args.input.buffer = buffer_with(NULL, COLUMNS * sizeof(uint32_t));
    args.output.buffer = buffer_with(NULL, COLUMNS * sizeof(uint32_t));
    assert_ok(pscan_prepare(own, queue, &args));
    long builds = faults.builds;
    assert_ok(pscan_enqueue(own, queue, &args, 0, NULL, NULL));
    clFinish(queue);
    assert_int_equal(faults.builds, builds);
    release_buffer(&args.input.buffer);
    release_buffer(&args.output.buffer);
    pscan_plan_destroy(own);
}

static void preparing_strides_covers_smaller_calls_with_them(void **state)
{
    const pscan_strides pitched = {{40, 1, 0}, {32, 1, 0}, {0}};
    pscan_plan *plan = plan_named("inclusive:xor:u32:axis", NULL);
    pscan_args args = {.outer = 9, .count = 32, .inner = 1, .strides = &pitched};
    assert_ok(pscan_prepare(plan, queue, &args));
    args.input.buffer = buffer_with(NULL, 2048), args.output.buffer = buffer_with(NULL, 2048);
    long builds = faults.builds;
    for (args.outer = 9; args.outer; args.outer /= 3)
        for (args.count = 32; args.count; args.count /= 2)
            assert_ok(pscan_enqueue(plan, queue, &args, 0, NULL, NULL));
    clFinish(queue);
    assert_int_equal(faults.builds, builds);
    release_buffer(&args.input.buffer);
    release_buffer(&args.output.buffer);
    pscan_plan_destroy(plan);
}

static void a_transposed_view_takes_the_packed_kernel(void **state)
{
    char text[4096];
    const pscan_strides transposed = {{1, 300, 0}, {1, 300, 0}, {0}};
    pscan_plan *plan = plan_named("reduce:sum:u32:axis", NULL);
    pscan_args args = {.outer = 300, .count = 20, .inner = 1, .strides = &transposed};
    assert_true(pscan_explain(plan, &args, text, sizeof text) > 0);
    assert_contains(text, "(wide, around");
    pscan_plan_destroy(plan);
}

/* A context with the defaults for host arrays, and perhaps a database. */
static pscan_plan *plan_in_new_context(const char *database)
{
    pscan_context *own = NULL;
    pscan_plan *plan = NULL;
    unsetenv("PSCAN_DEVICE_FROM");
    assert_ok(pscan_open(ps->context, ps->device, database, &own));
    assert_ok(pscan_plan_create(own, &(pscan_problem){.input = PSCAN_U32}, &plan));
    pscan_close(own);
    return plan;
}

static long launches_for(pscan_plan *plan, size_t count)
{
    static uint32_t x[1 << 16];
    long before = faults.launches;
    x[0] = 1;
    assert_ok(pscan_run(plan, x, x, count, NULL, NULL));
    assert_int_equal(x[count - 1], 1);
    memset(x, 0, sizeof x);
    return faults.launches - before;
}

static void a_small_host_array_needs_no_build_launch_or_allocation(void **state)
{
    char text[4096];
    long builds = faults.builds;
    pscan_plan *plan = plan_in_new_context("");
    faults.calls[FAULT_ALLOCATION] = faults.calls[FAULT_OPENCL] = 0;
    assert_int_equal(launches_for(plan, 1000), 0);
    assert_int_equal(faults.builds, builds);
    assert_int_equal(faults.calls[FAULT_ALLOCATION] + faults.calls[FAULT_OPENCL], 0);
    assert_true(pscan_explain(plan, &(pscan_args){.count = 1000}, text, sizeof text) > 0);
    assert_contains(text, "elements (an estimate)");
    pscan_plan_destroy(plan);
}

/* The host takes 1 us for 1,024 elements, and the device 8 us for any number. */
static void store_times(const char *path, bool is_current)
{
    db_file db;
    pscan_problem problem;
    assert_ok(problem_parse("inclusive:sum:u32", NULL, NULL, &problem));
    assert_true(db_open_to_write(&db, path) && db_put_device(&db, &ps->info.identity, 1));
    for (unsigned k = 0; k < 2; k++) {
        char variant[VARIANT_BYTES];
        recipe r;
        gen_request request = {&problem, SHAPE_FLAT, k, &ps->info.limits, .only = NULL};
        assert_ok(generator_complete(ps->generator, &request, "", variant));
        assert_ok(generator_emit(ps->generator, &request, variant, &r));
        db_winner w = {{"inclusive:sum:u32", "flat", 4096 << 2 * k},
                       variant,
                       r.source_hash + !is_current,
                       .time = 3,
                       .host_time = 4 << 2 * k,
                       .transfer_time = 5};
        assert_true(db_put_winner(&db, &ps->info.identity, &w, ""));
        recipe_free(&r);
    }
    db_close(&db);
}

static void the_device_takes_over_where_it_was_measured_to(void **state)
{
    char text[4096];
    store_times(scratch_path("times.db"), true);
    pscan_plan *plan = plan_in_new_context(scratch_path("times.db"));
    assert_int_equal(launches_for(plan, 8191), 0);
    long first = launches_for(plan, 8192);
    assert_true(first > 0);
    assert_int_equal(launches_for(plan, 8192), first); /* the tuner has verified this kernel */
    assert_true(pscan_explain(plan, &(pscan_args){.count = 1}, text, sizeof text) > 0);
    assert_contains(text, "host arrays go to the device from 8192 elements (measured)");
    pscan_plan_destroy(plan);

    store_times(scratch_path("times.db"), false);
    plan = plan_in_new_context(scratch_path("times.db"));
    assert_int_equal(launches_for(plan, 8192), 0);
    pscan_plan_destroy(plan);
}

static void a_new_kernel_is_tried_once(void **state)
{
    pscan_plan *plan = plan_named("inclusive:sum:u32", NULL);
    long first = launches_for(plan, 1000), second = launches_for(plan, 1000);
    assert_true(first > second);
    assert_int_equal(launches_for(plan, 1000), second);
    pscan_plan_destroy(plan);
}

static void the_takeover_is_where_the_device_wins_from_then_on(void **state)
{
    const timing noisy[] = {{100, 2, 1}, {400, 4, 10}, {1600, 16, 10}};
    assert_int_equal(takeover_between(noisy, 1), 50);
    assert_int_equal(takeover_between(noisy, 2), NO_TAKEOVER);
    assert_int_equal(takeover_between(noisy, 3), 1000);
}

static atomic_int waiters;

static void wait_for_the_other(void)
{
    static _Thread_local bool has_come;
    waiters += !has_come;
    has_come = true;
    for (int i = 0; i < 20000 && waiters < 2; i++)
        usleep(1000);
    waiters += waiters < 2 ? 100 : 0;
}

static void *scan_three(void *plan)
{
    uint32_t x[] = {1, 2, 3};
    return pscan_run(plan, x, x, 3, NULL, NULL) == PSCAN_OK && x[2] == 6 ? plan : NULL;
}

/* Each thread is held where it waits for the device, until the other has got there too. */
static void calls_on_host_arrays_run_at_the_same_time(void **state)
{
    pthread_t other;
    void *result;
    pscan_plan *plan = plan_named("inclusive:sum:u32", NULL);
    assert_non_null(scan_three(plan));
    faults.before_waiting = wait_for_the_other;
    assert_int_equal(pthread_create(&other, NULL, scan_three, plan), 0);
    bool is_right = scan_three(plan);
    pthread_join(other, &result);
    faults.before_waiting = NULL;
    assert_true(is_right && result);
    assert_int_equal(waiters, 2);
    pscan_plan_destroy(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(after_prepare_nothing_is_built_or_allocated),
        cmocka_unit_test(shapes_that_vary_share_their_kernels),
        cmocka_unit_test(preparing_columns_covers_a_single_row_of_them),
        cmocka_unit_test(preparing_strides_covers_smaller_calls_with_them),
        cmocka_unit_test(a_transposed_view_takes_the_packed_kernel),
        cmocka_unit_test(a_small_host_array_needs_no_build_launch_or_allocation),
        cmocka_unit_test(the_device_takes_over_where_it_was_measured_to),
        cmocka_unit_test(a_new_kernel_is_tried_once),
        cmocka_unit_test(the_takeover_is_where_the_device_wins_from_then_on),
        cmocka_unit_test(calls_on_host_arrays_run_at_the_same_time),
    };
    return RUN_ON_DEVICE(tests);
}
