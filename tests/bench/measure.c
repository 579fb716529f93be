#include "tests/bench/measure.h"

#include "runtime/opencl.h"
#include "tests/bench/peer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TUNED, UNTUNED, COPY, HOST_CALL, OWN_RUNNERS, SPIN_MICROSECONDS = 4000 };

typedef struct {
    pscan_plan *plan;
    const peer_job *job;
} caller;

typedef struct {
    pscan_problem problem;
    workload w;
    peer_job job;
    char *host_array;
    caller callers[2];
    peer_task peers[MAX_PEERS];
    size_t peer_count;
} setting;

static pscan_status enqueue(void *data)
{
    const caller *c = data;
    return pscan_enqueue(c->plan, c->job->queue, c->job->args, 0, NULL, NULL);
}

static pscan_status run_on_host_arrays(void *data)
{
    const caller *c = data;
    return pscan_run(c->plan, c->job->input, c->job->output, c->job->count, NULL, NULL);
}

static size_t bytes_of(const workload *w, array_role role)
{
    array_need need = array_need_of(w->problem, w->options.size, role);
    return need.use == USE_NEVER ? 0 : need.elements * type_bytes(w->problem, need.type);
}

static pscan_status describe_job(const bench *b, setting *s, const char *name)
{
    const workload *w = &s->w;
    size_t skipped = w->args.output.offset * w->arrays[ARRAY_OUTPUT].element_bytes;
    s->host_array = aligned_alloc(128, (w->arrays[ARRAY_OUTPUT].bytes + 127) / 128 * 128);
    if (!s->host_array)
        return fail_no_memory();
    char *output = s->host_array + skipped;
    dimensions size = w->options.size;
    s->job = (peer_job){.problem = &s->problem,
                        .name = name,
                        .outer = size.outer,
                        .count = size.count,
                        .inner = size.inner,
                        .segment_count = size.segments,
                        .input_bytes = bytes_of(w, ARRAY_INPUT),
                        .output_bytes = bytes_of(w, ARRAY_OUTPUT),
                        .segment_bytes = bytes_of(w, ARRAY_SEGMENTS),
                        .input = w->options.in_place ? output : workload_initial(w, ARRAY_INPUT),
                        .segments = workload_initial(w, ARRAY_SEGMENTS),
                        .gates = workload_initial(w, ARRAY_GATES),
                        .output = output,
                        .on_gpu = b->tuned->info.limits.is_gpu,
                        .queue = b->queue,
                        .args = &w->args};
    return PSCAN_OK;
}

static void reset_host_array(const setting *s)
{
    memcpy(s->host_array, s->w.arrays[ARRAY_OUTPUT].initial, s->w.arrays[ARRAY_OUTPUT].bytes);
}

static bool host_array_is_right(const setting *s)
{
    uint64_t bytes = s->job.output_bytes;
    if (problem_compacts(&s->problem))
        bytes = *(const uint64_t *)workload_expected(&s->w, ARRAY_OUTPUT_COUNT) *
                s->w.arrays[ARRAY_OUTPUT].element_bytes;
    return memcmp(s->job.output, workload_expected(&s->w, ARRAY_OUTPUT), bytes) == 0;
}

/* Peers round floats in their own order, so only their integers are compared. */
static bool peer_works(setting *s, const peer_task *peer)
{
    const workload *w = &s->w;
    bool exact = !type_is_float(s->problem.accumulator), on_host = peer->result == RESULT_ON_HOST;
    if (exact && on_host)
        reset_host_array(s);
    if ((exact && !on_host && workload_reset(&s->w)) || peer->call(peer->data) ||
        peer->wait(peer->data) || peer->fetch(peer->data))
        return false;
    if (exact && !on_host)
        clEnqueueReadBuffer(w->queue, w->args.output.buffer, CL_TRUE, 0,
                            w->arrays[ARRAY_OUTPUT].bytes, s->host_array, 0, NULL, NULL);
    return !exact || host_array_is_right(s);
}

static void gather_peers(setting *s)
{
    peer_source *sources[] = {std_peers,   tbb_peers, openmp_peers,
                              boost_peers, cub_peers, python_peers};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        peer_task found[MAX_PEERS];
        if (s->w.options.in_place)
            reset_host_array(s);
        size_t count = sources[i] ? sources[i](&s->job, found) : 0;
        for (peer_task *peer = found; peer < found + count; peer++) {
            if (peer_works(s, peer)) {
                s->peers[s->peer_count++] = *peer;
                continue;
            }
            fprintf(stderr, "  %s fails or gives a wrong result here, and is left out\n",
                    peer->name);
            peer->release(peer->data);
        }
    }
}

