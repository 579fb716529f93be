#include "runtime/pipeline.h"

#include "runtime/arguments.h"
#include "runtime/courier.h"
#include "runtime/opencl.h"
#include "runtime/piece_carries.h"
#include "runtime/plan_kernels.h"
#include "runtime/wrapping.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

pscan_status pipeline_open(pipeline *p, pscan_context *ps, const pscan_extra *extra, size_t count)
{
    *p = (pipeline){ps,
                    extra,
                    count,
                    .courier_count = MAX_COURIERS,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .turn_passed = PTHREAD_COND_INITIALIZER};
    pthread_mutex_lock(&ps->host_lock);
    p->depot = ps->idle_depots;
    if (p->depot)
        ps->idle_depots = p->depot->next;
    pthread_mutex_unlock(&ps->host_lock);
    if (!p->depot)
        p->depot = calloc(1, sizeof *p->depot);
    if (!p->depot)
        return fail_no_memory();
    return p->depot->scans ? PSCAN_OK : opencl_queue(ps->context, ps->device, &p->depot->scans);
}

static arrangement arrangement_of(const host_piece *piece, bool is_wrapped)
{
    arrangement call = piece_arrange(piece, is_wrapped ? &piece->arrays.strides : NULL);
    call.form.is_strided |= piece->place.index_step > 1 && piece->plan->problem.hooks;
    return call;
}

/* The earlier pieces have been enqueued, so an appending one now knows its place. */
static void place_outputs(host_piece *piece, uint64_t rows)
{
    const int64_t step = piece->arrays.strides.output.count; /* a view of one row has none */
    piece->place.first_output = rows * piece->arrays.size.inner;
    if (piece->arrays.arrays[ARRAY_OUTPUT])
        piece->arrays.arrays[ARRAY_OUTPUT] =
            (char *)piece->arrays.arrays[ARRAY_OUTPUT] +
            (int64_t)rows * step * (int64_t)piece_view(piece, ARRAY_OUTPUT).element_bytes;
}

static pscan_status enqueue(delivery *d, const arrangement *call, pscan_args *args, event_log *log,
                            cl_event *done)
{
    const host_piece *piece = &d->piece;
    depot *kept = d->shared->depot;
    args->extra = d->shared->extra;
    launch_request request = {.queue = kept->scans,
                              .in_order = true,
                              .args = args,
                              .call = call,
                              .total_is_init = args->total.buffer &&
                                               args->total.buffer == args->device_init.buffer &&
                                               args->total.offset == args->device_init.offset,
                              .piece = piece->place,
                              .log = log};
    if (!kept->carries && (piece->has_more || piece->scaled_init))
        TRY(context_buffer(d->shared->ps, (size_t)CARRY_SLOTS * MAX_VALUE_BYTES, NULL,
                           &kept->carries));
    choice *c;
    TRY(plan_choice_for(piece->plan, call, &c));
    if (piece->plan->problem.parameters) /* a helper may have none */
        TRY(check_extras(&c->recipe, d->shared->extra, d->shared->extra_count));
    pscan_status status = launch_with_carries(piece, c, kept->carries, args, &request, done);
    /* Hooks may write buffers of the caller's own. */
    if ((*done || status == PSCAN_ERROR_INCOMPLETE) &&
        (d->is_wrapped || piece->plan->problem.hooks & PSCAN_HOOK_STORE))
        d->shared->has_written = true;
    return status;
}

static pscan_status finish_commands(const delivery *d, event_log *log, pscan_status status)
{
    status = event_log_finish(log, status);
    if (status) /* in case it was the wait that failed */
        clFinish(d->shared->depot->scans);
    return status;
}

static pscan_status run_wrapped(delivery *d)
{
    host_piece *piece = &d->piece;
    wrapping w;
    pscan_args args = {0};
    event_log log = {0};
    cl_event done = NULL;
    wrapping_find(&w, piece);
    const arrangement call = arrangement_of(piece, true);
    pscan_status status = wrapping_attach(&w, piece, &args);
    if (!status)
        status = enqueue(d, &call, &args, &log, &done);
    if (!status)
        status = wrapping_read_back(&w, piece, d->shared->depot->scans, &log);
    status = finish_commands(d, &log, status);
    wrapping_release(&w);
    d->shared->outputs += d->outputs;
    d->shared->turn++;
    return status;
}

/* The next piece needs the number of this one's outputs, so that is awaited within the turn. */
static pscan_status take_turn(delivery *d, pscan_args *args, event_log *log)
{
    const arrangement call = arrangement_of(&d->piece, false);
    cl_event done = NULL;
    if (d->piece.appends && !d->shared->ps->info.shares_host_memory)
        place_outputs(&d->piece, d->shared->outputs);
    TRY(enqueue(d, &call, args, log, &done));
    if (!d->piece.appends)
        return OPENCL(clFlush, d->shared->depot->scans);
    TRY(finish_commands(d, log, PSCAN_OK));
    TRY(courier_download(d->courier, &d->piece, ARRAY_OUTPUT_COUNT, 1, NULL));
    d->shared->outputs += d->outputs;
    return PSCAN_OK;
}

