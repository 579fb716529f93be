/* A plan's kernels, built and checked on first use. */
#ifndef RUNTIME_PLAN_KERNELS_H
#define RUNTIME_PLAN_KERNELS_H

#include "runtime/plan.h"

/* Those for one shape, size class and form of strides. */
pscan_status plan_choice(pscan_plan *plan, shape which, unsigned size_class, stride_form form,
                         choice **out);
pscan_status plan_choice_for(pscan_plan *plan, const arrangement *call, choice **out);

#endif