static bool takes_host_arrays(const pscan_problem *p)
{
    return p->layout == PSCAN_FLAT && p->kind != PSCAN_SELECT && p->op != PSCAN_RECURRENCE;
}

static pscan_status check_pscan(bench *b, setting *s)
{
    for (int i = TUNED; i <= UNTUNED; i++) {
        bool wrong;
        s->callers[i].job = &s->job;
        TRY(pscan_plan_create(i == TUNED ? b->tuned : b->untuned, &s->problem,
                              &s->callers[i].plan));
        TRY(workload_verify(&s->w, s->callers[i].plan, &wrong));
        if (wrong)
            return PSCAN_ERROR_BUILD;
    }
    if (!takes_host_arrays(&s->problem))
        return PSCAN_OK;
    reset_host_array(s);
    TRY(run_on_host_arrays(&s->callers[TUNED]));
    return host_array_is_right(s) ? PSCAN_OK : fail(PSCAN_ERROR_BUILD, "pscan_run is wrong");
}

static pscan_status time_all(bench *b, setting *s, result *out)
{
    runner runners[OWN_RUNNERS + MAX_PEERS];
    size_t count = HOST_CALL;
    for (int i = TUNED; i <= UNTUNED; i++)
        runners[i] =
            (runner){.call = enqueue, .data = &s->callers[i], .wait = finish_queue, .on = b->queue};
    out->bytes = workload_traffic(&s->w);
    TRY(ceiling_tune(&b->ceiling, out->bytes, only_reads(&s->problem), &runners[COPY]));
    if (takes_host_arrays(&s->problem))
        runners[count++] = (runner){.call = run_on_host_arrays, .data = &s->callers[TUNED]};
    runner *peers = runners + count;
    for (const peer_task *p = s->peers; p < s->peers + s->peer_count; p++)
        runners[count++] = (runner){.call = p->call,
                                    .data = p->data,
                                    .wait = p->wait,
                                    .on = p->data,
                                    .rest_microseconds = p->spins ? SPIN_MICROSECONDS : 0};
    TRY(race(runners, count, (race_rules){9, 41, b->seconds, out->of->single_calls}));

    out->time = runners[TUNED].microseconds;
    out->untuned_time = runners[UNTUNED].microseconds;
    out->copy_time = runners[COPY].microseconds;
    out->run_time = takes_host_arrays(&s->problem) ? runners[HOST_CALL].microseconds : 0;
    for (size_t i = 0; i < s->peer_count; i++, out->peer_count++) {
        snprintf(out->peer_names[i], sizeof out->peer_names[i], "%s", s->peers[i].name);
        out->peer_times[i] = peers[i].microseconds;
        if (out->peer_times[i] < out->peer_times[out->fastest_peer])
            out->fastest_peer = i;
    }
    return PSCAN_OK;
}

static pscan_status measure_in(bench *b, setting *s, result *out)
{
    const bench_case *c = out->of;
    TRY(problem_parse(c->problem, NULL, NULL, &s->problem));
    workload_options options = case_options(c, &s->problem, b->large_bytes, b->seed);
    case_label(c, &options, out->label, sizeof out->label);
    TRY(workload_create(&s->w, b->tuned, b->queue, &s->problem, options));
    TRY(describe_job(b, s, c->problem));
    TRY(check_pscan(b, s));
    pscan_explain(s->callers[TUNED].plan, &s->w.args, out->origin, sizeof out->origin);
    out->origin[strcspn(out->origin, ":")] = '\0';
    if (b->with_peers)
        gather_peers(s);
    return time_all(b, s, out);
}

pscan_status measure(bench *b, const bench_case *c, result *out)
{
    setting s = {0};
    *out = (result){.of = c};
    pscan_status status = measure_in(b, &s, out);
    for (size_t i = 0; i < s.peer_count; i++)
        s.peers[i].release(s.peers[i].data);
    pscan_plan_destroy(s.callers[TUNED].plan);
    pscan_plan_destroy(s.callers[UNTUNED].plan);
    workload_free(&s.w);
    free(s.host_array);
    return status;
}
