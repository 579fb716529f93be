/* The tuner's end of the worker: starting it, asking it, and giving up on it. */
#ifndef TUNER_MEASURE_LINK_H
#define TUNER_MEASURE_LINK_H

#include "tuner/measure/protocol.h"

#include <sys/types.h>

typedef struct {
    unsigned device;
    const char *source_path;
    double patience;          /* seconds for one request */
    double stop_time;         /* on seconds_now's clock: nothing runs past this */
    void (*tick)(void *data); /* called while waiting */
    void *data;
    pid_t pid; /* 0 while there is no worker */
    int socket;
} worker_link;

/* A worker that fails in any way is replaced at the next request, as its memory is suspect. */
outcome link_ask(worker_link *link, const request *r, reply *out);
void link_close(worker_link *link);

#endif
