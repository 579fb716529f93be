/* Fails each allocation, OpenCL call and command in turn, and counts what a call makes. */
#include "tests/support/faults.h"
#include "tests/support/support.h"

#include "db/store.h"
#include "runtime/plan_kernels.h"

enum { LENGTH = 3001 };

/* What the output and the total hold before each step. */
enum { BEFORE = 7, INIT = 5 };

typedef struct {
    pscan_context *ps;
    pscan_plan *plan, *by_offsets, *custom;
    fault_kind kind;
    uint32_t ones[LENGTH];
    uint32_t got[LENGTH], total;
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

static pscan_status create_plan_by_offsets(story *s)
{
    pscan_problem problem = {.input = PSCAN_U32, .layout = PSCAN_BY_OFFSETS};
    return pscan_plan_create(s->ps, &problem, &s->by_offsets);
}

static pscan_status create_custom_plan(story *s)
{
    pscan_problem problem = {.kind = PSCAN_SELECT,
                             .input = PSCAN_CUSTOM_TYPE,
                             .source = "typedef int2 pscan_value;",
                             .value_size = 8};
    return pscan_plan_create(s->ps, &problem, &s->custom);
}

static pscan_status prepare(story *s)
{
    return pscan_prepare(s->plan, queue, &(pscan_args){.count = 100});
}

/* Only the call under test meets faults. Its total is also its init, so a second run would show. */
static pscan_status enqueue_with(story *s, pscan_plan *plan, size_t segment_count)
{
    static const uint32_t offsets[] = {0, LENGTH};
    long at = faults.fails_at[s->kind], calls = faults.calls[s->kind];
    cl_event done = NULL;
    faults.fails_at[s->kind] = 0;
    pscan_args args = {.count = LENGTH,
                       .input = {buffer_with(s->ones, sizeof s->ones), 0},
                       .output = {buffer_with(s->got, sizeof s->got), 0},
                       .total = {buffer_with(&s->total, sizeof s->total), 0},
                       .segments = {segment_count ? buffer_with(offsets, sizeof offsets) : NULL, 0},
                       .segment_count = segment_count};
    args.device_init = args.total;

    faults.fails_at[s->kind] = at;
    faults.calls[s->kind] = calls;
    pscan_status status = pscan_enqueue(plan, queue, &args, 0, NULL, &done);
    calls = faults.calls[s->kind];
    faults.fails_at[s->kind] = 0;

    assert_true(!done == (status != PSCAN_OK));
    clFinish(queue);
    if (done)
        status = as_incomplete(check_has_not_failed(done));
    read_buffer(args.output.buffer, s->got, sizeof s->got);
    read_buffer(args.total.buffer, &s->total, sizeof s->total);
    release_event(&done);
    cl_mem *buffers[] = {&args.input.buffer, &args.output.buffer, &args.total.buffer,
                         &args.segments.buffer};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        release_buffer(buffers[i]);
    faults.fails_at[s->kind] = at;
    faults.calls[s->kind] = calls;
    return status;
}

static pscan_status enqueue(story *s)
{
    return enqueue_with(s, s->plan, 0);
}

static pscan_status enqueue_by_offsets(story *s)
{
    return enqueue_with(s, s->by_offsets, 1);
}

static pscan_status run_in_pieces(story *s, bool shared_memory)
{
    s->ps->info.shares_host_memory = shared_memory;
    s->ps->info.memory_bytes = shared_memory ? 4 * 8192 : 64 * 8192;
    return pscan_run(s->plan, s->ones, s->got, LENGTH, &s->total, &s->total);
}

static pscan_status run_directly(story *s)
{
    return run_in_pieces(s, true);
}

static pscan_status run_by_couriers(story *s)
{
    return run_in_pieces(s, false);
}

typedef struct {
    pscan_status (*take)(story *);
    bool scans;
} step;

/* A step is right, or has written nothing, or says that it is incomplete. */
static pscan_status take_step(story *s, const step *next)
{
    for (int i = 0; i < LENGTH; i++)
        s->ones[i] = 1, s->got[i] = BEFORE;
    s->total = INIT;
    set_error_message("%s", "");
    pscan_status status = next->take(s);
    if (status == PSCAN_ERROR_INCOMPLETE) {
        assert_true(next->scans);
        assert_contains(pscan_error_message(), "partly written");
        return status;
    }
    bool scanned = next->scans && !status;
    for (int i = 0; i < LENGTH; i++)
        assert_int_equal(s->got[i], scanned ? INIT + i + 1 : BEFORE);
    assert_int_equal(s->total, scanned ? INIT + LENGTH : INIT);
    return status;
}

/* Returns whether the fault came up. A step that fails must work when it is tried again. */
static bool tell_story(fault_kind kind, long at, unsigned *errors)
{
    static const step steps[] = {
        {open_context, false},       {create_plan, false}, {create_plan_by_offsets, false},
        {create_custom_plan, false}, {prepare, false},     {enqueue, true},
        {enqueue_by_offsets, true},  {run_directly, true}, {run_by_couriers, true}};
    static story s;
    long blocks = faults.blocks, handles = faults.handles;
    s = (story){.kind = kind};
    faults.calls[kind] = 0;
    faults.fails_at[kind] = at;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (take_step(&s, &steps[i]) == PSCAN_OK)
            continue;
        assert_true(*pscan_error_message() && faults.calls[kind] >= at);
        ++*errors;
        faults.fails_at[kind] = 0;
        assert_ok(take_step(&s, &steps[i]));
    }
    bool came_up = faults.calls[kind] >= at;
    faults.fails_at[kind] = 0;

    pscan_plan_destroy(s.plan);
    pscan_plan_destroy(s.by_offsets);
    pscan_plan_destroy(s.custom);
    pscan_close(s.ps);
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
    gen_request request = {&problem, SHAPE_FLAT, 0, &ps->info.limits, .only = NULL};
    assert_ok(generator_complete(ps->generator, &request,
                                 ps->info.limits.is_cpu ? "chunk=4096" : "", variant));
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
    fail_in_turn(FAULT_REALLOCATION, 499, 30);
}

