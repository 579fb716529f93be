/* Choosing a few variants that between them show every setting, and every pair of settings. */
#ifndef TESTS_COVERAGE_H
#define TESTS_COVERAGE_H

#include "tests/support/support.h"

enum { MAX_FEATURES = 256, MAX_SETTINGS = 16 };

/* Which features, such as "padding=1", "padding is least" or a layout, have been seen together. */
typedef struct {
    char names[MAX_FEATURES][48];
    unsigned count;
    bool seen[MAX_FEATURES][MAX_FEATURES];
} coverage;

typedef struct {
    const char *variant;
    unsigned count;
    struct {
        /* Numbers are graded as least, greatest or between; a word is its own grade. */
        unsigned char value, grade;
    } settings[MAX_SETTINGS];
    unsigned char layout;
    bool builds_quickly; /* it has few packs to unroll */
} candidate;

/* What a candidate would show that is new. */
typedef struct {
    /* Each value; each pair of grades; each word in each layout. */
    unsigned required;
    /* Each pair of values; each value in each layout. These only break ties. */
    unsigned welcome;
} novelty;

/* Describes the variants of one problem. They must outlast the result: free() it. */
candidate *candidates_of(coverage *c, const variant_list *variants, const char *layout);

novelty novelty_of(const coverage *c, const candidate *one);
void cover(coverage *c, const candidate *one);

#endif
