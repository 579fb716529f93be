/* A program with its own context and queue, which gives every member of pscan_args a use. */
#include "check.h"

static cl_context context;
static cl_command_queue queue;
static pscan_context *ps;

/* Each array starts after one element of padding, so that offsets count. */
static pscan_array array_of(const void *data, size_t bytes, size_t element_bytes)
{
    unsigned char padded[256] = {0};
    memcpy(padded + element_bytes, data, bytes);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof padded, padded, NULL);
    CHECK(buffer);
    return (pscan_array){.buffer = buffer, .offset = 1};
}

static bool holds(pscan_array array, const void *data, size_t bytes, size_t element_bytes)
{
    unsigned char got[256];
    CHECK(clEnqueueReadBuffer(queue, array.buffer, CL_TRUE, element_bytes, bytes, got, 0, NULL,
                              NULL) == CL_SUCCESS);
    return memcmp(got, data, bytes) == 0;
}

#define LIST(type, ...) (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}), sizeof(type)
#define ARRAY(type, ...) array_of(LIST(type, __VA_ARGS__))
#define HOLDS(array, type, ...) CHECK(holds(array, LIST(type, __VA_ARGS__)))

static void run(pscan_problem problem, const pscan_args *args)
{
    cl_event gate = clCreateUserEvent(context, NULL), done = NULL;
    pscan_plan *plan = plan_for(ps, problem);
    CHECK(pscan_prepare(plan, queue, args) == PSCAN_OK);
    CHECK(pscan_enqueue(plan, queue, args, 1, &gate, &done) == PSCAN_OK);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE) == CL_SUCCESS);
    CHECK(clWaitForEvents(1, &done) == CL_SUCCESS);
    clReleaseEvent(gate);
    clReleaseEvent(done);
    pscan_plan_destroy(plan);
}

static void recurrence_down_columns(void)
{
    pscan_args args = {.outer = 1,
                       .count = 3,
                       .inner = 2,
                       .input = ARRAY(int32_t, 1, 2, 3, 4, 5, 6),
                       .gates = ARRAY(int32_t, 2, 1, 2, 1, 2, 0),
                       .output = ARRAY(int32_t, 0),
                       .device_init = ARRAY(int32_t, 10, 20),
                       .total = ARRAY(int32_t, 0)};
    run((pscan_problem){.op = PSCAN_RECURRENCE, .input = PSCAN_I32, .layout = PSCAN_AXIS}, &args);
    HOLDS(args.output, int32_t, 21, 22, 45, 26, 95, 6);
    HOLDS(args.total, int32_t, 95, 6);
}

static void reduction_by_offsets(void)
{
    pscan_args args = {.count = 5,
                       .input = ARRAY(float, 1, 9, 3, 4, 8),
                       .output = ARRAY(float, 0),
                       .init = &(float){2},
                       .segments = ARRAY(int64_t, 0, 2, 2, 5),
                       .segment_count = 3};
    run((pscan_problem){.kind = PSCAN_REDUCE,
                        .op = PSCAN_MAX,
                        .input = PSCAN_F32,
                        .layout = PSCAN_BY_OFFSETS,
                        .segment_type = PSCAN_I64},
        &args);
    HOLDS(args.output, float, 9, 2, 8);
}

static void selection_by_hook(void)
{
    pscan_args args = {.count = 6,
                       .input = ARRAY(int32_t, 7, 2, 9, 4, 8, 9),
                       .output = ARRAY(int32_t, 0),
                       .extra = &(pscan_extra){.size = sizeof(int32_t), .value = INTS(5)},
                       .extra_count = 1,
                       .device_count = ARRAY(uint64_t, 5),
                       .output_count = ARRAY(uint64_t, 0)};
    run((pscan_problem){.kind = PSCAN_SELECT,
                        .input = PSCAN_I32,
                        .hooks = PSCAN_HOOK_KEEP,
                        .parameters = "int least;",
                        .source = "bool pscan_keep(int x, ulong i, pscan_env e) "
                                  "{ return x >= e.least; }"},
        &args);
    HOLDS(args.output, int32_t, 7, 9, 8, 0);
    HOLDS(args.output_count, uint64_t, 3);
}

int main(void)
{
    cl_platform_id platforms[16];
    cl_device_id device = NULL;
    cl_uint count;
    CHECK(clGetPlatformIDs(16, platforms, &count) == CL_SUCCESS);
    for (cl_uint i = 0; i < count && !device; i++)
        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    CHECK(pscan_open(context, device, "", &ps) == PSCAN_OK);
    recurrence_down_columns();
    reduction_by_offsets();
    selection_by_hook();
    pscan_close(ps);
}
