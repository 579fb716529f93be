/* Checks and times one case: pscan, the copy and every peer in one race. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "tests/bench/cases.h"
#include "tests/bench/host_ceiling.h"

enum { MAX_PEERS = 12 };

typedef struct {
    pscan_context *tuned, *untuned; /* the same where neither has winners */
    cl_command_queue queue;
    ceiling ceiling;
    host_ceiling host_ceiling;
    uint64_t large_bytes, seed;
    double seconds; /* for each race */
    bool with_peers;
} bench;

/* Times are microseconds for one call, and 0 where there is none. */
typedef struct {
    const bench_case *of;
    drawn_case drawn;
    char origin[16];
    uint64_t bytes;
    double time, untuned_time, run_time, copy_time;
    size_t peer_count, fastest_peer; /* the one that pscan leads by least */
    char peer_names[MAX_PEERS][24];
    double peer_times[MAX_PEERS];
    bool is_host_peer[MAX_PEERS];
} result;

/* Like against like: pscan_run_args against peers on host arrays, and else pscan_enqueue. */
static inline double over_peer(const result *r, size_t peer)
{
    return r->peer_times[peer] / (r->is_host_peer[peer] ? r->run_time : r->time);
}

pscan_status measure(bench *b, const bench_case *c, result *out);

#endif
