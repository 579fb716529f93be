/* Random data on which a wrong kernel shows. */
#ifndef TUNER_CHECK_SAMPLE_DATA_H
#define TUNER_CHECK_SAMPLE_DATA_H

#include "runtime/arguments.h"

/* How long the segments are; in a selection, how far apart the kept elements. */
typedef enum {
    LENGTHS_SHORT,  /* around 32; a selection keeps half */
    LENGTHS_TINY,   /* 0 to 6; a selection keeps nearly all */
    LENGTHS_LONG,   /* around 4096 */
    LENGTHS_SKEWED, /* a power law */
    LENGTHS_GIANT,  /* one segment among empty ones */
    LENGTHS_COUNT
} segment_lengths;

typedef struct {
    segment_lengths lengths;
    /* If not 0, this replaces `lengths`: segments, and a selection's runs, end on and next to its
     * multiples, counted in the order of the visit. */
    uint64_t grid;
    size_t margin;         /* elements that offsets leave uncovered at each end */
    unsigned kept_percent; /* if not 0, this replaces `lengths` in a selection */
} segment_pattern;

/* Fills input, gates or initial values. `special` mixes in NaN, infinities and -0, or for most
 * counts has products and gates leave the range and come back. */
void sample_values(const pscan_problem *problem, array_role role, void *array, size_t count,
                   bool special, uint64_t *random);

/* Fills the flags, keys or offsets of `count` elements, and returns the number of segments. With
 * no array it only counts. */
uint64_t sample_segments(const pscan_problem *problem, segment_pattern pattern, void *array,
                         size_t count, uint64_t seed);

#endif
