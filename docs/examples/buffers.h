/* For the examples that keep their data on the device: a queue, and buffers. */
#ifndef BUFFERS_H
#define BUFFERS_H

#include "example.h"

static cl_context context;
static cl_command_queue queue;

static inline void check_opencl(cl_int code)
{
    if (code != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", code);
        exit(1);
    }
}

static inline void start(void)
{
    cl_device_id id;
    cl_int code;
    check(pscan_opencl_of(device(), &context, &id));
    queue = clCreateCommandQueueWithProperties(context, id, NULL, &code);
    check_opencl(code);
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

#endif
