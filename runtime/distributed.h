/* What libpscan offers libpscan_mpi. It is exported, but private to one version of the two. */
#ifndef RUNTIME_DISTRIBUTED_H
#define RUNTIME_DISTRIBUTED_H

#include "pscan.h"

typedef struct {
    size_t rank, size; /* size is 0 if the group is unusable */
    /* Collects `bytes` from every rank, in rank order. `all` is NULL if it could not be allocated.
     */
    bool (*gather)(void *data, const void *own, void *all, size_t bytes);
    void *data;
} pscan_private_group;

pscan_status pscan_private_run_in_group(pscan_plan *plan, const pscan_private_group *group,
                                        const void *input, void *output, size_t count,
                                        const void *init, void *total);

#endif
