/* The probes of host arrays and strides. probes.c opens the device. */
#ifndef BENCH_HOST_PROBES_H
#define BENCH_HOST_PROBES_H

#include "pscan.h"

extern pscan_context *ps;
extern cl_command_queue queue;

/* pscan_run against a plain serial loop. */
pscan_status small_arrays(void);

/* Views, and segments along an axis, against packed arrays of the same shape. */
pscan_status strides(void);

/* Time and memory, up to ten times the device's largest buffer. */
pscan_status growth(void);

/* pscan_run against a round trip over the bus. */
pscan_status transfer(void);

#endif
