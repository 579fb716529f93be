/* Wrong calls are refused by name with nothing written, and odd but right ones work. */
#include "tests/support/support.h"

enum { LENGTH = 1024, BYTES = LENGTH * sizeof(int32_t) };

static int32_t ones[LENGTH];
static cl_mem from, to;

static int make_buffers(void **state)
{
    for (int i = 0; i < LENGTH; i++)
        ones[i] = 1;
    from = buffer_with(ones, BYTES);
    to = buffer_with(ones, BYTES);
    return 0;
}

static int free_buffers(void **state)
{
    release_buffer(&from);
    release_buffer(&to);
    return 0;
}

static void refuses(const char *problem, const char *complaint, pscan_args args)
{
    int32_t got[LENGTH];
    cl_event event = NULL;
    pscan_plan *plan = plan_named(problem, NULL);
    assert_refused(pscan_enqueue(plan, queue, &args, 0, NULL, &event), PSCAN_ERROR_ARGUMENT,
                   complaint);
    assert_null(event);
    read_buffer(to, got, BYTES);
    assert_memory_equal(got, ones, BYTES);
    pscan_plan_destroy(plan);
}

#define SUM "inclusive:sum:i32"
#define REFUSES(problem, complaint, ...) refuses(problem, complaint, (pscan_args){__VA_ARGS__})
#define BOTH .input = {from, 0}, .output = {to, 0}

static void short_buffers(void **state)
{
    REFUSES(SUM, "args.input: needs 1025", .count = LENGTH + 1, BOTH);
    REFUSES(SUM, "args.output: needs", .count = LENGTH, .input = {from, 0}, .output = {to, 1});
    REFUSES(SUM, "args.input: needs", .count = 2, .input = {from, SIZE_MAX}, .output = {to, 0});
    REFUSES(SUM, "args.output: needs", .count = 2, .input = {from, 0},
            .output = {to, SIZE_MAX / 4});
    REFUSES(SUM ":i64", "args.output: needs", .count = LENGTH, BOTH);
    REFUSES(SUM, "args.total: needs", .count = 1, BOTH, .total = {from, LENGTH});
    REFUSES(SUM ":axis", "args.device_init: needs 6", .outer = 2, .count = 1, .inner = 3, BOTH,
            .device_init = {from, LENGTH - 5});
    REFUSES(SUM ":offsets", "args.segments: needs 1025", .count = 1, BOTH, .segments = {from, 0},
            .segment_count = LENGTH);
    REFUSES("select:i32", "args.output: needs", .count = 9, .input = {from, 0},
            .segments = {from, 0}, .output = {to, LENGTH - 8});
}

static void absurd_sizes(void **state)
{
    REFUSES(SUM, "args.count", .count = SIZE_MAX, BOTH);
    REFUSES(SUM ":axis", "outer * count * inner", .outer = (size_t)1 << 32,
            .count = (size_t)1 << 32, .inner = 1, BOTH);
    REFUSES(SUM ":offsets", "args.segment_count", .count = 1, BOTH, .segment_count = SIZE_MAX);
}

static void missing_and_surplus_arguments(void **state)
{
    REFUSES(SUM, "args.input", .count = 1, .output = {to, 0});
    REFUSES(SUM, "args.output", .count = 1, .input = {from, 0});
    REFUSES(SUM ":keys", "args.segments", .count = 1, BOTH);
    REFUSES("inclusive:recurrence:i32", "args.gates", .count = 1, BOTH);
    REFUSES(SUM, "args.gates: this problem takes none", .count = 1, BOTH, .gates = {from, 0});
    REFUSES(SUM, "args.segments: this problem takes none", .count = 1, BOTH, .segments = {from, 0});
    REFUSES(SUM, "args.outer", .count = 1, BOTH, .outer = 1);
    REFUSES(SUM, "args.segment_count", .count = 1, BOTH, .segment_count = 1);
    REFUSES(SUM, "args.extra_count", .count = 1, BOTH, .extra_count = 1);
    REFUSES(SUM, "args.reserved", .count = 1, BOTH, .reserved = {0, 1});
    REFUSES(SUM, "args.init", .count = 1, BOTH, .init = ones, .device_init = {from, 0});
    REFUSES("select:i32", "args.total", .count = 1, BOTH, .segments = {from, 0}, .total = {to, 9});
}

static void overlaps(void **state)
{
    REFUSES(SUM, "args.output: overlaps args.input", .count = 9, .input = {to, 0},
            .output = {to, 8});
    REFUSES(SUM ":i64", "overlaps", .count = 9, .input = {to, 0}, .output = {to, 0});
    REFUSES("reduce:sum:i32", "overlaps", .count = 1, .input = {to, 0}, .output = {to, 0});
    REFUSES(SUM, "args.total: overlaps args.output", .count = 9, BOTH, .total = {to, 8});
    REFUSES(SUM ":keys", "args.segments: overlaps args.output", .count = 9, BOTH,
            .segments = {to, 0});
}

