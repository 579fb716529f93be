/* pscan_run for devices with memory of their own. One core cannot fill pinned memory as fast as
 * the bus empties it, so each lane has a thread. */
#include "runtime/opencl.h"
#include "runtime/pieces.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { PIECE_BYTES = 8 << 20 };

typedef struct {
    const host_call *call;
    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
    size_t next_piece, turn; /* the next to be taken, and to be enqueued */
    pscan_status status;
    char message[512];
} pipeline;

typedef struct {
    pipeline *shared;
    transfer_lane *lane;
    pthread_t thread;
} carrier;

static pscan_status upload(const host_call *call, transfer_lane *lane, piece_range range,
                           cl_event *uploaded)
{
    size_t bytes = range.count * call->input_bytes;
    if (!call->input)
        return PSCAN_OK;
    memcpy(lane->mapped, call->input + range.first * call->input_bytes, bytes);
    TRY(OPENCL(clEnqueueWriteBuffer, lane->queue, lane->input, CL_FALSE, 0, bytes, lane->mapped, 0,
               NULL, uploaded));
    return OPENCL(clFlush, lane->queue);
}

static pscan_status scan_in_turn(pipeline *p, transfer_lane *lane, size_t number, cl_event uploaded,
                                 cl_event *scanned)
{
    pthread_mutex_lock(&p->lock);
    while (p->turn != number && !p->status)
        pthread_cond_wait(&p->turn_passed, &p->lock);
    pscan_status status = p->status;
    if (!status)
        status = piece_enqueue(p->call, number, uploaded ? lane->input : NULL, lane->output,
                               uploaded, scanned);
    if (!status)
        status = OPENCL(clFlush, p->call->queues->scans);
    p->turn += !status;
    pthread_cond_broadcast(&p->turn_passed);
    pthread_mutex_unlock(&p->lock);
    return status;
}

static pscan_status download(const host_call *call, transfer_lane *lane, piece_range range,
                             cl_event scanned)
{
    size_t bytes = range.count * call->output_bytes;
    if (!bytes)
        return OPENCL(clWaitForEvents, 1, &scanned);
    TRY(OPENCL(clEnqueueReadBuffer, lane->queue, lane->output, CL_TRUE, 0, bytes, lane->mapped, 1,
               &scanned, NULL));
    memcpy(call->output + range.first * call->output_bytes, lane->mapped, bytes);
    return PSCAN_OK;
}

static pscan_status carry_piece(pipeline *p, transfer_lane *lane, size_t number)
{
    piece_range range = piece_at(p->call, number);
    cl_event uploaded = NULL, scanned = NULL;
    pscan_status status = upload(p->call, lane, range, &uploaded);
    if (!status)
        status = scan_in_turn(p, lane, number, uploaded, &scanned);
    if (!status)
        status = download(p->call, lane, range, scanned);
    if (status)
        clFinish(lane->queue);
    release_event(&uploaded);
    release_event(&scanned);
    return status;
}

static void *carry_pieces(void *data)
{
    const carrier *self = data;
    pipeline *p = self->shared;
    for (pscan_status status = PSCAN_OK;;) {
        pthread_mutex_lock(&p->lock);
        if (status && !p->status) {
            p->status = status;
            snprintf(p->message, sizeof p->message, "%s", pscan_error_message());
            pthread_cond_broadcast(&p->turn_passed);
        }
        size_t number = p->status ? p->call->piece_count : p->next_piece++;
        pthread_mutex_unlock(&p->lock);
        if (number >= p->call->piece_count)
            return NULL;
        status = carry_piece(p, self->lane, number);
    }
}

pscan_status run_through_lanes(host_call *call)
{
    pscan_context *ps = call->plan->ps;
    pieces_cut(call, MIN(PIECE_BYTES, ps->info.memory_bytes / 8 / MAX_LANES));
    size_t lanes = MIN(call->piece_count, MAX_LANES), started = 1;
    pipeline p = {call, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .status = PSCAN_OK};
    carrier carriers[MAX_LANES];
    for (size_t i = 0; i < MAX_LANES; i++)
        carriers[i] = (carrier){.shared = &p, .lane = &call->queues->lanes[i]};
    for (size_t i = 0; i < lanes; i++) {
        TRY(lane_reserve(ps, carriers[i].lane,
                         call->piece_length * MAX(call->input_bytes, call->output_bytes)));
    }
    /* If a thread cannot start, those that did take its pieces. */
    while (started < lanes &&
           pthread_create(&carriers[started].thread, NULL, carry_pieces, &carriers[started]) == 0)
        started++;
    carry_pieces(&carriers[0]);
    while (--started)
        pthread_join(carriers[started].thread, NULL);
    pthread_cond_destroy(&p.turn_passed);
    pthread_mutex_destroy(&p.lock);
    return p.status ? fail(p.status, "%s", p.message) : PSCAN_OK;
}
