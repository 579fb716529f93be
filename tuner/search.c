/* Which candidates get a heat, and in what order. */
#include "tuner/search.h"

#include "gen/error.h"
#include "gen/hash.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Other algorithms are first tried on 4 MiB, where even a bad one is soon done. */
enum { SCOUTING_CLASS = 4, MAX_SEEDS = 24 };

#define HOPELESS_RATIO 3.0

typedef struct {
    field field;
    candidate *seeds[MAX_SEEDS]; /* worth trying at every size, the latest first */
    size_t seed_count;
    double final_seconds; /* what the last final took */
} searcher;

static void add_seed(searcher *h, candidate *c)
{
    for (size_t i = 0; i < h->seed_count; i++)
        if (h->seeds[i] == c)
            return;
    if (!c)
        return;
    h->seed_count = MIN(h->seed_count + 1, MAX_SEEDS);
    memmove(h->seeds + 1, h->seeds, (h->seed_count - 1) * sizeof(candidate *));
    h->seeds[0] = c;
}

static gen_request request_of(const field *f)
{
    return job_request(f->s, f->job, f->size_class, f->s->options->algorithm);
}

static candidate *default_of(field *f, const char *only)
{
    gen_request generic = job_request(f->s, f->job, f->size_class, only);
    char variant[VARIANT_BYTES];
    if (!f->status)
        f->status = generator_complete(f->s->generator, &generic, "", variant);
    return f->status ? NULL : field_candidate(f, variant);
}

static bool is_allowed(field *f, const candidate *c)
{
    gen_request generic = request_of(f);
    char unused[VARIANT_BYTES];
    return c && generator_complete(f->s->generator, &generic, c->variant, unused) == PSCAN_OK;
}

static bool has_time_for(const field *f, const candidate *c, double end_time)
{
    return seconds_now() + (field_has_built(f, c) ? 0 : f->verify_seconds) < end_time;
}

/* Gives heats to those untried that there is time for: all the built ones, else one new one, so
 * that a better leader is found before more is compiled. Returns whether any ran. */
static bool try_some(field *f, candidate *const *wanted, size_t count, double end_time)
{
    candidate *heat[HEAT_SIZE];
    for (int may_build = 0; may_build < 2; may_build++) {
        size_t entrants = 0, most = may_build ? 1 : HEAT_SIZE - 1;
        for (size_t i = 0; i < count && entrants < most; i++) {
            candidate *c = wanted[i];
            if (c && !c->tried && !c->failed && (may_build || field_has_built(f, c)) &&
                has_time_for(f, c, end_time))
                heat[entrants++] = c;
        }
        if (entrants) {
            field_heat(f, heat, entrants);
            return field_is_open(f);
        }
    }
    return false;
}

/* Takes over the list. Free the result. */
static candidate **candidates_of(field *f, pscan_status listed, variant_list *list)
{
    candidate **all = listed ? NULL : calloc(list->count + 1, sizeof(candidate *));
    if (!all) {
        f->status = listed ? listed : fail_no_memory();
        list->count = 0;
    }
    for (size_t i = 0; i < list->count; i++)
        all[i] = field_candidate(f, list->items[i]);
    free(list->items);
    return all;
}

