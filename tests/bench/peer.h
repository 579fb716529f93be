/* How the benchmark calls other libraries. Each is optional, and absent from the link if missing.
 */
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include "pscan.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const pscan_problem *problem;
    const char *name; /* of the problem */
    size_t outer, count, inner, segment_count;
    size_t input_bytes, output_bytes, segment_bytes;
    const void *input, *segments, *gates; /* on the host */
    void *output;                         /* on the host; the same as input in an in-place case */
    const void *inits;                    /* for each segment; NULL unless there are totals too */
    void *totals;
    bool on_gpu;
    cl_command_queue queue;
    const pscan_args *args; /* the same data on the device */
} peer_work;

typedef enum { RESULT_ON_HOST, RESULT_IN_BUFFER } result_place;

typedef struct {
    const char *name;
    void *data;
    pscan_status (*call)(void *data);
    pscan_status (*wait)(void *data);  /* may be NULL */
    pscan_status (*fetch)(void *data); /* puts the result into work->output; may be NULL */
    void (*release)(void *data);
    result_place result;
    bool spins; /* its threads stay busy for a while after a call */
} peer_task;

/* Each writes the tasks that can do the work, and returns how many. */
typedef size_t peer_source(const peer_work *work, peer_task *tasks);
__attribute__((weak)) peer_source std_peers, tbb_peers, openmp_peers, boost_peers, cub_peers,
    python_peers;

#ifdef __cplusplus
}
#endif
#endif
