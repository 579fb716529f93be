#include "runtime/host_queues.h"

#include "runtime/opencl.h"

#include <stdlib.h>

pscan_status host_queues_get(pscan_context *ps, host_queues **out)
{
    if (!ps->host_queues)
        ps->host_queues = calloc(1, sizeof *ps->host_queues);
    host_queues *q = *out = ps->host_queues;
    if (!q)
        return fail_no_memory();
    if (!q->scans)
        TRY(opencl_queue(ps->context, ps->device, &q->scans));
    if (!q->seeds)
        TRY(context_buffer(ps, (size_t)SEED_SLOTS * MAX_VALUE_BYTES, NULL, &q->seeds));
    if (!q->result)
        TRY(context_buffer(ps, MAX_VALUE_BYTES, NULL, &q->result));
    return PSCAN_OK;
}

void lane_release(transfer_lane *lane)
{
    if (lane->mapped) {
        clEnqueueUnmapMemObject(lane->queue, lane->pinned, lane->mapped, 0, NULL, NULL);
        clFinish(lane->queue);
    }
    lane->mapped = NULL;
    lane->bytes = 0;
    release_buffer(&lane->pinned);
    release_buffer(&lane->input);
    release_buffer(&lane->output);
}

pscan_status lane_reserve(pscan_context *ps, transfer_lane *lane, size_t bytes)
{
    if (lane->bytes >= bytes)
        return PSCAN_OK;
    lane_release(lane);
    if (!lane->queue)
        TRY(opencl_queue(ps->context, ps->device, &lane->queue));
    TRY(opencl_buffer(ps->context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &lane->pinned));
    TRY(context_buffer(ps, bytes, NULL, &lane->input));
    TRY(context_buffer(ps, bytes, NULL, &lane->output));
    cl_int code;
    lane->mapped = clEnqueueMapBuffer(lane->queue, lane->pinned, CL_TRUE,
                                      CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &code);
    TRY(opencl_status(code, "clEnqueueMapBuffer"));
    lane->bytes = bytes;
    return PSCAN_OK;
}

void host_queues_free(host_queues *queues)
{
    if (!queues)
        return;
    for (int i = 0; i < MAX_LANES; i++) {
        lane_release(&queues->lanes[i]);
        release_queue(&queues->lanes[i].queue);
    }
    release_buffer(&queues->seeds);
    release_buffer(&queues->result);
    release_queue(&queues->scans);
    free(queues);
}
