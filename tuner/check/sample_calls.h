/* The calls on which the tuner checks and times a shape. */
#ifndef TUNER_CHECK_SAMPLE_CALLS_H
#define TUNER_CHECK_SAMPLE_CALLS_H

#include "tuner/check/workload.h"

enum { AWKWARD_CALLS = 4 };

/* Partial vectors and tiles, offsets, in place, initial values and totals. */
workload_options awkward_call(const pscan_problem *problem, shape which, unsigned number);

/* A typical call of about this many elements. */
workload_options typical_call(shape which, uint64_t elements);

#endif
