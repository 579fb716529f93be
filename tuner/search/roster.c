#include "tuner/search/roster.h"

#include "gen/error.h"
#include "tuner/measure/clock.h"
#include "tuner/stored/db_status.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A first timing this many times the best one's ends a candidate's chances. */
#define DROPPED_RATIO 2.5

static const char *const statuses[] = {[OUTCOME_OK] = "ok",
                                       [OUTCOME_WRONG] = "wrong",
                                       [OUTCOME_BUILD_FAILED] = "build_failed",
                                       [OUTCOME_CRASHED] = "crashed",
                                       [OUTCOME_TIMEOUT] = "timeout"};

static uint64_t elements_of(const roster *r)
{
    return job_case(r->job, r->size_class).count;
}

candidate *roster_candidate(roster *r, const char *variant)
{
    for (size_t i = 0; i < r->count; i++)
        if (strcmp(r->candidates[i]->variant, variant) == 0)
            return r->candidates[i];
    /* A variant that is valid but does not render is kept, so that its failure gets a trial. */
    gen_request generic = job_request(r->s, r->job, r->size_class, NULL);
    char complete[VARIANT_BYTES];
    if (generator_complete(r->s->generator, &generic, variant, complete) != PSCAN_OK ||
        strcmp(complete, variant) != 0)
        return NULL;
    candidate **grown = reallocarray(r->candidates, r->count + 1, sizeof(candidate *));
    candidate *c = grown ? calloc(1, sizeof *c) : NULL;
    r->candidates = grown ? grown : r->candidates;
    if (!c) {
        r->status = fail_no_memory();
        return NULL;
    }
    memcpy(c->variant, complete, sizeof complete);
    c->source_hash = job_source_hash(r->s, r->job, variant);
    return r->candidates[r->count++] = c;
}

void roster_free(roster *r)
{
    for (size_t i = 0; i < r->count; i++)
        free(r->candidates[i]);
    free(r->candidates);
}

static bool resume_trial(void *data, const db_trial *trial)
{
    candidate *c = roster_candidate(data, trial->variant);
    if (c && c->source_hash == trial->source_hash) {
        c->failed |= strcmp(trial->status, statuses[OUTCOME_OK]) != 0;
        c->tried = true;
        c->score = trial->time;
    }
    return true;
}

void roster_enter(roster *r, unsigned size_class)
{
    session *s = r->s;
    db_case key = job_case(r->job, size_class);
    r->size_class = size_class;
    for (size_t i = 0; i < r->count; i++) {
        r->candidates[i]->tried = false;
        r->candidates[i]->score = 0;
    }
    s->progress.best_gbps = 0;
    snprintf(s->progress.task, sizeof s->progress.task, "%s %s %" PRIu64, key.problem, key.shape,
             key.count);
    if (!r->status)
        r->status =
            db_status(&s->db, db_each_trial(&s->db, &s->device.identity, &key, resume_trial, r));
}

static void record(roster *r, const db_trial *trials, size_t count)
{
    session *s = r->s;
    db_case key = job_case(r->job, r->size_class);
    if (!r->status && count)
        r->status =
            db_status(&s->db, db_put_trials(&s->db, &s->device.identity, &key, trials, count));
}

void roster_record_times(roster *r, candidate *const *entrants, const double *times, size_t count)
{
    db_trial trials[HEAT_SIZE];
    for (size_t i = 0; i < count; i++)
        trials[i] = (db_trial){entrants[i]->variant, statuses[OUTCOME_OK], NULL,
                               entrants[i]->source_hash, times[i]};
    record(r, trials, count);
}

static void record_failure(roster *r, candidate *c, const reply *answer)
{
    db_trial trial = {c->variant, statuses[answer->outcome], answer->message, c->source_hash, 0};
    c->failed = true;
    record(r, &trial, 1);
    progress_say(&r->s->progress, "  %s: %s (%.*s)", trial.status, c->variant,
                 (int)strcspn(answer->message, "\n"), answer->message);
}

