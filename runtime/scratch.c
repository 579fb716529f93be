#include "runtime/scratch.h"

#include "runtime/opencl.h"

#include <stdlib.h>
#include <sys/param.h>

/* An out-of-order queue gets this many blocks before its calls line up behind each other. */
enum { BLOCKS_PER_QUEUE = 8, SMALLEST_BYTES = 4096 };

void scratch_discard(scratch **pool, scratch *block)
{
    while (*pool != block)
        pool = &(*pool)->next;
    *pool = block->next;
    for (int kind = 0; kind < SCRATCH_KINDS; kind++)
        release_buffer(&block->buffers[kind]);
    release_event(&block->last);
    free(block);
}

/* Forgets the events that have completed, and drops the blocks whose calls failed. */
static pscan_status collect(scratch **pool)
{
    for (scratch *block = *pool, *next; block; block = next) {
        cl_int state = CL_QUEUED;
        next = block->next;
        if (block->last)
            TRY(OPENCL(clGetEventInfo, block->last, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state,
                       &state, NULL));
        if (state == CL_COMPLETE)
            release_event(&block->last);
        else if (state < 0)
            scratch_discard(pool, block);
    }
    return PSCAN_OK;
}

static scratch *find_block(scratch *pool, const scratch_request *request, cl_event *after)
{
    scratch *idle = NULL, *busy = NULL;
    unsigned owned = 0;
    for (scratch *block = pool; block; block = block->next) {
        bool own = block->queue == request->queue, usable = request->in_order || !block->last;
        owned += own;
        if (own && block->reserved && usable)
            return block;
        if (own ? usable : !block->last && !block->reserved)
            idle = idle && !own ? idle : block;
        else if (own && !block->gated && (!busy || block->reserved))
            busy = block;
    }
    if (busy && (busy->reserved || (!idle && owned >= BLOCKS_PER_QUEUE))) {
        *after = busy->last;
        return busy;
    }
    return idle;
}

static pscan_status grow(scratch *block, scratch_kind kind, const scratch_request *request)
{
    uint64_t bytes = MAX(request->bytes[kind], SMALLEST_BYTES);
    release_buffer(&block->buffers[kind]);
    block->bytes[kind] = 0;
    /* Status words start at zero, which is no call's epoch. */
    void *zeros = kind == SCRATCH_STATUS ? calloc(bytes, 1) : NULL;
    if (kind == SCRATCH_STATUS && !zeros)
        return fail_no_memory();
    pscan_status status =
        opencl_buffer(request->context, CL_MEM_READ_WRITE | (zeros ? CL_MEM_COPY_HOST_PTR : 0),
                      bytes, zeros, &block->buffers[kind]);
    free(zeros);
    if (!status)
        block->bytes[kind] = bytes;
    return status;
}

pscan_status scratch_lease(scratch **pool, const scratch_request *request, scratch **block,
                           cl_event *after)
{
    TRY(collect(pool));
    *after = NULL;
    scratch *found = find_block(*pool, request, after);
    if (!found) {
        found = calloc(1, sizeof *found);
        if (!found)
            return fail_no_memory();
        found->next = *pool;
        *pool = found;
    }
    found->queue = request->queue;
    for (int kind = 0; kind < SCRATCH_KINDS; kind++)
        if (found->bytes[kind] < request->bytes[kind])
            TRY(grow(found, (scratch_kind)kind, request));
    *block = found;
    return PSCAN_OK;
}
