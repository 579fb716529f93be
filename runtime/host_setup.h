/* Makes what pscan_run keeps in a context, on first use. The caller holds host_lock. */
#ifndef RUNTIME_HOST_SETUP_H
#define RUNTIME_HOST_SETUP_H

#include "runtime/context.h"
#include "runtime/host_queues.h"

pscan_status host_queues_get(pscan_context *ps, host_queues **out);

/* Makes the courier's buffers at least this large. */
pscan_status courier_reserve(pscan_context *ps, courier *c, size_t bytes);

#endif