static void aliases_are_seen_through(void **state)
{
    static _Alignas(128) int32_t host[LENGTH];
    cl_mem inside = clCreateSubBuffer(to, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                      &(cl_buffer_region){2048, 2048}, NULL);
    cl_mem whole = NULL, half = NULL, odd = NULL;
    REFUSES(SUM, "overlaps", .count = 100, .input = {to, 500}, .output = {inside, 0});
    assert_ok(opencl_buffer(ps->context, CL_MEM_USE_HOST_PTR, BYTES, host, &whole));
    assert_ok(opencl_buffer(ps->context, CL_MEM_USE_HOST_PTR, BYTES / 2, host + 512, &half));
    assert_ok(opencl_buffer(ps->context, CL_MEM_USE_HOST_PTR, 64, (char *)host + 1, &odd));
    REFUSES(SUM, "overlaps", .count = 100, .input = {whole, 500}, .output = {half, 0});
    REFUSES(SUM, "args.input: its host memory is not aligned", .count = 1, .input = {odd, 0},
            .output = {to, 0});
    cl_mem *all[] = {&inside, &whole, &half, &odd};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        release_buffer(all[i]);
}

static void foreign_objects(void **state)
{
    cl_context other = clCreateContext(NULL, 1, &ps->device, NULL, NULL, NULL);
    cl_command_queue other_queue = NULL;
    cl_mem foreign = NULL;
    pscan_plan *plan = plan_named(SUM, NULL);
    assert_ok(opencl_buffer(other, 0, BYTES, NULL, &foreign));
    assert_ok(opencl_queue(other, ps->device, &other_queue));
    REFUSES(SUM, "args.input: its buffer belongs to another context", .count = 1,
            .input = {foreign, 0}, .output = {to, 0});
    assert_refused(pscan_enqueue(plan, other_queue, &(pscan_args){.count = 1, BOTH}, 0, NULL, NULL),
                   PSCAN_ERROR_ARGUMENT, "queue: belongs to another context");
    pscan_plan_destroy(plan);
    release_buffer(&foreign);
    release_queue(&other_queue);
    clReleaseContext(other);
}

static void access_flags(void **state)
{
    int32_t got[LENGTH];
    cl_mem read_only = NULL, write_only = NULL;
    assert_ok(opencl_buffer(ps->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, BYTES, ones,
                            &read_only));
    assert_ok(opencl_buffer(ps->context, CL_MEM_WRITE_ONLY, BYTES, NULL, &write_only));
    REFUSES(SUM, "args.output: its buffer is CL_MEM_READ_ONLY", .count = 1, .input = {from, 0},
            .output = {read_only, 0});
    REFUSES(SUM, "args.input: its buffer is CL_MEM_WRITE_ONLY", .count = 1,
            .input = {write_only, 0}, .output = {to, 0});

    /* Adding back must not read the output. */
    pscan_plan *plan = plan_if_possible(SUM, "algorithm=hierarchical,block_size=32", SHAPE_FLAT);
    plan = plan ? plan : plan_named(SUM, NULL);
    pscan_args args = {.count = LENGTH, .input = {read_only, 0}, .output = {write_only, 0}};
    assert_ok(pscan_enqueue(plan, queue, &args, 0, NULL, NULL));
    read_buffer(write_only, got, BYTES);
    assert_int_equal(got[LENGTH - 1], LENGTH);
    pscan_plan_destroy(plan);
    release_buffer(&read_only);
    release_buffer(&write_only);
}

static void null_pointers(void **state)
{
    pscan_plan *plan = plan_named(SUM, NULL), *none;
    pscan_context *closed;
    pscan_args args = {.count = 1, BOTH};
    char text[8] = "x";
    assert_refused(pscan_open(NULL, ps->device, "", &closed), PSCAN_ERROR_ARGUMENT, "context");
    assert_refused(pscan_open_device(999, "", &closed), PSCAN_ERROR_ARGUMENT, "no device 999");
    assert_refused(pscan_plan_create(ps, NULL, &none), PSCAN_ERROR_ARGUMENT, "problem");
    assert_refused(pscan_plan_create(ps, &(pscan_problem){0}, &none), PSCAN_ERROR_ARGUMENT,
                   "problem.input");
    assert_refused(pscan_plan_create(ps, &(pscan_problem){.input = (pscan_type)99}, &none),
                   PSCAN_ERROR_ARGUMENT, "problem.input: 99");
    assert_refused(pscan_enqueue(NULL, queue, &args, 0, NULL, NULL), PSCAN_ERROR_ARGUMENT, "plan");
    assert_refused(pscan_enqueue(plan, NULL, &args, 0, NULL, NULL), PSCAN_ERROR_ARGUMENT, "queue");
    assert_refused(pscan_enqueue(plan, queue, NULL, 0, NULL, NULL), PSCAN_ERROR_ARGUMENT, "args");
    assert_refused(pscan_enqueue(plan, queue, &args, 1, NULL, NULL), PSCAN_ERROR_ARGUMENT,
                   "wait_list");
    assert_int_equal(pscan_explain(plan, NULL, text, sizeof text), -1);
    assert_int_equal(pscan_explain(plan, &args, NULL, 0),
                     pscan_explain(plan, &args, text, sizeof text));
    assert_string_equal(text, "default");
    pscan_plan_destroy(plan);
    pscan_plan_destroy(NULL);
    pscan_close(NULL);
}

