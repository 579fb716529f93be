#include "tuner/search/final.h"

#include "tuner/measure/clock.h"

#include <inttypes.h>
#include <math.h>

enum { CHALLENGERS = 4 };

/* A challenger must be faster than the default by more than noise. */
#define MARGIN 0.99

typedef struct {
    candidate *runners[HEAT_SIZE];
    size_t count;
    size_t first_eligible; /* under --algorithm, the default runs only for comparison */
    bool has_standard;     /* as runners[0] */
    double costs[HEAT_SIZE];
} finalists;

static bool enter(roster *r, finalists *list, candidate *c)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->runners[i] == c)
            return true;
    if (!c || !roster_verify(r, c))
        return false;
    list->runners[list->count++] = c;
    return true;
}

static finalists pick_finalists(roster *r, candidate *standard, candidate *incumbent)
{
    finalists list = {0};
    list.has_standard = enter(r, &list, standard);
    list.first_eligible = list.has_standard && r->s->options->algorithm && standard->score == 0 &&
                          standard != incumbent;
    enter(r, &list, incumbent);
    const candidate *leader = roster_best(r, NULL, 0);
    for (int i = 0; i < CHALLENGERS && roster_is_open(r); i++) {
        candidate *c = roster_best(r, list.runners, list.count);
        if (c && (c == leader || (c->score < 1.15 * leader->score && roster_has_built(r, c))))
            enter(r, &list, c);
    }
    return list;
}

/* A class's winner also serves the sizes up to where the next one takes over, so that the two
 * must meet with no cliff. The ends count half as much as the centre. */
static bool weigh_ends(roster *r, finalists *list, uint64_t centre, double seconds)
{
    const uint64_t ends[] = {centre / 2 + 1, centre * 2 - 1};
    bool has_class_above = r->job->classes >> r->size_class > 1;
    for (int end = 0; end < 1 + has_class_above && list->count > 1; end++) {
        reply answer;
        if (!roster_ask(r, ASK_RACE, ends[end], (race_rules){3, 9, seconds / 4, false},
                        list->runners, list->count, &answer))
            return false;
        for (size_t i = 0; i < list->count; i++)
            list->costs[i] *= sqrt(answer.times[i]);
    }
    return true;
}

static size_t pick_winner(const finalists *list, const double *times)
{
    size_t best = list->first_eligible;
    bool must_beat_default = list->has_standard && !list->first_eligible;
    for (size_t i = best + 1; i < list->count; i++)
        if (list->costs[i] < list->costs[best] &&
            (!must_beat_default || times[i] < MARGIN * times[0]))
            best = i;
    return best;
}

static void announce(roster *r, const db_winner *w)
{
    db_case key = job_case(r->job, r->size_class);
    if (!r->s->progress.on_terminal)
        progress_say(&r->s->progress, "%s %s %" PRIu64 ": %.1f GB/s", key.problem, key.shape,
                     key.count, gbps(w->bytes, w->time));
}

static candidate *hold_final(roster *r, finalists *list, const candidate *incumbent, double seconds)
{
    uint64_t centre = job_case(r->job, r->size_class).count;
    reply times, check;
    if (!roster_ask(r, ASK_FINAL, centre, (race_rules){7, 31, seconds / 2, false}, list->runners,
                    list->count, &times))
        return NULL;
    roster_record_times(r, list->runners, times.times, list->count);
    for (size_t i = 0; i < list->count; i++)
        list->costs[i] = times.times[i];
    if (!weigh_ends(r, list, centre, seconds))
        return NULL;

    size_t index = pick_winner(list, times.times);
    candidate *c = list->runners[index];
    if (!roster_ask(r, ASK_CHECK, centre, (race_rules){0}, &c, 1, &check))
        return NULL;
    db_winner winner = {.variant = c->variant,
                        .restricted = r->s->options->algorithm && !incumbent,
                        .bytes = times.bytes,
                        .time = times.times[index],
                        .default_time = list->has_standard ? times.times[0] : 0,
                        .copy_time = times.copy_time,
                        .host_time = times.host_time,
                        .transfer_time = times.transfer_time};
    r->status = job_store_winner(r->s, r->job, r->size_class, winner);
    announce(r, &winner);
    return r->status ? NULL : c;
}

candidate *run_final(roster *r, candidate *standard, candidate *incumbent, double seconds)
{
    /* A finalist that fails is out, and the others run again. */
    for (int attempt = 0; attempt < HEAT_SIZE && roster_is_open(r); attempt++) {
        finalists list = pick_finalists(r, standard, incumbent);
        if (list.count == list.first_eligible)
            return NULL;
        candidate *winner = hold_final(r, &list, incumbent, seconds);
        if (winner)
            return winner;
    }
    return NULL;
}
