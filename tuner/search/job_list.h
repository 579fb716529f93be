/* Which problems a run covers. */
#ifndef TUNER_SEARCH_JOB_LIST_H
#define TUNER_SEARCH_JOB_LIST_H

#include "tuner/search/job.h"

typedef struct {
    job *items;
    size_t count;
} job_list;

/* The most used first. Call job_list_free whatever the outcome. */
pscan_status job_list_make(session *s, job_list *jobs);
void job_list_free(job_list *jobs);

#endif
