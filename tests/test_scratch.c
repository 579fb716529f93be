/* Device memory follows the calls that can run at once, and a lack of it is an error. */
#include "tests/support/faults.h"
#include "tests/support/support.h"

#include <sys/resource.h>
#include <unistd.h>

enum { LENGTH = 70001, MANY = 200 };

static pscan_plan *plan;
static cl_mem ones, sums;
static long buffers_before;

/* This algorithm needs scratch on every device, in one buffer. */
static int set_up(void **state)
{
    static uint32_t values[LENGTH];
    for (size_t i = 0; i < LENGTH; i++)
        values[i] = 1;
    plan = plan_named("reduce:sum:u32", "algorithm=reduce_then_scan");
    ones = buffer_with(values, sizeof values);
    sums = buffer_with(values, MANY * sizeof *values);
    buffers_before = faults.buffers;
    return 0;
}

static int tear_down(void **state)
{
    pscan_plan_destroy(plan);
    release_buffer(&ones);
    release_buffer(&sums);
    return 0;
}

static long blocks_held(void)
{
    return faults.buffers - buffers_before;
}

static cl_event sum_into(size_t slot, cl_command_queue on, cl_event after)
{
    cl_event done = NULL;
    pscan_args args = {.count = LENGTH - slot, .input = {ones, 0}, .output = {sums, slot}};
    assert_ok(pscan_enqueue(plan, on, &args, after != NULL, after ? &after : NULL, &done));
    return done;
}

static void sum_and_forget(size_t slot, cl_command_queue on, cl_event after)
{
    cl_event done = sum_into(slot, on, after);
    release_event(&done);
}

static void check_sums(size_t count)
{
    uint32_t got[MANY];
    read_buffer(sums, got, sizeof got);
    for (size_t slot = 0; slot < count; slot++)
        assert_int_equal(got[slot], LENGTH - slot);
}

static void open_gate(cl_event *gate)
{
    clSetUserEventStatus(*gate, CL_COMPLETE);
    release_event(gate);
}

static void run_chain(cl_command_queue on, bool through_markers)
{
    cl_event gate = clCreateUserEvent(ps->context, NULL), last = sum_into(0, on, gate), next;
    for (size_t slot = 1; slot < MANY; slot++) {
        if (through_markers) {
            assert_ok(OPENCL(clEnqueueMarkerWithWaitList, on, 1, &last, &next));
            release_event(&last);
            last = next;
        }
        next = sum_into(slot, on, last);
        release_event(&last);
        last = next;
    }
    release_event(&last);
    open_gate(&gate);
    clFinish(on);
    check_sums(MANY);
}

static void a_chain_of_calls_shares_one_block(void **state)
{
    cl_command_queue any_order = new_queue(false);
    assert_ok(pscan_prepare(plan, any_order, &(pscan_args){.count = LENGTH}));
    long made = faults.buffers_made;
    run_chain(any_order, false);
    assert_int_equal(faults.buffers_made, made);
    release_queue(&any_order);
}

static long opencl_calls_of_a_lone_call(void)
{
    clFinish(queue);
    long before = faults.calls[FAULT_OPENCL];
    sum_and_forget(0, queue, NULL);
    return faults.calls[FAULT_OPENCL] - before;
}

static void a_burst_leaves_no_trace(void **state)
{
    cl_command_queue any_order = new_queue(false);
    opencl_calls_of_a_lone_call();
    long fresh = opencl_calls_of_a_lone_call(), before = faults.calls[FAULT_OPENCL];
    run_chain(any_order, true);
    assert_in_range(faults.calls[FAULT_OPENCL] - before, MANY, MANY * (fresh + 30));
    assert_in_range(blocks_held(), 1, 9);
    for (int call = 0; call < 40; call++)
        assert_in_range(opencl_calls_of_a_lone_call(), 1, fresh + 30);
    assert_int_equal(blocks_held(), 1);
    assert_int_equal(opencl_calls_of_a_lone_call(), fresh);
    release_queue(&any_order);
}

