#include "runtime/takeover.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

/* No device answers in the time that the host takes for this, so it needs no look at the winners.
 */
enum { ALWAYS_ON_HOST = 256 };

/* In a plan's takeovers, beside the size. */
#define IS_KNOWN (UINT64_C(1) << 63)
#define IS_MEASURED (UINT64_C(1) << 62)

uint64_t takeover_between(const timing *timings, size_t count)
{
    size_t first = count; /* from which the device always wins */
    while (first && timings[first - 1].device < timings[first - 1].host)
        first--;
    if (first == count)
        return NO_TAKEOVER;
    /* Both times grow in a straight line from one size to the next. Below the first, the device's
     * is all waiting. */
    timing above = timings[first],
           below = first ? timings[first - 1] : (timing){0, 0, above.device};
    double behind = below.device - below.host, ahead = above.host - above.device;
    return below.elements +
           (uint64_t)((double)(above.elements - below.elements) * behind / (behind + ahead));
}

/* Where the two cross on a CPU that takes 20 us to answer. The host is quickest on long packed
 * lines. */
static uint64_t estimate(const pscan_plan *plan, shape which)
{
    const pscan_problem *p = &plan->problem;
    const device_limits *limits = &plan->ps->info.limits;
    const bool has_long_lines =
        (which == SHAPE_FLAT && !problem_reads_segments(p)) || which == SHAPE_LONG;
    /* One core of the device is often no faster than the host, and a second may not come. */
    const bool has_few_cores = limits->is_cpu && limits->compute_units <= 2;
    uint64_t elements = 1 << 19;
    if (p->input == PSCAN_F16 || p->output == PSCAN_F16)
        elements = 1 << 14;
    else if (!has_long_lines)
        elements = problem_scales(p) ? 1 << 13 : 1 << 15;
    else if (problem_scales(p))
        elements = has_few_cores && !p->reverse ? 1 << 21 : 1 << 16;
    else if (p->reverse || plan->host.widen || plan->host.narrow ||
             (plan->host.has_floats && op_table[p->op].compares) ||
             (p->op != PSCAN_SUM && problem_scans(p)))
        elements = 1 << 17;
    else if (has_few_cores && (problem_scans(p) || !plan->host.has_floats))
        elements = 1 << 21;
    else if (plan->host.has_floats || kind_table[p->kind].is_exclusive)
        elements = 1 << 18;
    return plan->ps->info.shares_host_memory ? elements : 16 * elements;
}

/* Times count only while their kernel is the one that would run. */
static bool is_current(pscan_plan *plan, const winner *w)
{
    pscan_context *ps = plan->ps;
    gen_request request = {&plan->problem, w->shape, 0, &ps->info.limits, .only = NULL};
    recipe r;
    pthread_mutex_lock(&ps->build_lock);
    bool same =
        !generator_emit(ps->generator, &request, w->variant, &r) && r.source_hash == w->source_hash;
    pthread_mutex_unlock(&ps->build_lock);
    recipe_free(&r);
    return same;
}

static uint64_t measured_or_estimated(pscan_plan *plan, shape which)
{
    char name[PROBLEM_NAME_BYTES];
    timing timings[SIZE_CLASS_COUNT];
    const winner *largest = NULL;
    size_t count = 0;
    problem_name(&plan->problem, name);
    for (unsigned k = 0; k < SIZE_CLASS_COUNT; k++) {
        const winner *w =
            winners_own(&plan->ps->winners, name, which, size_class_elements(&plan->problem, k));
        if (w && w->host_time > 0 && w->host_time < 1e12 && w->device_time > 0 &&
            w->device_time < 1e12)
            timings[count++] = (timing){w->count, w->host_time, w->device_time}, largest = w;
    }
    if (!largest || !is_current(plan, largest))
        return estimate(plan, which);
    uint64_t from = takeover_between(timings, count);
    /* A run that stopped at sizes which fit the caches says nothing of larger ones. */
    if (from == NO_TAKEOVER && size_class_of(&plan->problem, largest->count) < FIRST_LARGE_CLASS)
        return MAX(estimate(plan, which), 2 * largest->count);
    return MAX(from, ALWAYS_ON_HOST) | IS_MEASURED;
}

static uint64_t takeover_of(pscan_plan *plan, dimensions size)
{
    const shape which = shape_of(&plan->problem, size);
    uint64_t known = atomic_load(&plan->takeovers[which]);
    if (!known) {
        known = measured_or_estimated(plan, which) | IS_KNOWN;
        atomic_store(&plan->takeovers[which], known);
    }
    return known & ~IS_KNOWN;
}

bool host_can_stand_in(const pscan_plan *plan)
{
    return plan->host.problem && !plan->wish &&
           !(plan->host.has_floats && plan->ps->info.flushes_denormals);
}

bool stays_on_host(pscan_plan *plan, dimensions size)
{
    const uint64_t elements = MAX(size.count + size.segments, 1) * size.outer * size.inner;
    if (!host_can_stand_in(plan))
        return false;
    if (plan->ps->device_from != UNSET_TAKEOVER)
        return elements < plan->ps->device_from;
    return elements < ALWAYS_ON_HOST || elements < (takeover_of(plan, size) & ~IS_MEASURED);
}

void takeover_explain(pscan_plan *plan, dimensions size, char text[TAKEOVER_TEXT_BYTES])
{
    const bool is_set = plan->ps->device_from != UNSET_TAKEOVER;
    if (!host_can_stand_in(plan)) {
        snprintf(text, TAKEOVER_TEXT_BYTES, "host arrays always go to the device");
        return;
    }
    uint64_t known = is_set ? plan->ps->device_from : takeover_of(plan, size);
    const char *source = is_set                ? "PSCAN_DEVICE_FROM"
                         : known & IS_MEASURED ? "measured"
                                               : "an estimate";
    if ((known & ~IS_MEASURED) == NO_TAKEOVER)
        snprintf(text, TAKEOVER_TEXT_BYTES, "host arrays stay on the host (%s)", source);
    else
        snprintf(text, TAKEOVER_TEXT_BYTES,
                 "host arrays go to the device from %" PRIu64 " elements (%s)",
                 known & ~IS_MEASURED, source);
}
