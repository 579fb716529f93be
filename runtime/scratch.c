#include "runtime/scratch.h"

#include "runtime/opencl.h"
#include "runtime/queue_claims.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    BLOCKS_PER_QUEUE = 8, /* kept for an out-of-order queue */
    MAX_RESERVATIONS = 64,
    STALE_LEASES = 16, /* a block that sat out this many is no longer needed */
    SMALLEST_BYTES = 4096
};

static void unlink_block(scratch_pool *pool, const scratch *block)
{
    scratch **link = &pool->blocks;
    while (*link != block)
        link = &(*link)->next;
    *link = block->next;
}

static void put_first(scratch_pool *pool, scratch *block)
{
    block->last_lease = pool->leases;
    block->next = pool->blocks;
    pool->blocks = block;
}

static void end_reservation(scratch *block)
{
    if (block->reserved)
        queue_end_claim(block->queue);
    block->reserved = false;
}

static void discard(scratch_pool *pool, scratch *block)
{
    unlink_block(pool, block);
    for (int kind = 0; kind < SCRATCH_KINDS; kind++)
        release_buffer(&block->buffers[kind]);
    release_event(&block->last);
    end_reservation(block);
    free(block);
}

void scratch_free(scratch_pool *pool)
{
    while (pool->blocks)
        discard(pool, pool->blocks);
}

/* Forgets a call that has ended. One that failed may have left tickets drawn. */
static pscan_status poll_block(scratch *block)
{
    cl_int state = CL_QUEUED;
    if (block->last)
        TRY(event_state(block->last, &state));
    if (state <= CL_COMPLETE)
        release_event(&block->last);
    if (state < CL_COMPLETE)
        block->epoch = LAST_EPOCH;
    return PSCAN_OK;
}

static pscan_status notice_released_queue(scratch *block)
{
    bool is_abandoned = false;
    if (block->reserved && !block->last)
        TRY(queue_is_abandoned(block->queue, &is_abandoned));
    if (is_abandoned)
        end_reservation(block);
    return PSCAN_OK;
}

/* Looks at one block for each lease, so that the pool shrinks after a burst at no call's expense.
 */
static pscan_status drop_a_stale_block(scratch_pool *pool)
{
    scratch *oldest = pool->blocks;
    while (oldest && oldest->next)
        oldest = oldest->next;
    if (!oldest || pool->leases - oldest->last_lease < STALE_LEASES)
        return PSCAN_OK;
    TRY(poll_block(oldest));
    TRY(notice_released_queue(oldest));
    if (oldest->last || oldest->reserved) {
        unlink_block(pool, oldest);
        put_first(pool, oldest);
    } else {
        discard(pool, oldest);
    }
    return PSCAN_OK;
}

static bool is_awaited(const scratch_request *request, cl_event event)
{
    for (cl_uint i = 0; i < request->wait_count; i++)
        if (request->wait_list[i] == event)
            return true;
    return false;
}

static bool fits(const scratch *block, const scratch_request *request)
{
    for (int kind = 0; kind < SCRATCH_KINDS; kind++)
        if (block->bytes[kind] < request->bytes[kind])
            return false;
    return true;
}

/* A block whose last call ends before this one starts in any case; a reserved one if there is. */
static scratch *find_predecessor(const scratch_pool *pool, const scratch_request *request)
{
    scratch *found = NULL;
    for (scratch *block = pool->blocks; block; block = block->next) {
        bool own = block->queue == request->queue;
        bool precedes = own && (request->in_order || !block->last);
        if (!precedes && !(block->last && is_awaited(request, block->last)))
            continue;
        if (own && block->reserved)
            return block;
        if (!found && !block->reserved && (own || fits(block, request)))
            found = block;
    }
    return found;
}

typedef struct {
    scratch *idle;  /* that no other queue has a claim to */
    scratch *ahead; /* of this queue, and sure to come free */
    unsigned owned;
} survey;

static pscan_status take_survey(const scratch_pool *pool, const scratch_request *request, survey *s)
{
    for (scratch *block = pool->blocks; block; block = block->next) {
        bool own = block->queue == request->queue;
        if (block->reserved && !own)
            continue;
        TRY(poll_block(block));
        s->owned += own;
        if (!block->last && (!s->idle || block->reserved))
            s->idle = block;
        else if (block->last && own && !block->gated && !(s->ahead && s->ahead->reserved))
            s->ahead = block;
    }
    return PSCAN_OK;
}

/* Lining up behind a gated call could deadlock, so past the limit such calls get surplus blocks. */
static pscan_status find_block(scratch_pool *pool, const scratch_request *request, scratch **out,
                               cl_event *after)
{
    survey s = {0};
    *out = find_predecessor(pool, request);
    if (*out)
        return poll_block(*out);
    TRY(take_survey(pool, request, &s));
    bool is_full = s.owned >= BLOCKS_PER_QUEUE;
    *out = s.idle;
    if (s.ahead && (s.ahead->reserved || (!s.idle && is_full))) {
        *out = s.ahead;
        *after = s.ahead->last;
    }
    if (*out)
        return PSCAN_OK;
    *out = calloc(1, sizeof **out);
    if (!*out)
        return fail_no_memory();
    (*out)->surplus = is_full;
    put_first(pool, *out);
    return PSCAN_OK;
}

