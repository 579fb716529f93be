/* The size from which host arrays go to the device. Smaller ones stay on the calling thread. */
#ifndef RUNTIME_TAKEOVER_H
#define RUNTIME_TAKEOVER_H

#include "runtime/plan.h"

/* A call's time on the host and through the device, in microseconds. */
typedef struct {
    uint64_t elements;
    double host, device;
} timing;

#define NO_TAKEOVER (MAX_ELEMENTS + 1)

/* From timings in order of size, of which there is at least one: the elements from which the device
 * is faster, or NO_TAKEOVER. */
uint64_t takeover_between(const timing *timings, size_t count);

/* Whether the host gives the device's bits for this plan. */
bool host_can_stand_in(const pscan_plan *plan);

bool stays_on_host(pscan_plan *plan, dimensions size);

enum { TAKEOVER_TEXT_BYTES = 128 };
void takeover_explain(pscan_plan *plan, dimensions size, char text[TAKEOVER_TEXT_BYTES]);

#endif
