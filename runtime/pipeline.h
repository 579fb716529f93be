/* Takes a call's pieces through the device, in order. Those that must be copied overlap: one core
 * cannot fill pinned memory as fast as the bus empties it, so each courier has a thread. */
#ifndef RUNTIME_PIPELINE_H
#define RUNTIME_PIPELINE_H

#include "gen/error.h"
#include "runtime/depot.h"
#include "runtime/piece.h"

typedef struct pipeline pipeline;

typedef struct {
    pipeline *shared;
    host_piece piece;
    uint64_t turn, outputs;
    bool is_wrapped; /* else its courier copies it */
    courier *courier;
    pthread_t thread;
    bool is_running;
} delivery;

struct pipeline {
    pscan_context *ps;
    const pscan_extra *extra;
    size_t extra_count;
    depot *depot;
    delivery deliveries[MAX_COURIERS];
    size_t courier_count;
    uint64_t submitted;
    atomic_bool has_written; /* the caller's arrays may have changed */

    pthread_mutex_t lock; /* for all below */
    pthread_cond_t turn_passed;
    uint64_t turn;
    uint64_t outputs; /* rows that pieces have appended */
    pscan_status status;
    char message[ERROR_MESSAGE_BYTES];
};

/* End with pipeline_close whatever the outcome. */
pscan_status pipeline_open(pipeline *p, pscan_context *ps, const pscan_extra *extra, size_t count);

/* Starts a piece, or runs it if it is the last. It takes over the piece's own offsets. A failure
 * may be that of an earlier piece. */
pscan_status pipeline_submit(pipeline *p, const host_piece *piece, bool is_last);

/* Waits for all pieces so far. */
pscan_status pipeline_drain(pipeline *p);

/* Returns `status`, or else that of the pieces. Afterwards nothing touches the caller's arrays. */
pscan_status pipeline_close(pipeline *p, pscan_status status);

#endif
