#include "tuner/search/search.h"

#include "gen/error.h"
#include "gen/hash.h"
#include "runtime/winners.h"
#include "tuner/measure/clock.h"
#include "tuner/search/final.h"
#include "tuner/stored/db_status.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Other algorithms are first tried on 4 MiB, where even a bad one is soon done. */
enum { SURVEY_CLASS = 4, MAX_FAVOURITES = 24 };

#define HOPELESS_RATIO 3.0

typedef struct {
    roster roster;
    candidate *favourites[MAX_FAVOURITES]; /* worth trying at every size, the latest first */
    size_t favourite_count;
    double final_seconds; /* what the last final took */
} searcher;

static void add_favourite(searcher *h, candidate *c)
{
    for (size_t i = 0; i < h->favourite_count; i++)
        if (h->favourites[i] == c)
            return;
    if (!c)
        return;
    h->favourite_count = MIN(h->favourite_count + 1, MAX_FAVOURITES);
    memmove(h->favourites + 1, h->favourites, (h->favourite_count - 1) * sizeof(candidate *));
    h->favourites[0] = c;
}

static gen_request request_of(const roster *r)
{
    return job_request(r->s, r->job, r->size_class, r->s->options->algorithm);
}

static candidate *default_of(roster *r, const char *only)
{
    gen_request generic = job_request(r->s, r->job, r->size_class, only);
    char variant[VARIANT_BYTES];
    if (!r->status)
        r->status = generator_complete(r->s->generator, &generic, "", variant);
    return r->status ? NULL : roster_candidate(r, variant);
}

static bool is_allowed(roster *r, const candidate *c)
{
    gen_request generic = request_of(r);
    char unused[VARIANT_BYTES];
    return c && generator_complete(r->s->generator, &generic, c->variant, unused) == PSCAN_OK;
}

static bool has_time_for(const roster *r, const candidate *c, double end_time)
{
    return seconds_now() + (roster_has_built(r, c) ? 0 : r->verify_seconds) < end_time;
}

/* Gives heats to those untried that there is time for: all the built ones, else one new one, so
 * that a better leader is found before more is compiled. Returns whether any ran. */
static bool try_some(roster *r, candidate *const *wanted, size_t count, double end_time)
{
    candidate *heat[HEAT_SIZE];
    for (int may_build = 0; may_build < 2; may_build++) {
        size_t entrants = 0, most = may_build ? 1 : HEAT_SIZE - 1;
        for (size_t i = 0; i < count && entrants < most; i++) {
            candidate *c = wanted[i];
            if (c && !c->tried && !c->failed && (may_build || roster_has_built(r, c)) &&
                has_time_for(r, c, end_time))
                heat[entrants++] = c;
        }
        if (entrants) {
            roster_heat(r, heat, entrants);
            return roster_is_open(r);
        }
    }
    return false;
}

/* Takes over the list. Free the result. */
static candidate **candidates_of(roster *r, pscan_status listed, variant_list *list)
{
    candidate **all = listed ? NULL : calloc(list->count + 1, sizeof(candidate *));
    if (!all) {
        r->status = listed ? listed : fail_no_memory();
        list->count = 0;
    }
    for (size_t i = 0; i < list->count; i++)
        all[i] = roster_candidate(r, list->items[i]);
    free(list->items);
    return all;
}

/* Variants that differ only in numbers are a family. */
static uint64_t family_of(const job *j, const char *variant)
{
    char words[VARIANT_BYTES];
    size_t used = 0;
    for (const char *value = variant; (value = strchr(value, '='));) {
        size_t length = strcspn(++value, ",");
        if (strspn(value, "0123456789") < length) {
            memcpy(words + used, value, length);
            used += length;
        }
    }
    words[used] = '\0';
    return hash_text(hash_text(HASH_START, shape_name(j->shape)), words);
}

static bool is_hopeless(const session *s, uint64_t family)
{
    for (size_t i = 0; i < s->hopeless_count; i++)
        if (s->hopeless[i] == family)
            return true;
    return false;
}

/* Climbs from the leader until none of its neighbours is better. */
static void climb(roster *r, double end_time)
{
    gen_request generic = request_of(r);
    for (bool moved = true; moved && roster_is_open(r);) {
        const candidate *leader = roster_best(r, NULL, 0);
        variant_list list;
        if (!leader)
            return;
        candidate **near = candidates_of(
            r, generator_neighbours(r->s->generator, &generic, leader->variant, &list), &list);
        for (size_t i = 0; i < list.count; i++)
            if (near[i] && is_hopeless(r->s, family_of(r->job, near[i]->variant)))
                near[i] = NULL;
        moved = false;
        while (!moved && try_some(r, near, list.count, end_time))
            moved = roster_best(r, NULL, 0) != leader;
        free(near);
    }
}

static void try_everything(roster *r, double end_time)
{
    gen_request generic = request_of(r);
    variant_list list;
    candidate **all = candidates_of(r, generator_space(r->s->generator, &generic, &list), &list);
    while (try_some(r, all, list.count, end_time))
        continue;
    free(all);
}

