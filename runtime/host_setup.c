#include "runtime/host_setup.h"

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
    if (!q->carries)
        TRY(context_buffer(ps, (size_t)CARRY_SLOTS * MAX_VALUE_BYTES, NULL, &q->carries));
    if (!q->result)
        TRY(context_buffer(ps, MAX_VALUE_BYTES, NULL, &q->result));
    return PSCAN_OK;
}

pscan_status courier_reserve(pscan_context *ps, courier *c, size_t bytes)
{
    if (c->bytes >= bytes)
        return PSCAN_OK;
    courier_release(c);
    if (!c->queue)
        TRY(opencl_queue(ps->context, ps->device, &c->queue));
    TRY(opencl_buffer(ps->context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &c->pinned));
    TRY(context_buffer(ps, bytes, NULL, &c->input));
    TRY(context_buffer(ps, bytes, NULL, &c->output));
    cl_int code;
    c->mapped = clEnqueueMapBuffer(c->queue, c->pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                   bytes, 0, NULL, NULL, &code);
    TRY(opencl_status(code, "clEnqueueMapBuffer"));
    c->bytes = bytes;
    return PSCAN_OK;
}
