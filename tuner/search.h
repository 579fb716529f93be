#ifndef TUNER_SEARCH_H
#define TUNER_SEARCH_H

#include "tuner/field.h"

/* Finds and stores a winner for each untuned size class of the job, aiming to end at `end_time`. */
pscan_status search(session *s, job *j, double end_time);

/* Races the field's best, checks the fastest at this size, and stores it. NULL if none is left.
 * `standard` is the template's default, and `incumbent` a stored winner to defend or NULL. */
candidate *run_final(field *f, candidate *standard, candidate *incumbent, double seconds);

#endif