static void an_empty_call_needs_no_buffers_and_waits(void **state)
{
    if (ps->info.limits.is_simulator)
        skip_test("a simulator runs each command as it is enqueued");
    pscan_plan *plan = plan_named("reduce:sum:i32:keys", NULL);
    cl_event gate = clCreateUserEvent(ps->context, NULL), done = NULL;
    cl_int progress;
    assert_ok(pscan_enqueue(plan, queue, &(pscan_args){0}, 1, &gate, &done));
    clFlush(queue);
    clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof progress, &progress, NULL);
    assert_true(progress > CL_COMPLETE);
    clSetUserEventStatus(gate, CL_COMPLETE);
    assert_ok(OPENCL(clWaitForEvents, 1, &done));
    release_event(&gate);
    release_event(&done);
    pscan_plan_destroy(plan);
}

static void check_guards(const workload *w, array_role role)
{
    const workload_array *array = &w->arrays[role];
    unsigned char *got = test_malloc(array->bytes);
    size_t first = array_in(&w->args, role)->offset * array->element_bytes;
    size_t end =
        first + array_need_of(w->problem, w->options.size, role).elements * array->element_bytes;
    read_buffer(array_in(&w->args, role)->buffer, got, array->bytes);
    assert_memory_equal(got, array->initial, first);
    assert_memory_equal(got + end, array->initial + end, array->bytes - end);
    test_free(got);
}

static void bad_offsets_stay_inside(void **state)
{
    static const char *const cases[][2] = {
        {"exclusive:sum:u32:offsets=i32", ""},
        {"exclusive:sum:u32:offsets=i32", "streaming_stores=1"},
        {"reduce:sum:u32:offsets=i32:reverse", ""},
        {"reduce:sum:u32:offsets=i32", "skeleton=tile"},
        {"inclusive:sum:f32:offsets=i32", "chunk=4096"},
        {"inclusive:sum:f32:offsets=i32:reverse", "algorithm=single_pass"}};
    uint64_t random = 5;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pscan_plan *plan = plan_if_possible(cases[i][0], cases[i][1], SHAPE_FLAT);
        for (uint64_t round = 0; plan && round < 24 && !setting("TEST_RACE_DETECTOR", 0); round++) {
            workload w;
            uint64_t count = within_limit(50000);
            assert_ok(
                workload_create(&w, ps, queue, &plan->problem,
                                (workload_options){{1, count, 1, 0},
                                                   round,
                                                   .offsets = true,
                                                   .total = true,
                                                   .init = round % 2 ? INIT_DEVICE : INIT_NONE}));
            int32_t *offsets = workload_initial(&w, ARRAY_SEGMENTS);
            for (size_t s = 0; s <= w.args.segment_count; s++)
                if (random_below(&random, 1 + round % 12 * round * round) == 0)
                    offsets[s] = (int32_t)random_below(&random, 3 * count) - (int32_t)count;
            assert_ok(OPENCL(clEnqueueWriteBuffer, queue, w.args.segments.buffer, CL_TRUE, 0,
                             w.arrays[ARRAY_SEGMENTS].bytes, w.arrays[ARRAY_SEGMENTS].initial, 0,
                             NULL, NULL));
            assert_ok(pscan_enqueue(plan, queue, &w.args, 0, NULL, NULL));
            check_guards(&w, ARRAY_OUTPUT);
            check_guards(&w, ARRAY_TOTAL);
            workload_free(&w);
        }
        pscan_plan_destroy(plan);
    }
}

#define WITH_BUFFERS(test) cmocka_unit_test_setup_teardown(test, make_buffers, free_buffers)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_BUFFERS(short_buffers),
        WITH_BUFFERS(absurd_sizes),
        WITH_BUFFERS(missing_and_surplus_arguments),
        WITH_BUFFERS(overlaps),
        WITH_BUFFERS(aliases_are_seen_through),
        WITH_BUFFERS(foreign_objects),
        WITH_BUFFERS(access_flags),
        WITH_BUFFERS(null_pointers),
        cmocka_unit_test(an_empty_call_needs_no_buffers_and_waits),
        cmocka_unit_test(bad_offsets_stay_inside),
    };
    return RUN_ON_DEVICE(tests);
}
