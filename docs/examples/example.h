/* The OpenCL set-up that the examples share. It exits on any error, and frees nothing. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <pscan.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static cl_context context;
static cl_command_queue queue;
static pscan_context *ps;

static inline void check(pscan_status status)
{
    if (status != PSCAN_OK) {
        fprintf(stderr, "%s\n", pscan_error_message());
        exit(1);
    }
}

static inline void check_opencl(cl_int code)
{
    if (code != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", code);
        exit(1);
    }
}

/* Opens the first GPU, or else the first device of any kind. */
static inline void start(void)
{
    cl_platform_id platforms[16];
    cl_device_id device = NULL;
    cl_uint count;
    cl_int code;
    check_opencl(clGetPlatformIDs(16, platforms, &count));
    for (int any = 0; any < 2; any++)
        for (cl_uint i = 0; i < count && !device; i++)
            clGetDeviceIDs(platforms[i], any ? CL_DEVICE_TYPE_ALL : CL_DEVICE_TYPE_GPU, 1, &device,
                           NULL);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    check_opencl(code);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, &code);
    check_opencl(code);
    check(pscan_open(context, device, NULL, &ps));
}

static inline pscan_plan *plan_for(pscan_problem problem)
{
    pscan_plan *plan;
    check(pscan_plan_create(ps, &problem, &plan));
    return plan;
}

static inline void enqueue(pscan_plan *plan, pscan_args args)
{
    check(pscan_enqueue(plan, queue, &args, 0, NULL, NULL));
}

/* A new buffer, which holds `data` unless that is NULL. */
static inline pscan_array on_device(const void *data, size_t bytes)
{
    cl_int code;
    cl_mem buffer =
        clCreateBuffer(context, data ? CL_MEM_COPY_HOST_PTR : 0, bytes, (void *)data, &code);
    check_opencl(code);
    return (pscan_array){buffer, 0};
}

static inline void fetch(pscan_array array, void *data, size_t bytes)
{
    check_opencl(clEnqueueReadBuffer(queue, array.buffer, CL_TRUE, 0, bytes, data, 0, NULL, NULL));
}

static inline size_t fetch_count(pscan_array array)
{
    uint64_t count;
    fetch(array, &count, sizeof count);
    return count;
}

/* These print up to 64 elements. */
static inline void print_ints(const char *label, pscan_array array, size_t count)
{
    int32_t values[64];
    fetch(array, values, count * sizeof *values);
    printf("%s:", label);
    for (size_t i = 0; i < count; i++)
        printf(" %d", values[i]);
    putchar('\n');
}

static inline void print_floats(const char *label, pscan_array array, size_t count)
{
    float values[64];
    fetch(array, values, count * sizeof *values);
    printf("%s:", label);
    for (size_t i = 0; i < count; i++)
        printf(" %g", values[i]);
    putchar('\n');
}

#endif
