#include "tuner/measure/race.h"

#include "runtime/opencl.h"
#include "tuner/measure/clock.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* Calls below CACHED_MICROSECONDS may find their data in cache, so a rival's turn must not count
 * against them. */
enum { BATCH_MICROSECONDS = 1000, CACHED_MICROSECONDS = 2500, LARGEST_BATCH = 100 };
enum { SLOW_MICROSECONDS = 80000 };

pscan_status finish_queue(void *queue)
{
    return OPENCL(clFinish, queue);
}

static int compare_doubles(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static pscan_status time_batch(const runner *r, unsigned calls, double *microseconds)
{
    double start = seconds_now();
    for (unsigned i = 0; i < calls; i++)
        TRY(r->call(r->data));
    if (r->wait)
        TRY(r->wait(r->on));
    *microseconds = (seconds_now() - start) * 1e6 / calls;
    return PSCAN_OK;
}

static void rest(unsigned microseconds)
{
    if (microseconds)
        usleep(microseconds);
}

static pscan_status warm_up(runner *r, race_rules rules)
{
    r->batch = 1;
    r->sample_count = 0;
    TRY(time_batch(r, 1, &r->microseconds));
    if (r->microseconds > SLOW_MICROSECONDS)
        return PSCAN_OK;
    TRY(time_batch(r, 1, &r->microseconds));
    if (rules.single_calls || r->microseconds > BATCH_MICROSECONDS)
        return PSCAN_OK;
    TRY(time_batch(r, 4, &r->microseconds));
    r->batch = (unsigned)MIN(BATCH_MICROSECONDS / r->microseconds + 1, LARGEST_BATCH);
    return PSCAN_OK;
}

static pscan_status take_turn(runner *r, bool has_rivals)
{
    double unused;
    if (has_rivals && r->microseconds < CACHED_MICROSECONDS)
        TRY(time_batch(r, 1, &unused));
    TRY(time_batch(r, r->batch, &r->samples[r->sample_count++]));
    rest(r->rest_microseconds);
    return PSCAN_OK;
}

/* One that is both slow and far behind needs few samples to settle its rank. */
static bool is_left_behind(const runner *r, const runner *runners, size_t count)
{
    if (!r->sample_count || r->samples[0] < SLOW_MICROSECONDS)
        return false;
    double factor = r->sample_count < 3 ? 20 : 6;
    for (size_t i = 0; i < count; i++)
        if (factor * runners[i].samples[0] < r->samples[0])
            return true;
    return false;
}

pscan_status race(runner *runners, size_t count, race_rules rules)
{
    /* Warming up sets the size of a batch, so no rival may still be spinning from earlier calls. */
    unsigned longest_rest = 0;
    for (size_t i = 0; i < count; i++)
        longest_rest = MAX(longest_rest, runners[i].rest_microseconds);
    rest(longest_rest);
    for (size_t i = 0; i < count; i++) {
        TRY(warm_up(&runners[i], rules));
        rest(runners[i].rest_microseconds);
    }
    double deadline = seconds_now() + rules.seconds;
    unsigned most = MIN(rules.most_rounds, MAX_ROUNDS);
    for (unsigned round = 0; round < most; round++) {
        if (round >= rules.fewest_rounds && seconds_now() > deadline)
            break;
        for (size_t i = 0; i < count; i++) {
            /* Alternating the order gives each runner different predecessors. */
            runner *r = &runners[round % 2 ? count - 1 - i : i];
            if (!is_left_behind(r, runners, count))
                TRY(take_turn(r, count > 1));
        }
    }
    for (size_t i = 0; i < count; i++)
        runners[i].microseconds = median_of(runners[i].samples, runners[i].sample_count);
    return PSCAN_OK;
}

size_t fastest_of(const runner *runners, size_t count)
{
    size_t fastest = 0;
    for (size_t i = 1; i < count; i++)
        if (runners[i].microseconds < runners[fastest].microseconds)
            fastest = i;
    return fastest;
}
