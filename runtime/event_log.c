#include "runtime/event_log.h"

#include "runtime/opencl.h"

cl_event *event_log_next(event_log *log)
{
    log->events[log->count] = NULL;
    return &log->events[log->count++];
}

pscan_status event_log_finish(event_log *log, pscan_status status)
{
    /* The last first, so that the thread sleeps only once. */
    for (unsigned i = log->count; i--;) {
        cl_int code = log->events[i] ? clWaitForEvents(1, &log->events[i]) : CL_SUCCESS;
        if (!status && code != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
            status = opencl_status(code, "clWaitForEvents");
    }
    for (unsigned i = 0; i < log->count; i++) {
        if (!status && log->events[i])
            status = check_has_not_failed(log->events[i]);
        release_event(&log->events[i]);
    }
    log->count = 0;
    return status;
}
