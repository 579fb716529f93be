/* Cuts a call on host arrays into pieces that the device can take, with the bits of a single call.
 */
#ifndef RUNTIME_CUTS_H
#define RUNTIME_CUTS_H

#include "runtime/piece.h"

typedef struct {
    host_piece whole; /* its plan, arrays and place */
    bool scaled_init; /* the init is a scaled_product */
    const pscan_extra *extra;
    bool has_written; /* the caller's arrays may have changed */
} device_call;

/* Its status is never PSCAN_ERROR_INCOMPLETE; has_written tells that. */
pscan_status run_on_device(device_call *call, size_t extra_count);

#endif