static void independent_calls_line_up_past_eight(void **state)
{
    cl_command_queue any_order = new_queue(false);
    long made = faults.buffers_made;
    for (size_t slot = 0; slot < MANY; slot++)
        sum_and_forget(slot, any_order, NULL);
    clFinish(any_order);
    check_sums(MANY);
    assert_in_range(faults.buffers_made - made, 1, 8);
    release_queue(&any_order);
}

static void released_queues_give_their_blocks_up(void **state)
{
    for (size_t slot = 0; slot < 30; slot++) {
        cl_command_queue own = new_queue(true);
        assert_ok(pscan_prepare(plan, own, &(pscan_args){.count = LENGTH}));
        sum_and_forget(slot, own, NULL);
        clFinish(own);
        release_queue(&own);
        /* A driver may hold on to the last queue or two. */
        assert_in_range(blocks_held(), 1, 4);
    }
    check_sums(30);
}

static void two_plans_give_up_a_queue_that_both_prepared(void **state)
{
    pscan_plan *other = plan_named("reduce:max:u32", "algorithm=reduce_then_scan");
    for (size_t slot = 0; slot < 30; slot++) {
        cl_command_queue own = new_queue(true);
        assert_ok(pscan_prepare(plan, own, &(pscan_args){.count = LENGTH}));
        assert_ok(pscan_prepare(other, own, &(pscan_args){.count = LENGTH}));
        sum_and_forget(slot, own, NULL);
        clFinish(own);
        release_queue(&own);
        assert_in_range(blocks_held(), 2, 10);
    }
    pscan_plan_destroy(other);
}

static void live_queues_keep_their_blocks(void **state)
{
    cl_command_queue queues[24];
    cl_event gate = clCreateUserEvent(ps->context, NULL);
    for (size_t i = 0; i < COUNT_OF(queues); i++) {
        queues[i] = new_queue(i % 2);
        assert_ok(pscan_prepare(plan, queues[i], &(pscan_args){.count = LENGTH}));
    }
    for (int call = 0; call < 100; call++)
        opencl_calls_of_a_lone_call();
    long made = faults.buffers_made;
    for (size_t i = 0; i < COUNT_OF(queues); i++)
        sum_and_forget(i, queues[i], gate);
    assert_int_equal(faults.buffers_made, made);
    open_gate(&gate);
    for (size_t i = 0; i < COUNT_OF(queues); i++) {
        clFinish(queues[i]);
        release_queue(&queues[i]);
    }
    check_sums(COUNT_OF(queues));
}

static void leave_memory(rlim_t bytes)
{
    struct rlimit limit;
    char pages[64] = "";
    FILE *sizes = fopen("/proc/self/statm", "r");
    assert_non_null(fgets(pages, sizeof pages, sizes));
    fclose(sizes);
    getrlimit(RLIMIT_AS, &limit);
    limit.rlim_cur = bytes ? strtoul(pages, NULL, 10) * getpagesize() + bytes : limit.rlim_max;
    assert_int_equal(setrlimit(RLIMIT_AS, &limit), 0);
}

static void skip_unless_memory_can_be_limited(void)
{
    if (!ps->info.limits.is_cpu || setting("TEST_LIMIT", 0))
        skip_test("it limits the address space of a plain program on a CPU");
}

/* The copy of device_init, for a total that replaces it, is as large as the array here. */
static void a_lack_of_scratch_is_an_error_unless_prepared(void **state)
{
    skip_unless_memory_can_be_limited();
    const size_t lines = 24 << 20;
    uint64_t *memory = calloc(lines, sizeof *memory), init = 1;
    pscan_args args = {.outer = lines, .inner = 1};
    pscan_plan *empty_rows = plan_named("inclusive:sum:u64:axis", NULL);
    assert_ok(opencl_buffer(ps->context, CL_MEM_USE_HOST_PTR, lines * sizeof *memory, memory,
                            &args.total.buffer));
    args.init = &init;
    assert_ok(pscan_enqueue(empty_rows, queue, &args, 0, NULL, NULL));
    clFinish(queue);
    args.init = NULL;
    args.device_init = args.total;

    leave_memory(16 << 20);
    pscan_status unprepared = pscan_enqueue(empty_rows, queue, &args, 0, NULL, NULL);
    pscan_status preparing = pscan_prepare(empty_rows, queue, &args);
    leave_memory(0);
    assert_int_equal(unprepared, PSCAN_ERROR_MEMORY);
    assert_int_equal(preparing, PSCAN_ERROR_MEMORY);

    assert_ok(pscan_prepare(empty_rows, queue, &args));
    leave_memory(16 << 20);
    pscan_status prepared = pscan_enqueue(empty_rows, queue, &args, 0, NULL, NULL);
    clFinish(queue);
    leave_memory(0);
    assert_ok(prepared);
    assert_int_equal(memory[lines - 1], 1);
    release_buffer(&args.total.buffer);
    pscan_plan_destroy(empty_rows);
    free(memory);
}

