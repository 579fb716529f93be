/* Which candidates get a heat, and in what order. */
#ifndef TUNER_SEARCH_SEARCH_H
#define TUNER_SEARCH_SEARCH_H

#include "tuner/search/job.h"

/* Finds and stores a winner for each untuned size class of the job, aiming to end at `end_time`. */
pscan_status search(session *s, job *j, double end_time);

#endif
