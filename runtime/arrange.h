/* Turns a call's dimensions and strides into the simplest that mean the same. */
#ifndef RUNTIME_ARRANGE_H
#define RUNTIME_ARRANGE_H

#include "runtime/views.h"

typedef struct {
    dimensions size;
    pscan_strides strides; /* in full */
    stride_form form;
} arrangement;

typedef struct {
    bool keeps_shape;      /* for a pinned variant, which may serve one shape alone */
    bool has_line_arrays;  /* inits or totals, which fix the order of the lines */
    bool has_device_count; /* it would change the steps of a packed array */
} constraints;

/* `strides` is NULL for packed arrays. */
arrangement arrange(const pscan_problem *problem, dimensions size, const pscan_strides *strides,
                    constraints limits);

#endif
