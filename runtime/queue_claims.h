/* The one reference that all plans together hold to a program's queue. OpenCL tells nobody when a
 * queue is released, but that reference is then the only one left. */
#ifndef RUNTIME_QUEUE_CLAIMS_H
#define RUNTIME_QUEUE_CLAIMS_H

#include "pscan.h"

pscan_status queue_claim(cl_command_queue queue);
void queue_end_claim(cl_command_queue queue);

/* Of a claimed queue: whether nothing but the claims keeps it alive. */
pscan_status queue_is_abandoned(cl_command_queue queue, bool *is_abandoned);

#endif
