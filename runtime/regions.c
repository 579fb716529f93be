#include "runtime/regions.h"

#include "gen/error.h"
#include "gen/traits.h"

#include <string.h>

pscan_status region_measure(region *r, bool is_strided)
{
    r->extent = (extent){0, (int64_t)view_elements(&r->view)};
    if (!is_strided)
        return PSCAN_OK;
    if (!view_extent(&r->view, &r->extent))
        return fail(PSCAN_ERROR_ARGUMENT, "args.strides.%s: its steps reach past any memory",
                    r->name);
    if (r->role == ARRAY_OUTPUT && !view_is_nested(&r->view))
        return fail(PSCAN_ERROR_ARGUMENT,
                    "args.strides.output: its elements may overlap; sorted by size, each step "
                    "must exceed the span of the smaller ones");
    return PSCAN_OK;
}

/* An array that has no strides may lie in a gap of one that has, as a single large element. */
static view as_a_whole(const region *r)
{
    return has_strides(r->role)
               ? r->view
               : (view){{1, 1, 1}, {0}, view_elements(&r->view) * r->view.element_bytes};
}

static bool are_apart(const region *a, const region *b)
{
    int64_t distance = (int64_t)(b->origin - a->origin);
    int64_t of_a = (int64_t)a->view.element_bytes, of_b = (int64_t)b->view.element_bytes;
    if (a->root != b->root || !a->extent.end || !b->extent.end ||
        distance >= a->extent.end * of_a - b->extent.low * of_b ||
        distance <= a->extent.low * of_a - b->extent.end * of_b)
        return true;
    view first = as_a_whole(a), second = as_a_whole(b);
    return views_interleave(&first, &second, distance);
}

static pscan_status check_pair(const pscan_problem *problem, const region *a, const region *b,
                               bool *total_is_init)
{
    bool same = a->root == b->root && a->origin == b->origin &&
                a->view.element_bytes == b->view.element_bytes &&
                memcmp(a->view.steps, b->view.steps, sizeof a->view.steps) == 0;
    if (same && a->role == ARRAY_INPUT && b->role == ARRAY_OUTPUT && problem_scans(problem))
        return PSCAN_OK;
    if (same && a->role == ARRAY_DEVICE_INIT && b->role == ARRAY_TOTAL) {
        *total_is_init = a->extent.end > 0;
        return PSCAN_OK;
    }
    if (are_apart(a, b))
        return PSCAN_OK;
    return fail(PSCAN_ERROR_ARGUMENT, "args.%s: overlaps args.%s%s", b->name, a->name,
                b->role == ARRAY_OUTPUT
                    ? "; in place means the same start and steps, in a scan of "
                      "equal widths, and only arrays with equal steps interleave"
                    : "");
}

pscan_status check_overlaps(const pscan_problem *problem, const region *regions, size_t count,
                            bool *total_is_init)
{
    *total_is_init = false;
    for (const region *b = regions; b < regions + count; b++)
        for (const region *a = regions; a < b; a++)
            if (a->written || b->written)
                TRY(check_pair(problem, a, b, total_is_init));
    return PSCAN_OK;
}
