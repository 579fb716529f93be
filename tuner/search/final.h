/* The last race of a size class, from which the winner is stored. */
#ifndef TUNER_SEARCH_FINAL_H
#define TUNER_SEARCH_FINAL_H

#include "tuner/search/roster.h"

/* Races the roster's best, checks the fastest at this size, and stores it. NULL if none is left.
 * `standard` is the template's default, and `incumbent` a stored winner to defend or NULL. */
candidate *run_final(roster *r, candidate *standard, candidate *incumbent, double seconds);

#endif
