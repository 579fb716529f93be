/* A host array, scanned in power-of-two pieces with the bits of a single call. */
#ifndef RUNTIME_PIECES_H
#define RUNTIME_PIECES_H

#include "runtime/host_queues.h"
#include "runtime/plan.h"

typedef struct {
    pscan_plan *plan;
    const char *input;
    char *output;
    size_t count;
    const void *init;
    void *total;

    host_queues *queues;
    size_t input_bytes, output_bytes; /* of one element; output_bytes is 0 in a reduction */
    size_t piece_length, piece_count;
} host_call;

/* The elements of a piece. Pieces are numbered in visiting order. */
typedef struct {
    size_t first, count;
} piece_range;

/* Cuts the array into pieces of at most this many bytes of input or output. */
void pieces_cut(host_call *call, uint64_t most_bytes);
piece_range piece_at(const host_call *call, size_t number);

/* Enqueues a piece on queues->scans; pieces must come in order. `ready` may be NULL. */
pscan_status piece_enqueue(const host_call *call, size_t number, cl_mem input, cl_mem output,
                           cl_event ready, cl_event *done);

/* After the last piece: reads total and a reduction's output. */
pscan_status pieces_finish(const host_call *call);

/* Works on the caller's own memory. */
pscan_status run_in_host_memory(host_call *call);

/* Overlaps the pieces' uploads, scans and downloads. */
pscan_status run_through_lanes(host_call *call);

/* The checks of pscan_run. */
pscan_status host_call_check(pscan_plan *plan, const void *input, void *output, size_t count);

#endif
