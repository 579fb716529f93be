/* Calls whose sizes and segment ends lie on and next to a variant's boundaries. */
#ifndef TESTS_BOUNDARIES_H
#define TESTS_BOUNDARIES_H

#include "tests/support/support.h"

/* The most elements that a variant handles as one part: its tile, chunk or strip. */
uint64_t largest_part(const char *variant);

/* Each checks a plan for `variant` against the host implementation, and returns the number of
 * calls. $TEST_STRIDE thins the calls out. */

/* Around vectors, blocks, the first few parts, and the limits of the shape. */
unsigned check_boundaries(pscan_plan *plan, const char *variant, shape which, uint64_t *random);

/* Where the totals of a flat array's parts need another level. */
unsigned check_levels(pscan_plan *plan, const char *variant, uint64_t *random);

#endif
