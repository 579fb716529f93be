/* What only a built kernel can tell: whether it runs as its template expects. */
#ifndef RUNTIME_KERNEL_FIT_H
#define RUNTIME_KERNEL_FIT_H

#include "runtime/context.h"

/* PSCAN_ERROR_UNSUPPORTED if it does not. Lowers *learnt if smaller groups would do, or a kernel
 * with no sub-groups. */
pscan_status check_kernel_fits(const pscan_context *ps, cl_kernel kernel, const recipe_step *step,
                               device_limits *learnt);

#endif