/* Variants that differ only in numbers are a family. */
static uint64_t family_of(const job *j, const char *variant)
{
    char words[VARIANT_BYTES];
    size_t length = 0;
    for (const char *value = variant; (value = strchr(value, '='));)
        for (bool is_word = !isdigit((unsigned char)*++value); is_word && *value && *value != ',';)
            words[length++] = *value++;
    words[length] = '\0';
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
static void climb(field *f, double end_time)
{
    gen_request generic = request_of(f);
    for (bool moved = true; moved && field_is_open(f);) {
        const candidate *leader = field_best(f, NULL, 0);
        variant_list list;
        if (!leader)
            return;
        candidate **near = candidates_of(
            f, generator_neighbours(f->s->generator, &generic, leader->variant, &list), &list);
        for (size_t i = 0; i < list.count; i++)
            if (near[i] && is_hopeless(f->s, family_of(f->job, near[i]->variant)))
                near[i] = NULL;
        moved = false;
        while (!moved && try_some(f, near, list.count, end_time))
            moved = field_best(f, NULL, 0) != leader;
        free(near);
    }
}

static void try_everything(field *f, double end_time)
{
    gen_request generic = request_of(f);
    variant_list list;
    candidate **all = candidates_of(f, generator_space(f->s->generator, &generic, &list), &list);
    while (try_some(f, all, list.count, end_time))
        continue;
    free(all);
}

/* Tries each family once, and keeps as seeds those that come near the best. */
static void scout(searcher *h, double end_time)
{
    field *f = &h->field;
    session *s = f->s;
    gen_request generic = request_of(f);
    variant_list list;
    candidate **starts = candidates_of(f, generator_starts(s->generator, &generic, &list), &list);
    for (size_t i = 0; i < list.count; i++)
        if (starts[i] && !is_hopeless(s, family_of(f->job, starts[i]->variant)))
            try_some(f, starts + i, 1, i ? end_time : s->link.stop_time);

    const candidate *best = field_best(f, NULL, 0);
    for (size_t i = 1; best && i < list.count; i++) {
        if (!starts[i] || starts[i]->failed || starts[i]->score == 0)
            continue;
        if (starts[i]->score < 1.5 * best->score)
            add_seed(h, starts[i]);
        else if (starts[i]->score > HOPELESS_RATIO * best->score &&
                 s->hopeless_count < MAX_FAMILIES)
            s->hopeless[s->hopeless_count++] = family_of(f->job, starts[i]->variant);
    }
    free(starts);
}

/* The stored winner of the most alike problem at this size, or this problem's own stale one. */
static candidate *neighbours_winner(field *f)
{
    const job *j = f->job;
    const db_winner *nearest = NULL;
    size_t most_alike = 0;
    for (size_t i = 0; i < f->s->stored.count; i++) {
        const db_winner *w = &f->s->stored.items[i];
        const char *ours = strchr(j->name, ':'), *theirs = strchr(w->key.problem, ':');
        bool both_scan =
            (j->problem.kind <= PSCAN_EXCLUSIVE) == (strstr(w->key.problem, "clusive:") != NULL);
        size_t alike = 1;
        if (!theirs || !both_scan || w->restricted || shape_named(w->key.shape) != j->shape ||
            w->key.count != job_case(j, f->size_class).count)
            continue;
        while (ours[alike] && ours[alike] == theirs[alike])
            alike++;
        if (alike > most_alike) {
            most_alike = alike;
            nearest = w;
        }
    }
    return nearest ? field_candidate(f, nearest->variant) : NULL;
}

/* Returns whether a winner was stored. */
static bool tune_class(searcher *h, unsigned size_class, double end_time)
{
    field *f = &h->field;
    session *s = f->s;
    const tune_options *o = s->options;
    field_enter(f, size_class);
    for (size_t i = 0; o->algorithm && i < f->count; i++)
        if (!is_allowed(f, f->candidates[i]))
            f->candidates[i]->score = 0;

    double final_seconds = MIN(MAX((end_time - seconds_now()) / 6, 0.03), 1);
    double search_end = end_time - MAX(final_seconds, h->final_seconds / 2);
    candidate *first = default_of(f, o->algorithm), *borrowed = neighbours_winner(f);
    try_some(f, &first, 1, s->link.stop_time);
    if (is_allowed(f, borrowed))
        try_some(f, &borrowed, 1, search_end);
    while (try_some(f, h->seeds, h->seed_count,
                    field_best(f, NULL, 0) ? search_end : s->link.stop_time))
        continue;
    if (o->exhaustive)
        try_everything(f, search_end);
    climb(f, search_end);

    const db_winner *stored = winner_list_find(&s->stored, job_case(f->job, size_class));
    bool defends = stored && !stored->restricted && !o->force;
    double start = seconds_now();
    candidate *winner =
        run_final(f, default_of(f, NULL), defends ? field_candidate(f, stored->variant) : NULL,
                  final_seconds);
    h->final_seconds = seconds_now() - start;
    if (is_allowed(f, winner))
        add_seed(h, winner);
    return winner;
}

/* Larger sizes take longer to time, and the first has all the building to do. */
static double weight_of(unsigned classes, unsigned size_class)
{
    return classes >> size_class == 1 ? 5 : size_class >= SCOUTING_CLASS ? 2 : 1;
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
    searcher h = {.field = {.s = s, .job = j}};
    unsigned classes = j->untuned, top = 31 - (unsigned)__builtin_clz(classes);
    TRY(forget_trials(s, j));
    field_enter(&h.field, MIN(SCOUTING_CLASS, 31 - (unsigned)__builtin_clz(j->classes)));
    scout(&h, seconds_now() + MAX((end_time - seconds_now() - 4) * 0.6, 0));

    double weight_left = 0;
    for (unsigned k = 0; k <= top; k++)
        weight_left += (classes >> k & 1) * weight_of(classes, k);
    for (unsigned k = top + 1; k-- && field_is_open(&h.field);) {
        if (!(classes >> k & 1))
            continue;
        double now = seconds_now();
        if (tune_class(&h, k, now + (end_time - now) * weight_of(classes, k) / weight_left))
            j->untuned &= ~(1U << k);
        weight_left -= weight_of(classes, k);
    }
    field_free(&h.field);
    return h.field.status;
}
