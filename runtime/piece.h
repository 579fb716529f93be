/* A part of a call on host arrays that the device takes in one launch. */
#ifndef RUNTIME_PIECE_H
#define RUNTIME_PIECE_H

#include "runtime/launch.h"

typedef struct {
    pscan_plan *plan; /* the call's, or one of its helpers */
    host_arrays arrays;
    piece_place place;

    /* A flat array may come in several, of one power of two of elements, in visiting order. */
    uint64_t number;
    bool has_more;
    bool scaled_init; /* arrays.init is a scaled_product */

    bool appends; /* its outputs go behind those so far, and the data decides how many they are */
    void *own_offsets; /* in place of the call's; freed once the piece is done */
} host_piece;

static inline view piece_view(const host_piece *p, array_role role)
{
    view v = view_of(&p->plan->problem, p->arrays.size, &p->arrays.strides, role);
    if (role == ARRAY_TOTAL && p->place.scaled_total)
        v.steps[DIM_INNER] = 1, v.lengths[DIM_INNER] = sizeof(scaled_product) / v.element_bytes;
    return v;
}

/* `strides` is NULL for a packed copy of it. */
static inline arrangement piece_arrange(const host_piece *p, const pscan_strides *strides)
{
    const host_arrays *a = &p->arrays;
    constraints limits = {p->plan->wish, a->arrays[ARRAY_DEVICE_INIT] || a->arrays[ARRAY_TOTAL],
                          false};
    return arrange(&p->plan->problem, a->size, strides, limits);
}

#endif
