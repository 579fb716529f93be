/* OpenCL's error codes as pscan's. */
#ifndef RUNTIME_OPENCL_H
#define RUNTIME_OPENCL_H

#include "gen/error.h"

/* Records that `call` failed, and returns the status for it. */
pscan_status opencl_failure(cl_int code, const char *call);

static inline pscan_status opencl_status(cl_int code, const char *call)
{
    if (code == CL_SUCCESS)
        return PSCAN_OK;
    return opencl_failure(code, call) == PSCAN_ERROR_MEMORY ? PSCAN_ERROR_MEMORY
                                                            : PSCAN_ERROR_OPENCL;
}

#define OPENCL(function, ...) opencl_status(function(__VA_ARGS__), #function)

pscan_status opencl_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                           cl_mem *out);
pscan_status opencl_queue(cl_context context, cl_device_id device, cl_command_queue *out);

/* Builds source; a compile error carries the compiler's log. */
pscan_status opencl_program(cl_context context, cl_device_id device, const char *source,
                            bool optimise, cl_program *out);

/* *state is CL_COMPLETE once the command is done, and negative if it failed. */
pscan_status event_state(cl_event event, cl_int *state);
pscan_status check_has_not_failed(cl_event event);

/* Turns a failure into PSCAN_ERROR_INCOMPLETE, and says so in its message. */
pscan_status as_incomplete(pscan_status status);

/* These take a handle that may be NULL, and leave it so. */
void release_buffer(cl_mem *buffer);
void release_event(cl_event *event);
void release_queue(cl_command_queue *queue);

/* A driver's threads do not survive fork, so a child must not touch OpenCL once its parent has. */
pscan_status check_not_forked(void);
bool is_forked_child(void);

#endif
