#include "tests/bench/measure.h"

#include "runtime/opencl.h"
#include "tests/bench/arrays.h"
#include "tests/bench/peer.h"
#include "tuner/check/comparison.h"
#include "tuner/measure/clock.h"
#include "tuner/measure/plan_runner.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { TUNED, UNTUNED, OWN_RUNNERS = 5 };

/* After a call, GNU OpenMP's threads spin for 300,000 pauses, of up to 140 cycles each. Meanwhile
 * they would take cores from the next runner. */
enum { SPIN_MICROSECONDS = 15000 };

/* A peer whose trial call takes this long, and some times another's, stays out of the race. Unless
 * it is far behind, it gets a second trial first. */
enum { SLOW_TRIAL_MICROSECONDS = 40000, HOPELESS_FACTOR = 2, FAR_BEHIND_FACTOR = 4 };

typedef struct {
    pscan_problem problem;
    workload w;
    peer_work work;
    case_arrays arrays;
    pscan_host_args host_args;
    plan_call calls[2];
    size_t call_count;
    peer_task peers[MAX_PEERS];
    double trial_microseconds[MAX_PEERS];
    size_t peer_count;
} setting;

static pscan_status run_on_host_arrays(void *data)
{
    const setting *s = data;
    return pscan_run_args(s->calls[TUNED].plan, &s->host_args);
}

static size_t bytes_of(const workload *w, array_role role)
{
    array_need need = array_need_of(w->problem, w->options.size, role);
    return need.use == USE_NEVER ? 0 : need.elements * type_bytes(w->problem, need.type);
}

static void describe_work(const bench *b, setting *s, const char *name)
{
    const workload *w = &s->w;
    dimensions size = w->options.size;
    s->work = (peer_work){.problem = &s->problem,
                          .name = name,
                          .outer = size.outer,
                          .count = size.count,
                          .inner = size.inner,
                          .segment_count = size.segments,
                          .input_bytes = bytes_of(w, ARRAY_INPUT),
                          .output_bytes = bytes_of(w, ARRAY_OUTPUT),
                          .segment_bytes = bytes_of(w, ARRAY_SEGMENTS),
                          .input = arrays_elements(&s->arrays, w, ARRAY_INPUT),
                          .segments = arrays_elements(&s->arrays, w, ARRAY_SEGMENTS),
                          .gates = arrays_elements(&s->arrays, w, ARRAY_GATES),
                          .inits = arrays_elements(&s->arrays, w, ARRAY_DEVICE_INIT),
                          .output = arrays_elements(&s->arrays, w, ARRAY_OUTPUT),
                          .totals = arrays_elements(&s->arrays, w, ARRAY_TOTAL),
                          .on_gpu = b->tuned->info.limits.is_gpu,
                          .queue = b->queue,
                          .args = &w->args};
}

static void reset_host_array(const setting *s)
{
    memcpy(s->arrays.host[ARRAY_OUTPUT], s->w.arrays[ARRAY_OUTPUT].initial,
           s->w.arrays[ARRAY_OUTPUT].bytes);
}

static bool host_array_is_right(const setting *s)
{
    uint64_t bytes = s->work.output_bytes;
    if (problem_compacts(&s->problem))
        bytes = *(const uint64_t *)workload_expected(&s->w, ARRAY_OUTPUT_COUNT) *
                s->w.arrays[ARRAY_OUTPUT].element_bytes;
    return memcmp(s->work.output, workload_expected(&s->w, ARRAY_OUTPUT), bytes) == 0;
}

static pscan_status time_call(const peer_task *peer, double *microseconds)
{
    double start = seconds_now();
    TRY(peer->call(peer->data));
    TRY(peer->wait(peer->data));
    *microseconds = (seconds_now() - start) * 1e6;
    if (peer->spins)
        usleep(SPIN_MICROSECONDS);
    return PSCAN_OK;
}

/* Peers round floats in their own order, so only their integers are compared. */
static bool peer_works(setting *s, const peer_task *peer, double *microseconds)
{
    const workload *w = &s->w;
    bool exact = !type_is_float(s->problem.accumulator), on_host = peer->result == RESULT_ON_HOST;
    if (!on_host && time_call(peer, microseconds)) /* it compiles in its first call */
        return false;
    if (exact && on_host)
        reset_host_array(s);
    if ((exact && !on_host && workload_reset(&s->w)) || time_call(peer, microseconds) ||
        peer->fetch(peer->data))
        return false;
    if (exact && !on_host)
        clEnqueueReadBuffer(w->queue, w->args.output.buffer, CL_TRUE, 0,
                            w->arrays[ARRAY_OUTPUT].bytes, s->arrays.host[ARRAY_OUTPUT], 0, NULL,
                            NULL);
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
        size_t count = sources[i] ? sources[i](&s->work, found) : 0;
        for (peer_task *peer = found; peer < found + count; peer++) {
            if (peer_works(s, peer, &s->trial_microseconds[s->peer_count])) {
                s->peers[s->peer_count++] = *peer;
                continue;
            }
            fprintf(stderr, "  %s fails or gives a wrong result here, and is left out\n",
                    peer->name);
            peer->release(peer->data);
        }
    }
}

static pscan_status check_pscan(bench *b, setting *s)
{
    s->call_count = b->tuned == b->untuned ? 1 : 2;
    for (size_t i = 0; i < s->call_count; i++) {
        bool wrong;
        s->calls[i].w = &s->w;
        TRY(pscan_plan_create(i == TUNED ? b->tuned : b->untuned, &s->problem, &s->calls[i].plan));
        TRY(workload_verify(&s->w, s->calls[i].plan, &wrong));
        if (wrong)
            return PSCAN_ERROR_BUILD;
    }
    s->host_args = workload_on_host(&s->w, s->arrays.host);
    reset_host_array(s);
    TRY(run_on_host_arrays(s));
    return host_array_is_right(s) ? PSCAN_OK : fail(PSCAN_ERROR_BUILD, "pscan_run_args is wrong");
}

