#include "tests/support/faults.h"

#include "pscan.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <string.h>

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
        type made = __real_##name arguments;                                                       \
        if (made) {                                                                                \
            on_success;                                                                            \
        }                                                                                          \
        return made;                                                                               \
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
#define COMMAND(name, parameters, arguments, on_success)                                           \
    WRAP(cl_int, name, parameters)                                                                 \
    {                                                                                              \
        cl_int code = must_fail(FAULT_OPENCL)    ? CL_OUT_OF_RESOURCES                             \
                      : must_fail(FAULT_COMMAND) ? drop_command(q, event)                          \
                                                 : __real_##name arguments;                        \
        if (code == CL_SUCCESS) {                                                                  \
            faults.handles += event != NULL;                                                       \
            on_success;                                                                            \
        }                                                                                          \
        return code;                                                                               \
    }
#define TRANSFERS(name, pointer)                                                                   \
    COMMAND(                                                                                       \
        name,                                                                                      \
        (cl_command_queue q, cl_mem m, cl_bool blocks, size_t at, size_t n, pointer p, WAITING),   \
        (q, m, blocks, at, n, p, count, list, event), NOTHING)

__typeof__(clGetCommandQueueInfo) __real_clGetCommandQueueInfo;
__typeof__(clGetMemObjectInfo) __real_clGetMemObjectInfo;

static cl_int drop_command(cl_command_queue queue, cl_event *event)
{
    cl_context context;
    if (!event)
        return CL_SUCCESS;
    __real_clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    *event = clCreateUserEvent(context, NULL);
    return clSetUserEventStatus(*event, CL_OUT_OF_RESOURCES);
}

static void pretend_about_kernel(cl_uint what, void *value)
{
    if (what == CL_KERNEL_WORK_GROUP_SIZE && faults.kernel_group_limit)
        *(size_t *)value = faults.kernel_group_limit;
    /* Drivers count a few bytes of their own for a kernel that has no local memory. */
    if (what == CL_KERNEL_LOCAL_MEM_SIZE && faults.kernel_local_bytes && *(cl_ulong *)value > 16)
        *(cl_ulong *)value = faults.kernel_local_bytes;
}

static cl_int tell_sub_group_size(cl_kernel k, cl_device_id d, cl_uint what, size_t given_size,
                                  const void *given, ANSWERS)
{
    *(size_t *)value = faults.sub_group_size;
    return CL_SUCCESS;
}

WRAP(void *, clGetExtensionFunctionAddressForPlatform, (cl_platform_id p, const char *name))
{
    return faults.sub_group_size ? (void *)tell_sub_group_size
                                 : __real_clGetExtensionFunctionAddressForPlatform(p, name);
}

static const char **spoiled(const char **source)
{
    static const char *refused = "#error the driver refuses this", *idle;
    static char text[1 << 20];
    if (faults.refused_text && strstr(*source, faults.refused_text))
        return &refused;
    const char *kernel = strstr(*source, "void pscan_scan(");
    if (!faults.spoilt_text || !strstr(*source, faults.spoilt_text) || !kernel)
        return source;
    const char *body = strchr(kernel, '{') + 1;
    snprintf(text, sizeof text, "%.*s return; %s", (int)(body - *source), *source, body);
    idle = text;
    return &idle;
}

WRAP(cl_int, clWaitForEvents, (cl_uint n, const cl_event *events))
{
    if (faults.before_waiting)
        faults.before_waiting();
    return must_fail(FAULT_OPENCL) ? CL_OUT_OF_RESOURCES : __real_clWaitForEvents(n, events);
}

static void note_buffer(cl_mem_flags flags, size_t bytes)
{
    faults.handles++;
    faults.buffers++;
    faults.buffers_made++;
    faults.buffer_bytes += (long)bytes;
    faults.wrapped_for_writing +=
        flags & CL_MEM_USE_HOST_PTR && (~flags & (CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY));
}

