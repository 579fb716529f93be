#include "runtime/depot.h"

#include "runtime/opencl.h"

#include <stdlib.h>

void courier_release(courier *c)
{
    if (c->mapped) {
        clEnqueueUnmapMemObject(c->queue, c->pinned, c->mapped, 0, NULL, NULL);
        clFinish(c->queue);
    }
    release_buffer(&c->pinned);
    for (array_role role = 0; role < ARRAY_ROLES; role++)
        release_buffer(&c->buffers[role]);
    *c = (courier){.queue = c->queue};
}

void depots_free(depot *list)
{
    for (depot *next; list; list = next) {
        next = list->next;
        for (int i = 0; i < MAX_COURIERS; i++) {
            courier_release(&list->couriers[i]);
            release_queue(&list->couriers[i].queue);
        }
        release_buffer(&list->carries);
        release_queue(&list->scans);
        free(list);
    }
}