/* The device's fastest plain pass, and on a CPU also the host's. */
static pscan_status add_ceilings(bench *b, setting *s, runner *runners, size_t *count)
{
    const case_arrays *a = &s->arrays;
    const device_limits *limits = &b->tuned->info.limits;
    TRY(ceiling_tune(&b->ceiling, a->ceiling, &runners[(*count)++]));
    if (!limits->is_cpu)
        return PSCAN_OK;
    runner *on_host = &runners[(*count)++];
    TRY(host_ceiling_tune(&b->host_ceiling, a->ceiling, a->host[ARRAY_INPUT], a->host[ARRAY_OUTPUT],
                          limits->compute_units, on_host));
    on_host->rest_microseconds = b->host_ceiling.method.threads > 1 ? SPIN_MICROSECONDS : 0;
    return PSCAN_OK;
}

static bool trails_by(const setting *s, size_t peer, double factor)
{
    double own = s->trial_microseconds[peer];
    for (size_t i = 0; own > SLOW_TRIAL_MICROSECONDS && i < s->peer_count; i++)
        if (own > factor * s->trial_microseconds[i])
            return true;
    return false;
}

static pscan_status give_second_trials(setting *s)
{
    for (size_t i = 0; i < s->peer_count; i++) {
        double second;
        if (!trails_by(s, i, HOPELESS_FACTOR) || trails_by(s, i, FAR_BEHIND_FACTOR))
            continue;
        TRY(time_call(&s->peers[i], &second));
        s->trial_microseconds[i] = MIN(s->trial_microseconds[i], second);
    }
    return PSCAN_OK;
}

static runner peer_runner(const peer_task *p)
{
    return (runner){.call = p->call,
                    .data = p->data,
                    .wait = p->wait,
                    .on = p->data,
                    .rest_microseconds = p->spins ? SPIN_MICROSECONDS : 0};
}

static pscan_status time_all(bench *b, setting *s, result *out)
{
    runner runners[OWN_RUNNERS + MAX_PEERS];
    size_t count = 0;
    for (size_t i = 0; i < s->call_count; i++)
        runners[count++] = plan_runner(&s->calls[i]);
    const runner *host_call = &runners[count];
    runners[count++] = (runner){.call = run_on_host_arrays, .data = s};
    size_t first_rival = count;
    TRY(give_second_trials(s));
    TRY(add_ceilings(b, s, runners, &count));
    const runner *peers = runners + count;
    for (size_t i = 0; i < s->peer_count; i++)
        if (!trails_by(s, i, HOPELESS_FACTOR))
            runners[count++] = peer_runner(&s->peers[i]);
    TRY(race(runners, count, (race_rules){7, 41, b->seconds, out->of->single_calls}));

    out->bytes = workload_traffic(&s->w);
    out->time = runners[TUNED].microseconds;
    out->untuned_time = s->call_count > UNTUNED ? runners[UNTUNED].microseconds : 0;
    out->run_time = host_call->microseconds;
    /* A peer that beats the plain passes shows that the memory is faster than they made it seem. */
    const runner *rivals = runners + first_rival;
    out->copy_time = rivals[fastest_of(rivals, count - first_rival)].microseconds;
    out->peer_count = s->peer_count;
    for (size_t i = 0; i < s->peer_count; i++) {
        snprintf(out->peer_names[i], sizeof out->peer_names[i], "%s", s->peers[i].name);
        out->peer_times[i] =
            trails_by(s, i, HOPELESS_FACTOR) ? s->trial_microseconds[i] : peers++->microseconds;
        out->is_host_peer[i] = !s->work.on_gpu && s->peers[i].result == RESULT_ON_HOST;
        if (over_peer(out, i) < over_peer(out, out->fastest_peer))
            out->fastest_peer = i;
    }
    return PSCAN_OK;
}

static pscan_status measure_in(bench *b, setting *s, result *out)
{
    const drawn_case *c = &out->drawn;
    TRY(problem_parse(c->problem, NULL, NULL, &s->problem));
    TRY(workload_create(&s->w, b->tuned, b->queue, &s->problem, c->options));
    TRY(workload_expect(&s->w, NULL));
    TRY(arrays_create(&s->arrays, b->tuned, &s->w));
    describe_work(b, s, c->problem);
    TRY(check_pscan(b, s));
    pscan_explain(s->calls[TUNED].plan, &s->w.args, out->origin, sizeof out->origin);
    out->origin[strcspn(out->origin, ":")] = '\0';
    if (b->with_peers)
        gather_peers(s);
    return time_all(b, s, out);
}

pscan_status measure(bench *b, const bench_case *c, result *out)
{
    setting s = {0};
    *out = (result){.of = c};
    TRY(case_draw(c, b->large_bytes, b->seed, &out->drawn));
    pscan_status status = measure_in(b, &s, out);
    clFinish(b->queue); /* after a failure, work on the host arrays may be under way */
    for (size_t i = 0; i < s.peer_count; i++)
        s.peers[i].release(s.peers[i].data);
    pscan_plan_destroy(s.calls[TUNED].plan);
    pscan_plan_destroy(s.calls[UNTUNED].plan);
    workload_free(&s.w);
    arrays_free(&s.arrays);
    return status;
}
