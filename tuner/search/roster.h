/* The candidates of one job: verifying them, timing them at one size, and recording both. */
#ifndef TUNER_SEARCH_ROSTER_H
#define TUNER_SEARCH_ROSTER_H

#include "tuner/search/job.h"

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
} roster;

static inline bool roster_is_open(const roster *r)
{
    return !r->status && !r->s->stopped;
}

/* Moves to a size, and takes up the trials that earlier runs left for it. */
void roster_enter(roster *r, unsigned size_class);
void roster_free(roster *r);

/* Finds or adds a candidate. NULL if the variant is not valid. */
candidate *roster_candidate(roster *r, const char *variant);

/* Whether its kernel is compiled already. */
bool roster_has_built(const roster *r, const candidate *c);

/* Builds and checks a candidate unless that is done; false if it failed. */
bool roster_verify(roster *r, candidate *c);

/* The candidate with the lowest score that is not among the first `count` of `taken`. */
candidate *roster_best(const roster *r, candidate *const *taken, size_t count);

/* Verifies the entrants, and races them against the best so far. At most HEAT_SIZE - 1. */
void roster_heat(roster *r, candidate *const *entrants, size_t count);

/* Asks the worker about some candidates. If it fails on several, each is raced alone, so that the
 * failure is recorded only against its cause. */
bool roster_ask(roster *r, request_kind kind, uint64_t elements, race_rules rules,
                candidate *const *entrants, size_t count, reply *answer);

void roster_record_times(roster *r, candidate *const *entrants, const double *times, size_t count);

#endif
