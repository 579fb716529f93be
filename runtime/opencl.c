#include "runtime/opencl.h"

#include <pthread.h>
#include <stdlib.h>

#define NAMED(code)                                                                                \
    case code:                                                                                     \
        return #code

static const char *code_name(cl_int code)
{
    switch (code) {
        NAMED(CL_DEVICE_NOT_AVAILABLE);
        NAMED(CL_COMPILER_NOT_AVAILABLE);
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        NAMED(CL_OUT_OF_RESOURCES);
        NAMED(CL_OUT_OF_HOST_MEMORY);
        NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET);
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        NAMED(CL_INVALID_VALUE);
        NAMED(CL_INVALID_DEVICE);
        NAMED(CL_INVALID_CONTEXT);
        NAMED(CL_INVALID_COMMAND_QUEUE);
        NAMED(CL_INVALID_MEM_OBJECT);
        NAMED(CL_INVALID_ARG_SIZE);
        NAMED(CL_INVALID_WORK_GROUP_SIZE);
        NAMED(CL_INVALID_EVENT_WAIT_LIST);
        NAMED(CL_INVALID_EVENT);
        NAMED(CL_INVALID_BUFFER_SIZE);
    default:
        return "an OpenCL error";
    }
}

pscan_status opencl_failure(cl_int code, const char *call)
{
    bool memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY ||
                  code == CL_INVALID_BUFFER_SIZE;
    return fail(memory ? PSCAN_ERROR_MEMORY : PSCAN_ERROR_OPENCL, "%s failed with %s (%d)", call,
                code_name(code), code);
}

pscan_status opencl_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                           cl_mem *out)
{
    cl_int code;
    *out = clCreateBuffer(context, flags, bytes, host, &code);
    return opencl_status(code, "clCreateBuffer");
}

pscan_status opencl_queue(cl_context context, cl_device_id device, cl_command_queue *out)
{
    cl_int code;
    *out = clCreateCommandQueue(context, device, 0, &code);
    return opencl_status(code, "clCreateCommandQueue");
}

static pscan_status compile_failure(cl_program program, cl_device_id device)
{
    size_t bytes;
    TRY(OPENCL(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes));
    char *log = calloc(bytes + 1, 1);
    if (!log)
        return fail_no_memory();
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    set_error_message("the kernel did not compile:\n%s", log);
    free(log);
    return PSCAN_ERROR_BUILD;
}

pscan_status opencl_program(cl_context context, cl_device_id device, const char *source,
                            bool optimise, cl_program *out)
{
    cl_int code;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &code);
    TRY(opencl_status(code, "clCreateProgramWithSource"));
    /* -w, because some drivers print the number of warnings on the program's stderr. */
    code = clBuildProgram(program, 1, &device,
                          optimise ? "-cl-std=CL1.2 -w" : "-cl-std=CL1.2 -w -cl-opt-disable", NULL,
                          NULL);
    /* NVIDIA reports a kernel that its assembler refuses as a bad binary. */
    pscan_status status = code == CL_BUILD_PROGRAM_FAILURE || code == CL_INVALID_BINARY
                              ? compile_failure(program, device)
                              : opencl_status(code, "clBuildProgram");
    if (status)
        clReleaseProgram(program);
    else
        *out = program;
    return status;
}

pscan_status event_state(cl_event event, cl_int *state)
{
    return OPENCL(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof *state, state,
                  NULL);
}

pscan_status check_has_not_failed(cl_event event)
{
    cl_int state;
    TRY(event_state(event, &state));
    return opencl_status(state < 0 ? state : CL_SUCCESS, "a command on the device");
}

pscan_status as_incomplete(pscan_status status)
{
    if (status == PSCAN_OK || status == PSCAN_ERROR_INCOMPLETE)
        return status;
    return fail(PSCAN_ERROR_INCOMPLETE, "%s; the outputs may be partly written",
                pscan_error_message());
}

void release_buffer(cl_mem *buffer)
{
    if (*buffer)
        clReleaseMemObject(*buffer);
    *buffer = NULL;
}

void release_event(cl_event *event)
{
    if (*event)
        clReleaseEvent(*event);
    *event = NULL;
}

void release_queue(cl_command_queue *queue)
{
    if (*queue)
        clReleaseCommandQueue(*queue);
    *queue = NULL;
}

static bool forked;

static void note_fork(void)
{
    forked = true;
}

static void watch_for_fork(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}

bool is_forked_child(void)
{
    return forked;
}

pscan_status check_not_forked(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (forked)
        return fail(PSCAN_ERROR_UNSUPPORTED,
                    "OpenCL does not survive fork: exec a new program, or fork before pscan_open");
    pthread_once(&once, watch_for_fork);
    return PSCAN_OK;
}
