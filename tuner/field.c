#include "tuner/field.h"

#include "gen/error.h"
#include "tuner/jobs.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A first timing this many times the best one's ends a candidate's chances. */
#define DROPPED_RATIO 2.5

static const char *const statuses[] = {"ok", "wrong", "build_failed", "crashed", "timeout"};

static uint64_t elements_of(const field *f)
{
    return job_case(f->job, f->size_class).count;
}

candidate *field_candidate(field *f, const char *variant)
{
    for (size_t i = 0; i < f->count; i++)
        if (strcmp(f->candidates[i]->variant, variant) == 0)
            return f->candidates[i];
    /* A variant that is valid but does not render is kept, so that its failure gets a trial. */
    gen_request generic = job_request(f->s, f->job, f->size_class, NULL);
    char complete[VARIANT_BYTES];
    if (generator_complete(f->s->generator, &generic, variant, complete) != PSCAN_OK ||
        strcmp(complete, variant) != 0)
        return NULL;
    candidate **grown = reallocarray(f->candidates, f->count + 1, sizeof(candidate *));
    candidate *c = grown ? calloc(1, sizeof *c) : NULL;
    f->candidates = grown ? grown : f->candidates;
    if (!c) {
        f->status = fail_no_memory();
        return NULL;
    }
    memcpy(c->variant, complete, sizeof complete);
    c->source_hash = job_source_hash(f->s, f->job, variant);
    return f->candidates[f->count++] = c;
}

void field_free(field *f)
{
    for (size_t i = 0; i < f->count; i++)
        free(f->candidates[i]);
    free(f->candidates);
}

static bool resume_trial(void *data, const db_trial *trial)
{
    candidate *c = field_candidate(data, trial->variant);
    if (c && c->source_hash == trial->source_hash) {
        c->failed |= strcmp(trial->status, statuses[OUTCOME_OK]) != 0;
        c->tried = true;
        c->score = trial->time;
    }
    return true;
}

void field_enter(field *f, unsigned size_class)
{
    session *s = f->s;
    db_case key = job_case(f->job, size_class);
    f->size_class = size_class;
    for (size_t i = 0; i < f->count; i++) {
        f->candidates[i]->tried = false;
        f->candidates[i]->score = 0;
    }
    s->progress.best_gbps = 0;
    snprintf(s->progress.task, sizeof s->progress.task, "%s %s %" PRIu64, key.problem, key.shape,
             key.count);
    if (!f->status)
        f->status =
            db_status(&s->db, db_each_trial(&s->db, &s->device.identity, &key, resume_trial, f));
}

static void record(field *f, const db_trial *trials, size_t count)
{
    session *s = f->s;
    db_case key = job_case(f->job, f->size_class);
    if (!f->status && count)
        f->status =
            db_status(&s->db, db_put_trials(&s->db, &s->device.identity, &key, trials, count));
}

void field_record_times(field *f, candidate *const *entrants, const double *times, size_t count)
{
    db_trial trials[HEAT_SIZE];
    for (size_t i = 0; i < count; i++)
        trials[i] = (db_trial){entrants[i]->variant, statuses[OUTCOME_OK], NULL,
                               entrants[i]->source_hash, times[i]};
    record(f, trials, count);
}

static void record_failure(field *f, candidate *c, const reply *answer)
{
    db_trial trial = {c->variant, statuses[answer->outcome], answer->message, c->source_hash, 0};
    c->failed = true;
    record(f, &trial, 1);
    progress_say(&f->s->progress, "  %s: %s (%.*s)", trial.status, c->variant,
                 (int)strcspn(answer->message, "\n"), answer->message);
}

bool field_ask(field *f, request_kind kind, uint64_t elements, race_rules rules,
               candidate *const *entrants, size_t count, reply *answer)
{
    request r = {kind, .shape = f->job->shape, .elements = elements, .rules = rules,
                 .variant_count = (unsigned)count};
    if (!field_is_open(f))
        return false;
    memcpy(r.problem, f->job->name, sizeof r.problem);
    for (size_t i = 0; i < count; i++)
        memcpy(r.variants[i], entrants[i]->variant, VARIANT_BYTES);
    outcome result = link_ask(&f->s->link, &r, answer);
    if (result == OUTCOME_STOPPED)
        f->s->stopped = true;
    else if (result == OUTCOME_BROKEN)
        f->status = fail(PSCAN_ERROR_OPENCL, "%s: %s", f->job->name, answer->message);
    else if (result && count == 1)
        record_failure(f, entrants[0], answer);
    else if (result) /* find the culprit, so that the others stay in */
        for (size_t i = 0; i < count; i++)
            field_ask(f, ASK_RACE, elements, rules, entrants + i, 1, answer);
    return result == OUTCOME_OK;
}

bool field_has_built(const field *f, const candidate *c)
{
    for (size_t i = 0; i < f->count; i++)
        if (f->candidates[i]->verified && f->candidates[i]->source_hash == c->source_hash)
            return true;
    return false;
}

bool field_verify(field *f, candidate *c)
{
    if (c->verified || c->failed)
        return !c->failed;
    reply answer;
    bool built = field_has_built(f, c);
    double start = seconds_now();
    c->verified = field_ask(f, ASK_VERIFY, 0, (race_rules){0}, &c, 1, &answer);
    if (!built)
        f->verify_seconds = seconds_now() - start;
    return c->verified;
}

candidate *field_best(const field *f, candidate *const *taken, size_t count)
{
    candidate *best = NULL;
    for (size_t i = 0; i < f->count; i++) {
        candidate *c = f->candidates[i];
        bool eligible = !c->failed && c->score > 0 && (!best || c->score < best->score);
        for (size_t t = 0; t < count; t++)
            eligible &= taken[t] != c;
        best = eligible ? c : best;
    }
    return best;
}

/* One timing on its own, which is the end for a candidate that is far too slow. */
static bool qualifies(field *f, candidate *c, const candidate *leader)
{
    reply answer;
    c->tried = true;
    if (!field_verify(f, c))
        return false;
    if (!leader || strncmp(c->variant, leader->variant, strcspn(c->variant, ",") + 1) == 0)
        return true;
    if (!field_ask(f, ASK_RACE, elements_of(f), (race_rules){1, 3, 0.005, false}, &c, 1, &answer))
        return false;
    c->score = answer.times[0];
    field_record_times(f, &c, answer.times, 1);
    return c->score < DROPPED_RATIO * leader->score;
}

void field_heat(field *f, candidate *const *entrants, size_t count)
{
    candidate *runners[HEAT_SIZE], *leader;
    while ((leader = field_best(f, NULL, 0)) && field_is_open(f) && !field_verify(f, leader))
        continue;
    size_t running = 0;
    if (leader)
        runners[running++] = leader;
    for (size_t i = 0; i < count && field_is_open(f); i++)
        if (entrants[i] != leader && qualifies(f, entrants[i], leader))
            runners[running++] = entrants[i];

    reply answer;
    race_rules rules = {3, 7, 0.006 * (double)running, false};
    if (running == (leader != NULL) ||
        !field_ask(f, ASK_RACE, elements_of(f), rules, runners, running, &answer))
        return;
    /* The machine's speed drifts between heats, and the leader shows by how much. */
    double scale = leader ? leader->score / answer.times[0] : 1;
    for (size_t i = 0; i < running; i++) {
        runners[i]->score = answer.times[i] * scale;
        if (gbps(answer.bytes, answer.times[i]) > f->s->progress.best_gbps)
            f->s->progress.best_gbps = gbps(answer.bytes, answer.times[i]);
    }
    field_record_times(f, runners, answer.times, running);
}