WRAP(cl_int, clReleaseMemObject, (cl_mem buffer))
{
    size_t bytes = 0;
    __real_clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    faults.handles--;
    faults.buffers--;
    faults.buffer_bytes -= (long)bytes;
    return __real_clReleaseMemObject(buffer);
}

QUERIES(clGetDeviceInfo, cl_device_id)
QUERIES(clGetPlatformInfo, cl_platform_id)
QUERIES(clGetContextInfo, cl_context)
QUERIES(clGetCommandQueueInfo, cl_command_queue)
QUERIES(clGetMemObjectInfo, cl_mem)
QUERIES(clGetEventInfo, cl_event)
TRANSFERS(clEnqueueReadBuffer, void *)
TRANSFERS(clEnqueueWriteBuffer, const void *)
CALLS(clGetKernelWorkGroupInfo, (cl_kernel k, cl_device_id d, cl_uint what, ANSWERS),
      (k, d, what, size, value, written), pretend_about_kernel(what, value))
CALLS(clRetainContext, (cl_context c), (c), faults.handles++)
CALLS(clRetainCommandQueue, (cl_command_queue q), (q), faults.handles++)
CALLS(clRetainEvent, (cl_event e), (e), faults.handles++)
CALLS(clFlush, (cl_command_queue q), (q), NOTHING)
CALLS(clFinish, (cl_command_queue q), (q), NOTHING)
CALLS(clSetKernelArg, (cl_kernel k, cl_uint i, size_t n, const void *p), (k, i, n, p),
      faults.null_arguments |= (long)!p << i)
CALLS(clBuildProgram,
      (cl_program p, cl_uint n, const cl_device_id *d, const char *o, void (*f)(cl_program, void *),
       void *u),
      (p, n, d, o, f, u), faults.builds++)
COMMAND(clEnqueueNDRangeKernel,
        (cl_command_queue q, cl_kernel k, cl_uint n, const size_t *o, const size_t *g,
         const size_t *l, WAITING),
        (q, k, n, o, g, l, count, list, event), faults.launches++)
COMMAND(clEnqueueCopyBuffer,
        (cl_command_queue q, cl_mem a, cl_mem b, size_t i, size_t j, size_t n, WAITING),
        (q, a, b, i, j, n, count, list, event), NOTHING)
COMMAND(clEnqueueFillBuffer,
        (cl_command_queue q, cl_mem m, const void *p, size_t size, size_t at, size_t n, WAITING),
        (q, m, p, size, at, n, count, list, event), NOTHING)
COMMAND(clEnqueueMigrateMemObjects,
        (cl_command_queue q, cl_uint n, const cl_mem *m, cl_ulong f, WAITING),
        (q, n, m, f, count, list, event), NOTHING)
CREATES(void *, clEnqueueMapBuffer,
        (cl_command_queue q, cl_mem m, cl_bool b, cl_map_flags f, size_t at, size_t n, WAITING,
         cl_int *code),
        (q, m, b, f, at, n, count, list, event, code), NOTHING)
CREATES(cl_mem, clCreateBuffer, (cl_context c, cl_mem_flags f, size_t n, void *p, cl_int *code),
        (c, f, n, p, code), note_buffer(f, n))
CREATES(cl_command_queue, clCreateCommandQueue,
        (cl_context c, cl_device_id d, cl_ulong f, cl_int *code), (c, d, f, code), faults.handles++)
CREATES(cl_program, clCreateProgramWithSource,
        (cl_context c, cl_uint n, const char **s, const size_t *l, cl_int *code),
        (c, n, spoiled(s), l, code), faults.handles++)
CREATES(cl_kernel, clCreateKernel, (cl_program p, const char *name, cl_int *code), (p, name, code),
        faults.handles++)
RELEASES(clReleaseContext, cl_context)
RELEASES(clReleaseCommandQueue, cl_command_queue)
RELEASES(clReleaseProgram, cl_program)
RELEASES(clReleaseKernel, cl_kernel)
RELEASES(clReleaseEvent, cl_event)
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */
