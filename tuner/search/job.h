/* A job is one problem in one shape. This says what is left to do for it, and stores its winners.
 */
#ifndef TUNER_SEARCH_JOB_H
#define TUNER_SEARCH_JOB_H

#include "tuner/search/session.h"

typedef struct {
    pscan_problem problem;
    char name[PROBLEM_NAME_BYTES];
    shape shape;
    uint64_t default_hash; /* equal for problems that generate the same kernels */
    unsigned classes;      /* a bit for each size class that the device has room for */
    unsigned untuned;      /* those of them still to do */
} job;

static inline gen_request job_request(const session *s, const job *j, unsigned size_class,
                                      const char *only)
{
    return (gen_request){&j->problem, j->shape, size_class, &s->device.limits, .only = only};
}

static inline db_case job_case(const job *j, unsigned size_class)
{
    return (db_case){j->name, shape_name(j->shape), size_class_elements(&j->problem, size_class)};
}

/* Works out j->untuned from s->stored. */
void job_find_untuned(session *s, job *j);

/* Stores, under the job's name, the winners of a problem with the same kernels. With `twin`, only
 * that one's count. */
pscan_status job_adopt_twins(session *s, job *j, const job *twin);

/* Stores a winner along with its source. */
pscan_status job_store_winner(session *s, const job *j, unsigned size_class, db_winner winner);

/* 0 if the variant is not valid for the job. */
uint64_t job_source_hash(session *s, const job *j, const char *variant);

#endif
