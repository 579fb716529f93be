#include "tests/support/faults.h"

#include "pscan.h"

fault_state faults;

static bool must_fail(fault_kind kind)
{
    long number = ++faults.calls[kind], at = faults.fails_at[kind];
    /* Lua collects its garbage and tries again, so the retry must fail too. */
    return at && (number == at || (kind == FAULT_REALLOCATION && number == at + 1));
}

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses) */
#define WRAP(type, name, parameters)                                                               \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters

#define ALLOCATES(type, name, parameters, arguments)                                               \
    WRAP(type, name, parameters)                                                                   \
    {                                                                                              \
        type block = must_fail(FAULT_ALLOCATION) ? NULL : __real_##name arguments;                 \
        faults.blocks += block != NULL;                                                            \
        return block;                                                                              \
    }

ALLOCATES(void *, malloc, (size_t n), (n))
ALLOCATES(void *, calloc, (size_t n, size_t size), (n, size))
ALLOCATES(char *, strdup, (const char *text), (text))
ALLOCATES(char *, strndup, (const char *text, size_t n), (text, n))

WRAP(void *, realloc, (void *old, size_t n))
{
    void *block = must_fail(FAULT_REALLOCATION) ? NULL : __real_realloc(old, n);
    faults.blocks += block && !old;
    return block;
}

WRAP(void, free, (void *block))
{
    faults.blocks -= block != NULL;
    __real_free(block);
}

#define CALLS(name, parameters, arguments, on_success)                                             \
    WRAP(cl_int, name, parameters)                                                                 \
    {                                                                                              \
        cl_int code = must_fail(FAULT_OPENCL) ? CL_OUT_OF_RESOURCES : __real_##name arguments;     \
        if (code == CL_SUCCESS) {                                                                  \
            on_success;                                                                            \
        }                                                                                          \
        return code;                                                                               \
    }

#define CREATES(type, name, parameters, arguments, on_success)                                     \
    WRAP(type, name, parameters)                                                                   \
    {                                                                                              \
        if (must_fail(FAULT_OPENCL)) {                                                             \
            *code = CL_OUT_OF_RESOURCES;                                                           \
            return NULL;                                                                           \
        }                                                                                          \
        on_success;                                                                                \
        return __real_##name arguments;                                                            \
    }

#define RELEASES(name, type)                                                                       \
    WRAP(cl_int, name, (type handle))                                                              \
    {                                                                                              \
        faults.handles--;                                                                          \
        return __real_##name(handle);                                                              \
    }

#define NOTHING (void)0
#define ANSWERS size_t size, void *value, size_t *written
#define QUERIES(name, type)                                                                        \
    CALLS(name, (type of, cl_uint what, ANSWERS), (of, what, size, value, written), NOTHING)
#define WAITING cl_uint count, const cl_event *list, cl_event *event
#define ENQUEUED (void)(faults.handles += event != NULL)
#define TRANSFERS(name, pointer)                                                                   \
    CALLS(name,                                                                                    \
          (cl_command_queue q, cl_mem m, cl_bool blocks, size_t at, size_t n, pointer p, WAITING), \
          (q, m, blocks, at, n, p, count, list, event), ENQUEUED)

QUERIES(clGetDeviceInfo, cl_device_id)
QUERIES(clGetPlatformInfo, cl_platform_id)
QUERIES(clGetContextInfo, cl_context)
QUERIES(clGetCommandQueueInfo, cl_command_queue)
QUERIES(clGetMemObjectInfo, cl_mem)
QUERIES(clGetEventInfo, cl_event)
TRANSFERS(clEnqueueReadBuffer, void *)
TRANSFERS(clEnqueueWriteBuffer, const void *)
CALLS(clGetKernelWorkGroupInfo, (cl_kernel k, cl_device_id d, cl_uint what, ANSWERS),
      (k, d, what, size, value, written),
      *(size_t *)value = faults.kernel_group_limit ? faults.kernel_group_limit : *(size_t *)value)
CALLS(clRetainContext, (cl_context c), (c), faults.handles++)
CALLS(clRetainEvent, (cl_event e), (e), faults.handles++)
CALLS(clFlush, (cl_command_queue q), (q), NOTHING)
CALLS(clFinish, (cl_command_queue q), (q), NOTHING)
CALLS(clWaitForEvents, (cl_uint n, const cl_event *e), (n, e), NOTHING)
CALLS(clSetKernelArg, (cl_kernel k, cl_uint i, size_t n, const void *p), (k, i, n, p), NOTHING)
CALLS(clBuildProgram,
      (cl_program p, cl_uint n, const cl_device_id *d, const char *o, void (*f)(cl_program, void *),
       void *u),
      (p, n, d, o, f, u), faults.builds++)
CALLS(clEnqueueNDRangeKernel,
      (cl_command_queue q, cl_kernel k, cl_uint n, const size_t *o, const size_t *g,
       const size_t *l, WAITING),
      (q, k, n, o, g, l, count, list, event), faults.launches++;
      ENQUEUED)
CALLS(clEnqueueCopyBuffer,
      (cl_command_queue q, cl_mem a, cl_mem b, size_t i, size_t j, size_t n, WAITING),
      (q, a, b, i, j, n, count, list, event), ENQUEUED)
CREATES(void *, clEnqueueMapBuffer,
        (cl_command_queue q, cl_mem m, cl_bool b, cl_map_flags f, size_t at, size_t n, WAITING,
         cl_int *code),
        (q, m, b, f, at, n, count, list, event, code), NOTHING)
CREATES(cl_mem, clCreateBuffer, (cl_context c, cl_mem_flags f, size_t n, void *p, cl_int *code),
        (c, f, n, p, code), faults.handles++;
        faults.buffers_made++)
CREATES(cl_command_queue, clCreateCommandQueue,
        (cl_context c, cl_device_id d, cl_ulong f, cl_int *code), (c, d, f, code), faults.handles++)
CREATES(cl_program, clCreateProgramWithSource,
        (cl_context c, cl_uint n, const char **s, const size_t *l, cl_int *code),
        (c, n, s, l, code), faults.handles++)
CREATES(cl_kernel, clCreateKernel, (cl_program p, const char *name, cl_int *code), (p, name, code),
        faults.handles++)
RELEASES(clReleaseContext, cl_context)
RELEASES(clReleaseCommandQueue, cl_command_queue)
RELEASES(clReleaseMemObject, cl_mem)
RELEASES(clReleaseProgram, cl_program)
RELEASES(clReleaseKernel, cl_kernel)
RELEASES(clReleaseEvent, cl_event)
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */
