/* pscan_run, with what MPI needs besides. */
#ifndef RUNTIME_RUN_H
#define RUNTIME_RUN_H

#include "pscan.h"

typedef struct {
    pscan_plan *plan;
    const void *input;
    void *output;
    size_t count;
    const void *init;
    void *total;
    size_t first_index;             /* of input[0], as hooks see it */
    bool scaled_init, scaled_total; /* these point to a scaled_product */
    bool has_written;               /* the output may have changed */
} flat_call;

pscan_status flat_call_check(const flat_call *call);

/* Checks it too. Its status is never PSCAN_ERROR_INCOMPLETE; has_written tells that. */
pscan_status flat_call_run(flat_call *call);

#endif