static pscan_status replace_buffer(const pscan_context *ps, scratch *block, scratch_kind kind,
                                   uint64_t bytes)
{
    cl_mem larger;
    /* Status words start at zero, which is no call's epoch. */
    void *zeros = kind == SCRATCH_STATUS ? calloc(bytes, 1) : NULL;
    if (kind == SCRATCH_STATUS && !zeros)
        return fail_no_memory();
    pscan_status status = context_buffer(ps, bytes, zeros, &larger);
    free(zeros);
    TRY(status);
    release_buffer(&block->buffers[kind]);
    block->buffers[kind] = larger;
    block->bytes[kind] = bytes;
    return PSCAN_OK;
}

/* Calls in flight keep the smaller buffers alive, and doubling keeps their sum in proportion. */
static pscan_status grow(const scratch_request *request, scratch *block, scratch_kind kind)
{
    uint64_t needed = MAX(request->bytes[kind], SMALLEST_BYTES), doubled = 2 * block->bytes[kind];
    if (block->last && doubled > needed && !replace_buffer(request->ps, block, kind, doubled))
        return PSCAN_OK;
    return replace_buffer(request->ps, block, kind, needed);
}

pscan_status scratch_lease(scratch_pool *pool, const scratch_request *request, scratch **block,
                           cl_event *after)
{
    *after = NULL;
    TRY(drop_a_stale_block(pool));
    TRY(find_block(pool, request, block, after));
    pscan_status status = PSCAN_OK;
    for (int kind = 0; kind < SCRATCH_KINDS && !status; kind++)
        if ((*block)->bytes[kind] < request->bytes[kind])
            status = grow(request, *block, (scratch_kind)kind);
    if (status)
        scratch_return(pool, request, *block, NULL);
    return status;
}

static bool is_gated(const scratch_request *request, const scratch *block)
{
    /* A call on another queue may be held up by anything on that one. */
    if (block->last && (block->gated || block->queue != request->queue))
        return true;
    for (cl_uint i = 0; i < request->wait_count; i++) {
        cl_int state;
        cl_event event = request->wait_list[i];
        if (event != block->last && (event_state(event, &state) || state != CL_COMPLETE))
            return true;
    }
    return false;
}

void scratch_return(scratch_pool *pool, const scratch_request *request, scratch *block,
                    cl_event last)
{
    if (block->surplus || (last && clRetainEvent(last) != CL_SUCCESS)) {
        discard(pool, block);
    } else if (last) {
        block->gated = request->in_order || is_gated(request, block);
        block->queue = request->queue;
        release_event(&block->last);
        block->last = last;
        pool->leases++;
        unlink_block(pool, block);
        put_first(pool, block);
    }
}

/* On PoCL, a buffer holds a reference to the queue that used it last. This moves that elsewhere. */
static pscan_status touch(const scratch *block, cl_command_queue queue)
{
    for (int kind = 0; kind < SCRATCH_KINDS; kind++)
        if (block->buffers[kind])
            TRY(OPENCL(clEnqueueMigrateMemObjects, queue, 1, &block->buffers[kind], 0, 0, NULL,
                       NULL));
    return PSCAN_OK;
}

pscan_status scratch_review(scratch_pool *pool, scratch_request *request,
                            cl_command_queue own_queue, bool *is_met)
{
    unsigned others = 0;
    *is_met = false;
    for (scratch *block = pool->blocks, *next; block; block = next) {
        next = block->next;
        TRY(poll_block(block));
        if (block->reserved && block->queue == request->queue) {
            *is_met = true;
            for (int kind = 0; kind < SCRATCH_KINDS; kind++) {
                *is_met &= block->bytes[kind] >= request->bytes[kind];
                request->bytes[kind] = MAX(request->bytes[kind], block->bytes[kind]);
            }
            continue;
        }
        if (block->reserved && !block->last)
            TRY(touch(block, own_queue));
        TRY(notice_released_queue(block));
        if (block->reserved && ++others >= MAX_RESERVATIONS)
            end_reservation(block);
        if (!block->reserved && !block->last)
            discard(pool, block);
    }
    return PSCAN_OK;
}

pscan_status scratch_reserve(scratch_pool *pool, scratch_pool *from, cl_command_queue queue)
{
    scratch *block = from->blocks, *earlier = pool->blocks;
    TRY(queue_claim(queue));
    while (earlier && !(earlier->reserved && earlier->queue == queue))
        earlier = earlier->next;
    if (earlier)
        discard(pool, earlier);
    unlink_block(from, block);
    block->queue = queue;
    block->reserved = true;
    put_first(pool, block);
    return PSCAN_OK;
}