/* Each stage is awaited before the next, which thus never waits for a command that has failed.
 * The other couriers keep the device busy meanwhile. */
static pscan_status run_copied(delivery *d)
{
    pipeline *p = d->shared;
    pscan_args args = {0};
    event_log log = {0};
    TRY(courier_upload(d->courier, &d->piece, &args));
    pthread_mutex_lock(&p->lock);
    while (p->turn != d->turn && !p->status)
        pthread_cond_wait(&p->turn_passed, &p->lock);
    pscan_status status = p->status ? p->status : take_turn(d, &args, &log);
    p->turn += !status;
    pthread_cond_broadcast(&p->turn_passed);
    pthread_mutex_unlock(&p->lock);
    TRY(finish_commands(d, &log, status));
    uint64_t outputs = d->piece.appends ? d->outputs * d->piece.arrays.size.inner : UINT64_MAX;
    TRY(courier_download(d->courier, &d->piece, ARRAY_OUTPUT, outputs, &p->has_written));
    return courier_download(d->courier, &d->piece, ARRAY_TOTAL, UINT64_MAX, &p->has_written);
}

static void note_failure(pipeline *p, pscan_status status)
{
    pthread_mutex_lock(&p->lock);
    if (status && !p->status) {
        p->status = status;
        snprintf(p->message, sizeof p->message, "%s", pscan_error_message());
        pthread_cond_broadcast(&p->turn_passed);
    }
    pthread_mutex_unlock(&p->lock);
}

static void *deliver(void *data)
{
    delivery *d = data;
    note_failure(d->shared, d->is_wrapped ? run_wrapped(d) : run_copied(d));
    free(d->piece.own_offsets);
    return NULL;
}

static pscan_status status_so_far(pipeline *p)
{
    pthread_mutex_lock(&p->lock);
    pscan_status status = p->status;
    pthread_mutex_unlock(&p->lock);
    return status ? fail(status, "%s", p->message) : PSCAN_OK;
}

static void join(delivery *d)
{
    if (d->is_running)
        pthread_join(d->thread, NULL);
    d->is_running = false;
}

pscan_status pipeline_drain(pipeline *p)
{
    for (size_t i = 0; i < MAX_COURIERS; i++)
        join(&p->deliveries[i]);
    return status_so_far(p);
}

/* The couriers take turns. If one finds no memory, those before it do its share. */
static pscan_status find_courier(pipeline *p, const host_piece *piece, size_t *number)
{
    for (;; p->courier_count = *number, *number = 0) {
        join(&p->deliveries[*number]);
        TRY(status_so_far(p));
        pscan_status status = courier_reserve(&p->depot->couriers[*number], piece);
        if (status != PSCAN_ERROR_MEMORY || !*number)
            return status;
    }
}

pscan_status pipeline_submit(pipeline *p, const host_piece *given, bool is_last)
{
    host_piece piece = *given;
    uint64_t outputs;
    wrapping w;
    piece.arrays.arrays[ARRAY_OUTPUT_COUNT] = piece.appends ? &outputs : NULL;
    if (piece.appends && p->ps->info.shares_host_memory) { /* it is wrapped where they go */
        TRY(pipeline_drain(p));
        place_outputs(&piece, p->outputs);
    }
    const bool is_wrapped = wrapping_find(&w, &piece);
    const bool is_large = !is_wrapped && piece_bytes(&piece) > usual_array(&p->ps->info);
    size_t number = is_wrapped || is_large ? 0 : p->submitted % p->courier_count;
    pscan_status status = is_wrapped || is_large ? pipeline_drain(p) : PSCAN_OK;
    if (!status && !is_wrapped)
        status = find_courier(p, &piece, &number);
    if (status) {
        free(piece.own_offsets);
        return status;
    }

    delivery *d = &p->deliveries[number];
    *d = (delivery){p, piece, p->submitted++, .is_wrapped = is_wrapped,
                    .courier = &p->depot->couriers[number]};
    d->piece.arrays.arrays[ARRAY_OUTPUT_COUNT] = piece.appends ? &d->outputs : NULL;
    /* If a thread cannot start, this one does its work. */
    d->is_running =
        !is_wrapped && !is_large && !is_last && pthread_create(&d->thread, NULL, deliver, d) == 0;
    if (d->is_running)
        return PSCAN_OK;
    deliver(d);
    if (is_large)
        courier_release(d->courier);
    return status_so_far(p);
}

pscan_status pipeline_close(pipeline *p, pscan_status status)
{
    note_failure(p, status);
    pscan_status of_pieces = pipeline_drain(p);
    pthread_cond_destroy(&p->turn_passed);
    pthread_mutex_destroy(&p->lock);
    if (p->depot) {
        pthread_mutex_lock(&p->ps->host_lock);
        p->depot->next = p->ps->idle_depots;
        p->ps->idle_depots = p->depot;
        pthread_mutex_unlock(&p->ps->host_lock);
    }
    return of_pieces;
}
