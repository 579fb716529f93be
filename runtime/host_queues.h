/* The queues and buffers that pscan_run keeps in a context. The caller holds host_lock. */
#ifndef RUNTIME_HOST_QUEUES_H
#define RUNTIME_HOST_QUEUES_H

#include "runtime/context.h"

enum { MAX_COURIERS = 8, CARRY_SLOTS = 44 };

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

pscan_status host_queues_get(pscan_context *ps, host_queues **out);

/* Makes the courier's buffers at least this large. */
pscan_status courier_reserve(pscan_context *ps, courier *c, size_t bytes);
void courier_release(courier *c);
void host_queues_free(host_queues *queues);

#endif
