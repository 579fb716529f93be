/* One plan among threads and queues, and lifetimes that end with work in flight. */
#include "tests/support/support.h"

#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 16, CALLS = 12, LENGTH = 150001 };

typedef struct {
    pscan_plan *plan;
    cl_command_queue queue;
    uint32_t id;
    unsigned faults;
    pthread_t thread;
} caller;

static cl_mem filled_buffer(uint32_t value, size_t count)
{
    uint32_t *values = malloc(count * sizeof value);
    for (size_t i = 0; values && i < count; i++)
        values[i] = value;
    cl_mem buffer =
        clCreateBuffer(ps->context, CL_MEM_COPY_HOST_PTR, count * sizeof value, values, NULL);
    free(values);
    return buffer;
}

static bool holds_multiples(cl_command_queue on, cl_mem buffer, cl_event after, uint32_t step,
                            size_t count)
{
    uint32_t *got = malloc(count * sizeof *got);
    bool right = got && !clEnqueueReadBuffer(on, buffer, CL_TRUE, 0, count * sizeof *got, got, 1,
                                             &after, NULL);
    for (size_t i = 0; right && i < count; i++)
        right = got[i] == (uint32_t)(step * (i + 1));
    free(got);
    return right;
}

/* Every call is held by an event until all are enqueued, so none may wait for the device. */
static void *enqueue_gated_calls(void *data)
{
    caller *c = data;
    cl_event gate = clCreateUserEvent(ps->context, NULL), done[CALLS] = {0};
    cl_mem buffers[CALLS];
    for (uint32_t i = 0; i < CALLS; i++) {
        buffers[i] = filled_buffer(c->id * CALLS + i, LENGTH);
        pscan_args args = {
            .count = LENGTH >> i % 3 * 3, .input = {buffers[i], 0}, .output = {buffers[i], 0}};
        c->faults += pscan_enqueue(c->plan, c->queue, &args, i % 2, i % 2 ? &gate : NULL,
                                   &done[i]) != PSCAN_OK;
    }
    clSetUserEventStatus(gate, CL_COMPLETE);
    for (uint32_t i = 0; i < CALLS; i++) {
        c->faults +=
            !holds_multiples(c->queue, buffers[i], done[i], c->id * CALLS + i, LENGTH >> i % 3 * 3);
        release_event(&done[i]);
        release_buffer(&buffers[i]);
    }
    release_event(&gate);
    return NULL;
}

static void *run_host_arrays(void *data)
{
    caller *c = data;
    for (int i = 0; i < CALLS; i++) {
        uint32_t x[3] = {c->id, 1, 2}, total = 0;
        c->faults +=
            pscan_run(c->plan, x, x, 3, NULL, &total) || total != c->id + 3 || x[1] != c->id + 1;
    }
    return NULL;
}

