#include "runtime/queue_claims.h"

#include "runtime/opencl.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct claimed_queue {
    struct claimed_queue *next;
    cl_command_queue queue;
    size_t claims;
} claimed_queue;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static claimed_queue *claimed;

/* The link to the queue's entry, or the list's last one. */
static claimed_queue **link_to(cl_command_queue queue)
{
    claimed_queue **link = &claimed;
    while (*link && (*link)->queue != queue)
        link = &(*link)->next;
    return link;
}

static pscan_status add_entry(claimed_queue **link, cl_command_queue queue)
{
    claimed_queue *entry = calloc(1, sizeof *entry);
    pscan_status status = entry ? OPENCL(clRetainCommandQueue, queue) : fail_no_memory();
    if (status) {
        free(entry);
        return status;
    }
    entry->queue = queue;
    *link = entry;
    return PSCAN_OK;
}

pscan_status queue_claim(cl_command_queue queue)
{
    pthread_mutex_lock(&lock);
    claimed_queue **link = link_to(queue);
    pscan_status status = *link ? PSCAN_OK : add_entry(link, queue);
    if (*link)
        (*link)->claims++;
    pthread_mutex_unlock(&lock);
    return status;
}

void queue_end_claim(cl_command_queue queue)
{
    pthread_mutex_lock(&lock);
    claimed_queue **link = link_to(queue), *entry = *link;
    bool is_last = entry && --entry->claims == 0;
    if (is_last)
        *link = entry->next;
    pthread_mutex_unlock(&lock);
    if (is_last) {
        clReleaseCommandQueue(queue);
        free(entry);
    }
}

pscan_status queue_is_abandoned(cl_command_queue queue, bool *is_abandoned)
{
    cl_uint references = 0;
    TRY(OPENCL(clGetCommandQueueInfo, queue, CL_QUEUE_REFERENCE_COUNT, sizeof references,
               &references, NULL));
    *is_abandoned = references == 1;
    return PSCAN_OK;
}
