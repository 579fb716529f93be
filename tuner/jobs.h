/* Which problems a run covers, and what is left to do for each. */
#ifndef TUNER_JOBS_H
#define TUNER_JOBS_H

#include "tuner/session.h"

typedef struct {
    job *items;
    size_t count;
} job_list;

/* The most used first. Call jobs_free whatever the outcome. */
pscan_status jobs_list(session *s, job_list *jobs);
void jobs_free(job_list *jobs);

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