static void run_threads(const char *wish, void *(*work)(void *))
{
    caller callers[THREADS];
    cl_command_queue queues[THREADS / 2];
    pscan_plan *plan = plan_named("inclusive:sum:u32", wish);
    for (size_t i = 0; i < COUNT_OF(queues); i++)
        queues[i] = new_queue(i % 2);
    for (uint32_t i = 0; i < THREADS; i++) {
        callers[i] = (caller){.plan = plan, .queue = queues[i / 2], .id = i};
        assert_int_equal(pthread_create(&callers[i].thread, NULL, work, &callers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(callers[i].thread, NULL);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(callers[i].faults, 0);
    for (size_t i = 0; i < COUNT_OF(queues); i++)
        release_queue(&queues[i]);
    pscan_plan_destroy(plan);
}

static void sixteen_threads_share_a_plan(void **state)
{
    run_threads(NULL, enqueue_gated_calls);
    run_threads("algorithm=reduce_then_scan", enqueue_gated_calls);
    run_threads(NULL, run_host_arrays);
}

static bool ends_soon(cl_command_queue on, cl_event event)
{
    cl_int state = CL_QUEUED;
    clFlush(on);
    for (int polls = 0; polls < 1000 && state > CL_COMPLETE; polls++) {
        usleep(10000);
        assert_ok(event_state(event, &state));
    }
    return state == CL_COMPLETE;
}

/* OpenCL lets a driver run an out-of-order queue in order. */
static void skip_unless_commands_overtake(cl_command_queue any_order)
{
    cl_event gate = clCreateUserEvent(ps->context, NULL), second = NULL;
    cl_mem buffers[] = {filled_buffer(0, 1), filled_buffer(0, 1)};
    const uint32_t one = 1;
    clEnqueueFillBuffer(any_order, buffers[0], &one, 4, 0, 4, 1, &gate, NULL);
    clEnqueueFillBuffer(any_order, buffers[1], &one, 4, 0, 4, 0, NULL, &second);
    bool overtakes = ends_soon(any_order, second);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clFinish(any_order);
    release_event(&gate);
    release_event(&second);
    release_buffer(&buffers[0]);
    release_buffer(&buffers[1]);
    if (!overtakes)
        skip_test("the driver runs every queue in order");
}

/* Past eight gated calls too, and with empty calls on either side. */
static void a_later_call_does_not_wait_for_a_gated_one(void **state)
{
    enum { GATED = 12, ALL = GATED + 3 };
    cl_command_queue any_order = new_queue(false);
    skip_unless_commands_overtake(any_order);
    pscan_plan *plan = plan_named("inclusive:sum:u32", "algorithm=reduce_then_scan");
    cl_event gate = clCreateUserEvent(ps->context, NULL), done[ALL];
    cl_mem buffers[ALL];
    size_t counts[ALL];
    bool has_overtaken = true;
    assert_ok(pscan_prepare(plan, any_order, &(pscan_args){.count = LENGTH}));
    for (cl_uint i = 0; i < ALL; i++) {
        const cl_event *after = i < GATED ? &gate : i == ALL - 1 ? &done[i - 1] : NULL;
        counts[i] = i == 1 || i > GATED ? 0 : LENGTH;
        buffers[i] = filled_buffer(i + 1, LENGTH);
        pscan_args args = {.count = counts[i], .input = {buffers[i], 0}, .output = {buffers[i], 0}};
        assert_ok(pscan_enqueue(plan, any_order, &args, after != NULL, after, &done[i]));
        has_overtaken &= i < GATED || ends_soon(any_order, done[i]);
    }
    cl_int empty_but_gated;
    assert_ok(event_state(done[1], &empty_but_gated));
    clSetUserEventStatus(gate, CL_COMPLETE);
    assert_true(has_overtaken && empty_but_gated > CL_COMPLETE);
    for (uint32_t i = 0; i < ALL; i++) {
        assert_true(holds_multiples(any_order, buffers[i], done[i], i + 1, counts[i] ? LENGTH : 1));
        release_event(&done[i]);
        release_buffer(&buffers[i]);
    }
    release_event(&gate);
    release_queue(&any_order);
    pscan_plan_destroy(plan);
}

static void work_outlives_its_plan_and_context(void **state)
{
    pscan_context *own = NULL;
    pscan_plan *plan = NULL;
    cl_event gate = clCreateUserEvent(ps->context, NULL), done = NULL;
    cl_mem buffer = filled_buffer(3, LENGTH);
    uint32_t init = 0;
    assert_ok(pscan_open(ps->context, ps->device, "", &own));
    assert_ok(pscan_plan_create(own, &(pscan_problem){.input = PSCAN_U32}, &plan));
    pscan_close(own);
    pscan_args args = {.count = LENGTH, .input = {buffer, 0}, .output = {buffer, 0}, .init = &init};
    assert_ok(pscan_enqueue(plan, queue, &args, 1, &gate, &done));
    *(volatile uint32_t *)&init = 99; /* the call has copied it */
    pscan_plan_destroy(plan);
    clSetUserEventStatus(gate, CL_COMPLETE);
    assert_true(holds_multiples(queue, buffer, done, 3, LENGTH));
    release_event(&gate);
    release_event(&done);
    release_buffer(&buffer);
}

static void memory_stays_flat_over_a_million_calls(void **state)
{
    if (setting("TEST_LIMIT", 0))
        skip_test("it is too long under TEST_LIMIT");
    enum { COUNT = 4 * 4096 + 1 }; /* just enough for two workers, and so for scratch */
    pscan_plan *plan =
        plan_if_possible("inclusive:sum:u32", "algorithm=chained,chunk=4096", SHAPE_FLAT);
    plan = plan ? plan : plan_named("inclusive:sum:u32", NULL);
    cl_mem buffer = filled_buffer(0, COUNT);
    pscan_args args = {.count = COUNT, .input = {buffer, 0}, .output = {buffer, 0}};
    size_t settled = 0;
    for (int call = 1; call <= 1000000; call++) {
        assert_ok(pscan_enqueue(plan, queue, &args, 0, NULL, NULL));
        if (call % 100 == 0)
            clFinish(queue);
        if (call == 10000)
            settled = mallinfo2().uordblks;
    }
    assert_in_range(mallinfo2().uordblks, 1, settled + 500000); /* half a byte for each call */
    release_buffer(&buffer);
    pscan_plan_destroy(plan);
}

/* The parent's plan, and one from a context of the child's own. */
static bool runs_on_the_host(pscan_plan *inherited)
{
    uint32_t x[2] = {1, 2};
    pscan_context *again = NULL;
    pscan_plan *fresh = NULL;
    bool works = !pscan_run(inherited, x, x, 2, NULL, NULL) && !pscan_open_device(0, "", &again) &&
                 !pscan_plan_create(again, &(pscan_problem){.input = PSCAN_U32}, &fresh) &&
                 !pscan_run(fresh, x, x, 2, NULL, NULL) && x[1] == 4;
    pscan_plan_destroy(fresh);
    pscan_close(again);
    return works;
}

static void a_forked_child_has_the_host_alone(void **state)
{
    uint32_t x[2] = {1, 2};
    int status;
    pscan_plan *plan = plan_named("inclusive:sum:u32", NULL);
    pid_t child = fork();
    if (child == 0) {
        pscan_plan *hooked;
        pscan_problem problem = {.input = PSCAN_U32, .source = "", .hooks = PSCAN_HOOK_LOAD};
        alarm(20);
        bool as_promised = runs_on_the_host(plan) &&
                           pscan_enqueue(plan, queue, &(pscan_args){0}, 0, NULL, NULL) ==
                               PSCAN_ERROR_UNSUPPORTED &&
                           pscan_plan_create(ps, &problem, &hooked) == PSCAN_ERROR_UNSUPPORTED &&
                           strstr(pscan_error_message(), "fork");
        pscan_plan_destroy(plan);
        pscan_close(ps);
        _exit(!as_promised);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_ok(pscan_run(plan, x, x, 2, NULL, NULL));
    assert_int_equal(x[1], 3);
    pscan_plan_destroy(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sixteen_threads_share_a_plan),
        cmocka_unit_test(a_later_call_does_not_wait_for_a_gated_one),
        cmocka_unit_test(work_outlives_its_plan_and_context),
        cmocka_unit_test(memory_stays_flat_over_a_million_calls),
        cmocka_unit_test(a_forked_child_has_the_host_alone),
    };
    return RUN_ON_DEVICE(tests);
}