/* Tries each family once, and keeps as favourites those that come near the best. */
static void survey(searcher *h, double end_time)
{
    roster *r = &h->roster;
    session *s = r->s;
    gen_request generic = request_of(r);
    variant_list list;
    candidate **starts = candidates_of(r, generator_starts(s->generator, &generic, &list), &list);
    for (size_t i = 0; i < list.count; i++)
        if (starts[i] && !is_hopeless(s, family_of(r->job, starts[i]->variant)))
            try_some(r, starts + i, 1, i ? end_time : s->link.stop_time);

    const candidate *best = roster_best(r, NULL, 0);
    for (size_t i = 1; best && i < list.count; i++) {
        if (!starts[i] || starts[i]->failed || starts[i]->score == 0)
            continue;
        if (starts[i]->score < 1.5 * best->score)
            add_favourite(h, starts[i]);
        else if (starts[i]->score > HOPELESS_RATIO * best->score &&
                 s->hopeless_count < MAX_FAMILIES)
            s->hopeless[s->hopeless_count++] = family_of(r->job, starts[i]->variant);
    }
    free(starts);
}

/* The stored winner of the most alike problem at this size, or this problem's own stale one. */
static candidate *most_alike_winner(roster *r)
{
    const job *j = r->job;
    const db_winner *nearest = NULL;
    unsigned least = TOO_FAR;
    for (size_t i = 0; i < r->s->stored.count; i++) {
        const db_winner *w = &r->s->stored.items[i];
        if (w->restricted || shape_named(w->key.shape) != j->shape ||
            w->key.count != job_case(j, r->size_class).count)
            continue;
        bool is_own = strcmp(w->key.problem, j->name) == 0;
        unsigned distance = is_own ? 0 : problem_distance(&j->problem, w->key.problem);
        if (distance < least) {
            least = distance;
            nearest = w;
        }
    }
    return nearest ? roster_candidate(r, nearest->variant) : NULL;
}

/* Returns whether a winner was stored. */
static bool tune_class(searcher *h, unsigned size_class, double end_time)
{
    roster *r = &h->roster;
    session *s = r->s;
    const tune_options *o = s->options;
    roster_enter(r, size_class);
    for (size_t i = 0; o->algorithm && i < r->count; i++)
        if (!is_allowed(r, r->candidates[i]))
            r->candidates[i]->score = 0;

    double final_seconds = MIN(MAX((end_time - seconds_now()) / 6, 0.03), 1);
    double search_end = end_time - MAX(final_seconds, h->final_seconds / 2);
    candidate *first = default_of(r, o->algorithm), *borrowed = most_alike_winner(r);
    try_some(r, &first, 1, s->link.stop_time);
    if (is_allowed(r, borrowed))
        try_some(r, &borrowed, 1, search_end);
    while (try_some(r, h->favourites, h->favourite_count,
                    roster_best(r, NULL, 0) ? search_end : s->link.stop_time))
        continue;
    if (o->exhaustive)
        try_everything(r, search_end);
    climb(r, search_end);

    const db_winner *stored = winner_list_find(&s->stored, job_case(r->job, size_class));
    bool defends = stored && !stored->restricted && !o->force;
    double start = seconds_now();
    candidate *best =
        run_final(r, default_of(r, NULL), defends ? roster_candidate(r, stored->variant) : NULL,
                  final_seconds);
    h->final_seconds = seconds_now() - start;
    if (is_allowed(r, best))
        add_favourite(h, best);
    return best;
}

/* Larger sizes take longer to time, and the first has all the building to do. */
static double weight_of(unsigned classes, unsigned size_class)
{
    return classes >> size_class == 1 ? 5 : size_class >= SURVEY_CLASS ? 2 : 1;
}

static pscan_status forget_trials(session *s, const job *j)
{
    for (unsigned k = 0; s->options->force && j->untuned >> k; k++) {
        db_case key = job_case(j, k);
        TRY(db_status(&s->db, db_forget_trials(&s->db, &s->device.identity, &key)));
    }
    return PSCAN_OK;
}

pscan_status search(session *s, job *j, double end_time)
{
    searcher h = {.roster = {.s = s, .job = j}};
    unsigned classes = j->untuned, top = 31 - (unsigned)__builtin_clz(classes);
    TRY(forget_trials(s, j));
    roster_enter(&h.roster, MIN(SURVEY_CLASS, 31 - (unsigned)__builtin_clz(j->classes)));
    survey(&h, seconds_now() + MAX((end_time - seconds_now() - 4) * 0.6, 0));

    double weight_left = 0;
    for (unsigned k = 0; k <= top; k++)
        weight_left += (classes >> k & 1) * weight_of(classes, k);
    for (unsigned k = top + 1; k-- && roster_is_open(&h.roster);) {
        if (!(classes >> k & 1))
            continue;
        double now = seconds_now();
        if (tune_class(&h, k, now + (end_time - now) * weight_of(classes, k) / weight_left))
            j->untuned &= ~(1U << k);
        weight_left -= weight_of(classes, k);
    }
    roster_free(&h.roster);
    return h.roster.status;
}
