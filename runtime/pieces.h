/* A host array, scanned in power-of-two pieces with the bits of a single call. */
#ifndef RUNTIME_PIECES_H
#define RUNTIME_PIECES_H

#include "runtime/event_log.h"
#include "runtime/host_queues.h"
#include "runtime/plan.h"

typedef struct {
    pscan_plan *plan;
    const char *input;
    char *output;
    size_t count;
    const void *init;
    void *total;
    size_t first_index;             /* of input[0], as hooks see it */
    bool scaled_init, scaled_total; /* these point to a scaled_product */

    host_queues *queues;
    size_t input_bytes, output_bytes; /* of one element; output_bytes is 0 in a reduction */
    size_t piece_length, piece_count;
    atomic_bool has_written; /* the output may have changed */
    /* Held back until every command is known to have worked. */
    unsigned char own_total[MAX_VALUE_BYTES], own_reduction[MAX_VALUE_BYTES];
} host_call;

/* The elements of a piece. Pieces are numbered in visiting order. */
typedef struct {
    size_t first, count;
} piece_range;

/* Of a total on its way between pieces or ranks. */
size_t carry_bytes(const pscan_problem *problem);

/* The bytes that call->total receives. */
size_t total_bytes(const host_call *call);

/* Cuts the array into pieces of at most this many bytes of input or output. */
void pieces_cut(host_call *call, uint64_t most_bytes);
piece_range piece_at(const host_call *call, size_t number);

/* Enqueues a piece on queues->scans; pieces must come in order. *done, the scan's event, is lent by
 * the log. */
pscan_status piece_enqueue(host_call *call, size_t number, cl_mem input, cl_mem output,
                           event_log *log, cl_event *done);

/* Works on the caller's own memory. */
pscan_status run_in_host_memory(host_call *call);

/* Overlaps the pieces' uploads, scans and downloads. */
pscan_status run_through_couriers(host_call *call);

/* pscan_run on checked arguments: the members of the call up to first_index. Its status is never
 * PSCAN_ERROR_INCOMPLETE; has_written tells that. */
pscan_status host_call_run(host_call *call);

/* The checks of pscan_run. */
pscan_status host_call_check(pscan_plan *plan, const void *input, void *output, size_t count);

#endif