static void a_lack_of_staging_memory_is_an_error(void **state)
{
    skip_unless_memory_can_be_limited();
    const size_t count = 1 << 24;
    uint32_t *memory = calloc(count + 1, sizeof *memory);
    char *misaligned = (char *)memory + 1;
    pscan_plan *scan = plan_named("inclusive:sum:u32", NULL);
    assert_ok(pscan_run(scan, memory, memory, 1 << 21, NULL, NULL));
    misaligned[0] = 1;
    long held = faults.buffer_bytes;
    leave_memory(12 << 20);
    pscan_status status = pscan_run(scan, misaligned, misaligned, count, NULL, NULL);
    leave_memory(0);
    assert_int_equal(status, PSCAN_ERROR_MEMORY);
    assert_int_equal(misaligned[sizeof(uint32_t)], 0);
    assert_int_equal(faults.buffer_bytes, held);
    leave_memory(40 << 20); /* one courier can do the work of eight */
    status = pscan_run(scan, misaligned, misaligned, count, NULL, NULL);
    leave_memory(0);
    assert_ok(status);
    assert_int_equal(misaligned[(count - 1) * sizeof(uint32_t)], 1);
    pscan_plan_destroy(scan);
    free(memory);
}

static void structs_from_malloc_are_not_copied(void **state)
{
    static _Alignas(64) uint32_t memory[4 + 8 * 1000];
    pscan_plan *structs = NULL;
    pscan_problem problem = {.op = PSCAN_CUSTOM_OP,
                             .input = PSCAN_CUSTOM_TYPE,
                             .value_size = 32,
                             .source =
                                 "typedef struct { uint v[8]; } pscan_value;\n"
                                 "pscan_value pscan_identity(void) { return (pscan_value){{0}}; }\n"
                                 "pscan_value pscan_combine(pscan_value a, pscan_value b)\n"
                                 "{ a.v[0] += b.v[0]; return a; }"};
    if (!ps->info.shares_host_memory)
        skip_test("the device has memory of its own");
    assert_ok(pscan_plan_create(ps, &problem, &structs));
    assert_ok(pscan_run(structs, memory, memory, 1000, NULL, NULL));
    long held = faults.buffer_bytes;
    faults.wrapped_for_writing = 0;
    memory[4] = 3;
    assert_ok(pscan_run(structs, memory + 4, memory + 4, 1000, NULL, NULL));
    assert_int_equal(memory[4 + 8 * 999], 3);
    assert_int_equal(faults.wrapped_for_writing, 1);
    assert_int_equal(faults.buffer_bytes, held);
    pscan_plan_destroy(structs);
}

#define WITH_PLAN(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lack_of_staging_memory_is_an_error),
        cmocka_unit_test(a_lack_of_scratch_is_an_error_unless_prepared),
        WITH_PLAN(a_chain_of_calls_shares_one_block),
        WITH_PLAN(a_burst_leaves_no_trace),
        WITH_PLAN(independent_calls_line_up_past_eight),
        WITH_PLAN(released_queues_give_their_blocks_up),
        WITH_PLAN(two_plans_give_up_a_queue_that_both_prepared),
        WITH_PLAN(live_queues_keep_their_blocks),
        cmocka_unit_test(structs_from_malloc_are_not_copied),
    };
    return RUN_ON_DEVICE(tests);
}
