#include "tuner/search/job.h"

#include "tuner/stored/db_status.h"

#include <string.h>

uint64_t job_source_hash(session *s, const job *j, const char *variant)
{
    gen_request generic = job_request(s, j, 0, NULL);
    recipe r;
    generator_emit(s->generator, &generic, variant, &r);
    uint64_t hash = r.source_hash;
    recipe_free(&r);
    return hash;
}

static bool is_current(session *s, const job *j, const db_winner *w)
{
    return w && !w->restricted && w->default_hash == j->default_hash &&
           job_source_hash(s, j, w->variant) == w->source_hash;
}

void job_find_untuned(session *s, job *j)
{
    const tune_options *o = s->options;
    j->untuned = j->classes;
    for (unsigned k = 0; !o->force && !o->exhaustive && !o->algorithm && j->classes >> k; k++)
        if (is_current(s, j, winner_list_find(&s->stored, job_case(j, k))))
            j->untuned &= ~(1U << k);
}

pscan_status job_store_winner(session *s, const job *j, unsigned size_class, db_winner winner)
{
    gen_request generic = job_request(s, j, size_class, NULL);
    recipe r;
    TRY(generator_emit(s->generator, &generic, winner.variant, &r));
    winner.key = job_case(j, size_class);
    winner.source_hash = r.source_hash;
    winner.default_hash = j->default_hash;
    bool ok = db_put_winner(&s->db, &s->device.identity, &winner, r.source);
    recipe_free(&r);
    return db_status(&s->db, ok);
}

pscan_status job_adopt_twins(session *s, job *j, const job *twin)
{
    for (size_t i = 0; i < s->stored.count && j->untuned; i++) {
        const db_winner *w = &s->stored.items[i];
        unsigned k = size_class_of(&j->problem, w->key.count);
        if (w->default_hash != j->default_hash || shape_named(w->key.shape) != j->shape ||
            !(j->untuned >> k & 1))
            continue;
        if (twin ? strcmp(w->key.problem, twin->name) != 0 || twin->untuned >> k & 1
                 : !is_current(s, j, w))
            continue;
        TRY(job_store_winner(s, j, k, *w));
        j->untuned &= ~(1U << k);
    }
    return PSCAN_OK;
}
