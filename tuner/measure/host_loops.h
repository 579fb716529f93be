/* The plain loops that a program would use without pscan. */
#ifndef TUNER_MEASURE_HOST_LOOPS_H
#define TUNER_MEASURE_HOST_LOOPS_H

#include "pscan.h"

typedef void (*host_loop)(const void *input, void *output, size_t count, pscan_kind kind);

/* NULL unless the problem is a flat sum within one 32- or 64-bit type. */
host_loop host_loop_for(const pscan_problem *problem);

#endif
