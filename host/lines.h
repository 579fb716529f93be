/* Takes lines from the caller's arrays through the loops, and back. */
#ifndef HOST_LINES_H
#define HOST_LINES_H

#include "host/problem.h"

/* Rows of an array's elements, with a lane for each line. Steps are in bytes. */
typedef struct {
    char *start;
    ptrdiff_t row_step, lane_step;
} grid;

/* Lines of one length, side by side; at least one. A reduction's output has one row. */
typedef struct {
    size_t rows, lanes;
    grid input, gates, output;
    grid inits, totals; /* one row each; `start` may be NULL */
} line_set;

void run_lines(const host_problem *h, const line_set *lines);

#endif