bool roster_ask(roster *r, request_kind kind, uint64_t elements, race_rules rules,
                candidate *const *entrants, size_t count, reply *answer)
{
    request question = {kind, .shape = r->job->shape, .elements = elements, .rules = rules,
                        .variant_count = (unsigned)count};
    if (!roster_is_open(r))
        return false;
    memcpy(question.problem, r->job->name, sizeof question.problem);
    for (size_t i = 0; i < count; i++)
        memcpy(question.variants[i], entrants[i]->variant, VARIANT_BYTES);
    outcome result = link_ask(&r->s->link, &question, answer);
    if (result == OUTCOME_STOPPED)
        r->s->stopped = true;
    else if (result == OUTCOME_BROKEN)
        r->status = fail(PSCAN_ERROR_OPENCL, "%s: %s", r->job->name, answer->message);
    else if (result && count == 1)
        record_failure(r, entrants[0], answer);
    else if (result) /* find the culprit, so that the others stay in */
        for (size_t i = 0; i < count; i++)
            roster_ask(r, ASK_RACE, elements, rules, entrants + i, 1, answer);
    return result == OUTCOME_OK;
}

bool roster_has_built(const roster *r, const candidate *c)
{
    for (size_t i = 0; i < r->count; i++)
        if (r->candidates[i]->verified && r->candidates[i]->source_hash == c->source_hash)
            return true;
    return false;
}

bool roster_verify(roster *r, candidate *c)
{
    if (c->verified || c->failed)
        return !c->failed;
    reply answer;
    bool built = roster_has_built(r, c);
    double start = seconds_now();
    c->verified = roster_ask(r, ASK_VERIFY, 0, (race_rules){0}, &c, 1, &answer);
    if (!built)
        r->verify_seconds = seconds_now() - start;
    return c->verified;
}

candidate *roster_best(const roster *r, candidate *const *taken, size_t count)
{
    candidate *best = NULL;
    for (size_t i = 0; i < r->count; i++) {
        candidate *c = r->candidates[i];
        bool eligible = !c->failed && c->score > 0 && (!best || c->score < best->score);
        for (size_t t = 0; t < count; t++)
            eligible &= taken[t] != c;
        best = eligible ? c : best;
    }
    return best;
}

/* A variant's first setting is its algorithm. */
static bool same_algorithm(const candidate *a, const candidate *b)
{
    return strncmp(a->variant, b->variant, strcspn(a->variant, ",") + 1) == 0;
}

/* One timing on its own, which is the end for a candidate that is far too slow. */
static bool qualifies(roster *r, candidate *c, const candidate *leader)
{
    reply answer;
    c->tried = true;
    if (!roster_verify(r, c))
        return false;
    if (!leader || same_algorithm(c, leader))
        return true;
    if (!roster_ask(r, ASK_RACE, elements_of(r), (race_rules){1, 3, 0.005, false}, &c, 1, &answer))
        return false;
    c->score = answer.times[0];
    roster_record_times(r, &c, answer.times, 1);
    return c->score < DROPPED_RATIO * leader->score;
}

void roster_heat(roster *r, candidate *const *entrants, size_t count)
{
    candidate *runners[HEAT_SIZE], *leader;
    while ((leader = roster_best(r, NULL, 0)) && roster_is_open(r) && !roster_verify(r, leader))
        continue;
    size_t running = 0;
    if (leader)
        runners[running++] = leader;
    for (size_t i = 0; i < count && roster_is_open(r); i++)
        if (entrants[i] != leader && qualifies(r, entrants[i], leader))
            runners[running++] = entrants[i];

    reply answer;
    race_rules rules = {3, 7, 0.006 * (double)running, false};
    if (running == (leader != NULL) ||
        !roster_ask(r, ASK_RACE, elements_of(r), rules, runners, running, &answer))
        return;
    /* The machine's speed drifts between heats, and the leader shows by how much. */
    double scale = leader ? leader->score / answer.times[0] : 1;
    for (size_t i = 0; i < running; i++) {
        runners[i]->score = answer.times[i] * scale;
        if (gbps(answer.bytes, answer.times[i]) > r->s->progress.best_gbps)
            r->s->progress.best_gbps = gbps(answer.bytes, answer.times[i]);
    }
    roster_record_times(r, runners, answer.times, running);
}
