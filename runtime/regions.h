/* The memory that a call touches, on the device or on the host, and which overlaps it allows. */
#ifndef RUNTIME_REGIONS_H
#define RUNTIME_REGIONS_H

#include "runtime/views.h"

typedef struct {
    array_role role;
    const char *name;
    bool written;
    view view;
    extent extent;
    const void *root; /* the buffer; NULL in host memory */
    uint64_t origin;  /* of element [0][0][0], in bytes */
} region;

/* Finds the extent of a region that has its view, and refuses bad steps. */
pscan_status region_measure(region *r, bool is_strided);

/* Refuses any overlap that could spoil a result. *total_is_init: total is the very array that holds
 * the inits. */
pscan_status check_overlaps(const pscan_problem *problem, const region *regions, size_t count,
                            bool *total_is_init);

#endif
