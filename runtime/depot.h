/* The queues and buffers that one call on host arrays uses. A context keeps those of finished calls
 * for later ones. */
#ifndef RUNTIME_DEPOT_H
#define RUNTIME_DEPOT_H

#include "gen/kernel_interface.h"
#include "gen/shape.h"

enum { MAX_COURIERS = 8, CARRY_SLOTS = MAX_ELEMENTS_LOG2 + 3 };

/* Carries one piece at a time to the device and back, through pinned memory. */
typedef struct {
    cl_command_queue queue;
    cl_mem pinned;
    void *mapped;
    size_t pinned_bytes;
    cl_mem buffers[ARRAY_ROLES];
    size_t bytes[ARRAY_ROLES];
} courier;

typedef struct depot {
    struct depot *next;
    cl_command_queue scans;
    cl_mem carries; /* CARRY_SLOTS accumulators; NULL until an array comes in pieces */
    courier couriers[MAX_COURIERS];
} depot;

void courier_release(courier *c);

/* Frees the whole list. */
void depots_free(depot *list);

#endif
