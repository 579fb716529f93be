#include "runtime/host_queues.h"

#include "runtime/opencl.h"

#include <stdlib.h>

void courier_release(courier *c)
{
    if (c->mapped) {
        clEnqueueUnmapMemObject(c->queue, c->pinned, c->mapped, 0, NULL, NULL);
        clFinish(c->queue);
    }
    c->mapped = NULL;
    c->bytes = 0;
    release_buffer(&c->pinned);
    release_buffer(&c->input);
    release_buffer(&c->output);
}

void host_queues_free(host_queues *queues)
{
    if (!queues)
        return;
    for (int i = 0; i < MAX_COURIERS; i++) {
        courier_release(&queues->couriers[i]);
        release_queue(&queues->couriers[i].queue);
    }
    release_buffer(&queues->carries);
    release_buffer(&queues->result);
    release_queue(&queues->scans);
    free(queues);
}
