/* Commands that the host waits for. Only its event tells that a command failed: clFinish may
 * succeed all the same, and so may the commands after it. */
#ifndef RUNTIME_EVENT_LOG_H
#define RUNTIME_EVENT_LOG_H

#include "gen/recipe.h"

/* Room for one call and the transfers around it. */
typedef struct {
    unsigned count;
    cl_event events[MAX_STEPS + 8];
} event_log;

/* Where a command that is about to be enqueued puts its event. */
cl_event *event_log_next(event_log *log);

/* Waits for every command and empties the log. Returns `status`, or if that is PSCAN_OK, the first
 * failure among the commands. */
pscan_status event_log_finish(event_log *log, pscan_status status);

#endif
