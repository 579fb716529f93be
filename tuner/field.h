/* The candidates of one job: verifying them, timing them at one size, and recording both. */
#ifndef TUNER_FIELD_H
#define TUNER_FIELD_H

#include "tuner/session.h"

typedef struct {
    char variant[VARIANT_BYTES];
    uint64_t source_hash;
    bool verified, failed;
    bool tried;   /* at the current size */
    double score; /* its time there, scaled to be comparable between heats; 0 if it has none */
} candidate;

typedef struct {
    session *s;
    const job *job;
    candidate **candidates;
    size_t count;
    unsigned size_class;
    double verify_seconds; /* what the last new build took */
    pscan_status status;   /* the first error; after it, and after s->stopped, nothing is done */
} field;

static inline bool field_is_open(const field *f)
{
    return !f->status && !f->s->stopped;
}

/* Moves to a size, and takes up the trials that earlier runs left for it. */
void field_enter(field *f, unsigned size_class);
void field_free(field *f);

/* Finds or adds a candidate. NULL if the variant is not valid. */
candidate *field_candidate(field *f, const char *variant);

/* Whether its kernel is compiled already. */
bool field_has_built(const field *f, const candidate *c);

/* Builds and checks a candidate unless that is done; false if it failed. */
bool field_verify(field *f, candidate *c);

/* The candidate with the lowest score that is not among the first `count` of `taken`. */
candidate *field_best(const field *f, candidate *const *taken, size_t count);

/* Verifies the entrants, and races them against the best so far. At most HEAT_SIZE - 1. */
void field_heat(field *f, candidate *const *entrants, size_t count);

/* Asks the worker about some candidates. A failure is recorded against all of them. */
bool field_ask(field *f, request_kind kind, uint64_t elements, race_rules rules,
               candidate *const *entrants, size_t count, reply *answer);

void field_record_times(field *f, candidate *const *entrants, const double *times, size_t count);

#endif
