/* Where the elements of a call's arrays lie. */
#ifndef RUNTIME_VIEWS_H
#define RUNTIME_VIEWS_H

#include "gen/kernel_interface.h"
#include "gen/shape.h"

enum { DIM_OUTER, DIM_COUNT, DIM_INNER, DIM_KINDS };

typedef struct {
    uint64_t lengths[DIM_KINDS];
    int64_t steps[DIM_KINDS]; /* in elements; 0 where the length is at most 1 */
    size_t element_bytes;
} view;

/* Whether pscan_strides has steps for this array. */
static inline bool has_strides(array_role role)
{
    return role == ARRAY_INPUT || role == ARRAY_OUTPUT || role == ARRAY_GATES;
}

pscan_steps *steps_in(pscan_strides *strides, array_role role);

/* `strides` is NULL for packed arrays. Where the data decides how many outputs there are, the view
 * has room for all. */
view view_of(const pscan_problem *problem, dimensions size, const pscan_strides *strides,
             array_role role);

/* The strides as given, or else the packed ones, with 0 for each step that is ignored. */
pscan_strides strides_in_full(const pscan_problem *problem, dimensions size,
                              const pscan_strides *strides);

/* Gives an array that the call lacks its packed steps, since its own may be anything. */
void forget_steps(const pscan_problem *problem, dimensions size, pscan_strides *strides,
                  array_role role);

static inline uint64_t view_elements(const view *v)
{
    return v->lengths[DIM_OUTER] * v->lengths[DIM_COUNT] * v->lengths[DIM_INNER];
}

/* The elements from `low` up to `end`, counted from element [0][0][0], cover a view. */
typedef struct {
    int64_t low, end;
} extent;

/* False if the view reaches further than any memory does. */
bool view_extent(const view *v, extent *out);

/* Whether each step exceeds the span of the smaller ones, so that no two elements are one. */
bool view_is_nested(const view *v);

/* Whether two views surely share no byte, when b starts `distance` bytes after a. It can tell that
 * only where their steps are equal. */
bool views_interleave(const view *a, const view *b, int64_t distance);

/* Copies the elements from `first` on, in packed order, out of a view or into it. */
void view_gather(void *packed, const view *v, const void *start, uint64_t first, uint64_t count);
void view_scatter(const view *v, void *start, const void *packed, uint64_t first, uint64_t count);

#endif