static void each_opencl_call_may_fail(void **state)
{
    fail_in_turn(FAULT_OPENCL, 1, 100);
}

static void each_command_may_fail_on_the_device(void **state)
{
    fail_in_turn(FAULT_COMMAND, 1, 20);
}

static void a_repeated_small_call_is_one_launch_and_no_lua(void **state)
{
    if (!ps->info.limits.is_cpu && !ps->info.limits.ptx)
        skip_test("this device's default takes several launches");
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

static void absent_inputs_are_real_buffers(void **state)
{
    const bool takes_null = ps->info.takes_null_buffers;
    pscan_plan *plan = plan_named("inclusive:sum:u32", ""); /* so that no check runs it first */
    choice *c;
    long written = 0;
    assert_ok(plan_choice_for(plan, &(arrangement){.size = {1, 10, 1, 0}}, &c));
    for (unsigned i = 0; i < c->recipe.buffer_count; i++) {
        unsigned role = c->recipe.buffers[i];
        written |= (role == ARRAY_OUTPUT || role == ARRAY_TOTAL || role == ARRAY_OUTPUT_COUNT) << i;
    }
    faults.null_arguments = 0;
    ps->info.takes_null_buffers = false;
    assert_ok(pscan_prepare(plan, queue, &(pscan_args){.count = 10}));
    ps->info.takes_null_buffers = takes_null;
    assert_int_equal(faults.null_arguments, written);
    pscan_plan_destroy(plan);
}

static void an_input_on_the_host_is_only_ever_read(void **state)
{
    static const uint32_t constants[] = {1, 2, 3};
    uint32_t sum = 0;
    pscan_plan *plan = plan_named("reduce:sum:u32", NULL);
    faults.wrapped_for_writing = 0;
    assert_ok(pscan_run(plan, constants, &sum, 3, NULL, NULL));
    assert_int_equal(sum, 6);
    assert_int_equal(faults.wrapped_for_writing, ps->info.shares_host_memory); /* the sum */
    pscan_plan_destroy(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(luas_allocations_may_fail),
        cmocka_unit_test(each_opencl_call_may_fail),
        cmocka_unit_test(each_command_may_fail_on_the_device),
        cmocka_unit_test(a_repeated_small_call_is_one_launch_and_no_lua),
        cmocka_unit_test(absent_inputs_are_real_buffers),
        cmocka_unit_test(an_input_on_the_host_is_only_ever_read),
    };
    return RUN_ON_DEVICE(tests);
}
