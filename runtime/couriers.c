/* pscan_run for devices with memory of their own. One core cannot fill pinned memory as fast as
 * the bus empties it, so each courier has a thread. */
#include "runtime/host_setup.h"
#include "runtime/opencl.h"
#include "runtime/pieces.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { PIECE_BYTES = 8 << 20 };

typedef struct {
    host_call *call;
    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
    size_t next_piece, turn; /* the next to be taken, and to be enqueued */
    pscan_status status;
    char message[512];
} pipeline;

typedef struct {
    pipeline *shared;
    courier *courier;
    pthread_t thread;
} courier_thread;

static pscan_status upload(const host_call *call, courier *c, piece_range range, event_log *log)
{
    size_t bytes = range.count * call->input_bytes;
    if (!call->input)
        return PSCAN_OK;
    memcpy(c->mapped, call->input + range.first * call->input_bytes, bytes);
    return OPENCL(clEnqueueWriteBuffer, c->queue, c->input, CL_FALSE, 0, bytes, c->mapped, 0, NULL,
                  event_log_next(log));
}

static pscan_status scan_in_turn(pipeline *p, courier *c, size_t number, event_log *log)
{
    pthread_mutex_lock(&p->lock);
    while (p->turn != number && !p->status)
        pthread_cond_wait(&p->turn_passed, &p->lock);
    pscan_status status = p->status;
    if (!status)
        status =
            piece_enqueue(p->call, number, p->call->input ? c->input : NULL, c->output, log, NULL);
    if (!status)
        status = OPENCL(clFlush, p->call->queues->scans);
    p->turn += !status;
    pthread_cond_broadcast(&p->turn_passed);
    pthread_mutex_unlock(&p->lock);
    return status;
}

static pscan_status download(const host_call *call, courier *c, piece_range range, event_log *log)
{
    if (!call->output_bytes)
        return PSCAN_OK;
    return OPENCL(clEnqueueReadBuffer, c->queue, c->output, CL_FALSE, 0,
                  range.count * call->output_bytes, c->mapped, 0, NULL, event_log_next(log));
}

/* Each stage is awaited before the next, which thus never waits for a command that has failed.
 * The other couriers keep the device busy meanwhile. */
static pscan_status deliver_piece(pipeline *p, courier *c, size_t number)
{
    host_call *call = p->call;
    piece_range range = piece_at(call, number);
    event_log log = {0};
    TRY(event_log_finish(&log, upload(call, c, range, &log)));
    TRY(event_log_finish(&log, scan_in_turn(p, c, number, &log)));
    TRY(event_log_finish(&log, download(call, c, range, &log)));
    if (call->output_bytes) {
        call->has_written = true;
        memcpy(call->output + range.first * call->output_bytes, c->mapped,
               range.count * call->output_bytes);
    }
    return PSCAN_OK;
}

static void *deliver_pieces(void *data)
{
    const courier_thread *self = data;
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
        status = deliver_piece(p, self->courier, number);
        if (status) /* in case it was the wait that failed */
            clFinish(self->courier->queue);
    }
}

/* All before the first piece, so that a lack of memory leaves the output as it was. */
static pscan_status reserve_couriers(const host_call *call, size_t count)
{
    courier *couriers = call->queues->couriers;
    size_t bytes = call->piece_length * MAX(call->input_bytes, call->output_bytes);
    pscan_status status = PSCAN_OK;
    for (size_t i = 0; i < count && !status; i++)
        status = courier_reserve(call->plan->ps, &couriers[i], bytes);
    for (size_t i = 0; i < count && status; i++)
        courier_release(&couriers[i]);
    return status;
}

pscan_status run_through_couriers(host_call *call)
{
    pscan_context *ps = call->plan->ps;
    pieces_cut(call, MIN(PIECE_BYTES, ps->info.memory_bytes / 8 / MAX_COURIERS));
    size_t count = MIN(call->piece_count, MAX_COURIERS), started = 1;
    pipeline p = {call, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .status = PSCAN_OK};
    courier_thread threads[MAX_COURIERS];
    for (size_t i = 0; i < MAX_COURIERS; i++)
        threads[i] = (courier_thread){.shared = &p, .courier = &call->queues->couriers[i]};
    TRY(reserve_couriers(call, count));
    /* If a thread cannot start, those that did take its pieces. */
    while (started < count &&
           pthread_create(&threads[started].thread, NULL, deliver_pieces, &threads[started]) == 0)
        started++;
    deliver_pieces(&threads[0]);
    while (--started)
        pthread_join(threads[started].thread, NULL);
    pthread_cond_destroy(&p.turn_passed);
    pthread_mutex_destroy(&p.lock);
    return p.status ? fail(p.status, "%s", p.message) : PSCAN_OK;
}
