/* The check of what a plan makes of a workload. */
#ifndef TUNER_CHECK_COMPARISON_H
#define TUNER_CHECK_COMPARISON_H

#include "tuner/check/workload.h"

/* Computes what is expected: by the host implementation, or by `oracle` where that is not NULL. */
pscan_status workload_expect(workload *w, pscan_plan *oracle);

/* Compares every written buffer, guards included, with what is expected. A difference sets *wrong
 * and the error message. */
pscan_status workload_compare(workload *w, bool *wrong);

/* Reset, run and compare. */
pscan_status workload_verify(workload *w, pscan_plan *plan, bool *wrong);

/* Compares host memory from workload_copy_written with what is expected. A difference sets the
 * error message. */
bool workload_differs(const workload *w, unsigned char *const memory[ARRAY_ROLES]);

/* As workload_verify, through pscan_run_args. */
pscan_status workload_verify_on_host(workload *w, pscan_plan *plan, bool *wrong);

#endif
