/* The queues and buffers that pscan_run keeps in a context. The caller holds host_lock. */
#ifndef RUNTIME_HOST_QUEUES_H
#define RUNTIME_HOST_QUEUES_H

#include "gen/shape.h"

enum { MAX_COURIERS = 8, CARRY_SLOTS = MAX_ELEMENTS_LOG2 + 3 };

/* Carries one piece at a time to the device and back, through pinned memory. */
typedef struct {
    cl_command_queue queue;
    cl_mem pinned, input, output;
    void *mapped;
    size_t bytes;
} courier;

typedef struct host_queues {
    cl_command_queue scans;
    cl_mem carries; /* CARRY_SLOTS accumulators */
    cl_mem result;  /* a reduction's output */
    courier couriers[MAX_COURIERS];
} host_queues;

void courier_release(courier *c);
void host_queues_free(host_queues *queues);

#endif
