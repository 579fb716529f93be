/* Finds a call's lines, whatever its kind and layout. */
#include "host/host.h"

#include "gen/traits.h"
#include "host/boundaries.h"
#include "host/lines.h"
#include "host/modes.h"

#include <string.h>
#include <sys/param.h>

/* Lanes go along the inner dimension, unless there is only one element in it. */
static grid grid_of(const host_arrays *call, array_role role, pscan_steps steps, size_t bytes,
                    size_t outer, size_t row)
{
    char *start = call->arrays[role];
    const ptrdiff_t size = (ptrdiff_t)bytes;
    if (start)
        start += ((ptrdiff_t)outer * steps.outer + (ptrdiff_t)row * steps.count) * size;
    return (grid){start, steps.count * size,
                  (call->size.inner > 1 ? steps.inner : steps.outer) * size};
}

/* One matrix, or one segment; or with one column, all matrices. */
typedef struct {
    size_t matrix, first_row, rows;
    size_t output_row, state_row; /* of a reduction's output, and of inits and totals */
    bool has_totals;
} excerpt;

static void run_excerpt(const host_problem *h, const host_arrays *call, excerpt e)
{
    const pscan_strides *strides = &call->strides;
    const size_t inner = call->size.inner, bytes = h->accumulator_bytes;
    const size_t state = e.state_row * inner * bytes;
    char *inits = call->arrays[ARRAY_DEVICE_INIT], *totals = call->arrays[ARRAY_TOTAL];
    const line_set set = {
        .rows = e.rows,
        .lanes = inner > 1 ? inner : call->size.outer,
        .input = grid_of(call, ARRAY_INPUT, strides->input, h->input_bytes, e.matrix, e.first_row),
        .gates = grid_of(call, ARRAY_GATES, strides->gates, h->input_bytes, e.matrix, e.first_row),
        .output = grid_of(call, ARRAY_OUTPUT, strides->output, h->output_bytes, e.matrix,
                          problem_scans(h->problem) ? e.first_row : e.output_row),
        .inits = {inits ? inits + state : (char *)call->init, 0, inits ? (ptrdiff_t)bytes : 0},
        .totals = {totals && e.has_totals ? totals + state : NULL, 0, (ptrdiff_t)bytes}};
    run_lines(h, &set);
}

static void run_matrices(const host_problem *h, const host_arrays *call)
{
    const dimensions size = call->size;
    size_t turns = size.inner > 1 ? size.outer : size.inner && size.outer;
    for (size_t m = 0; m < turns; m++)
        run_excerpt(h, call, (excerpt){m, 0, size.count, 0, m, true});
}

static void run_by_offsets(const host_problem *h, const host_arrays *call)
{
    const void *offsets = call->arrays[ARRAY_SEGMENTS];
    const dimensions size = call->size;
    size_t begin = size.segments ? offset_within(h->problem, offsets, 0, 0, size.count) : 0;
    for (size_t s = 0, end; s < size.segments; s++, begin = end) {
        end = offset_within(h->problem, offsets, s + 1, begin, size.count);
        run_excerpt(h, call, (excerpt){0, begin, end - begin, s, s, true});
    }
}

/* Returns the number of segments. The one that gives the total goes last, since that may replace
 * the init. */
static uint64_t run_by_markers(const host_problem *h, const host_arrays *call)
{
    const size_t count = call->size.count;
    excerpt last = {0};
    size_t segments = 0;
    for (size_t begin = 0, end; begin < count; begin = end) {
        end = next_head(h->problem, call->arrays[ARRAY_SEGMENTS], begin + 1, count);
        excerpt e = {0, begin, end - begin, segments++, 0, false};
        if (h->problem->reverse ? begin == 0 : end == count)
            last = e;
        else
            run_excerpt(h, call, e);
    }
    host_arrays rest = *call;
    if (!count)
        rest.arrays[ARRAY_OUTPUT] = NULL;
    last.has_totals = true;
    run_excerpt(h, &rest, last);
    return segments;
}

#define KEEP_AS(type)                                                                              \
    case sizeof(type):                                                                             \
        for (ptrdiff_t i = first; i != end; i += step) {                                           \
            ((type *)to)[kept] = ((const type *)from)[i];                                          \
            kept += flags[i] != 0;                                                                 \
        }                                                                                          \
        break

/* Also writes one element behind those that it keeps, so as to take no branch. */
static size_t keep(void *restrict to, const void *from, const u8 *flags, size_t count, size_t bytes,
                   bool reverse)
{
    const ptrdiff_t step = reverse ? -1 : 1, first = reverse ? (ptrdiff_t)count - 1 : 0;
    const ptrdiff_t end = reverse ? -1 : (ptrdiff_t)count;
    size_t kept = 0;
    switch (bytes) {
        KEEP_AS(u8);
        KEEP_AS(u16);
        KEEP_AS(u32);
        KEEP_AS(u64);
    }
    return kept;
}

static uint64_t run_selection(const host_problem *h, const host_arrays *call)
{
    enum { MOST = 512 };
    const bool reverse = h->problem->reverse;
    uint64_t kept[MOST], widened[MOST], outputs = 0;
    for (size_t done = 0, count; done < call->size.count; done += count) {
        count = MIN(call->size.count - done, MOST);
        size_t first = reverse ? call->size.count - done - count : done;
        size_t more =
            keep(kept, (char *)call->arrays[ARRAY_INPUT] + first * h->input_bytes,
                 (u8 *)call->arrays[ARRAY_SEGMENTS] + first, count, h->input_bytes, reverse);
        char *to = (char *)call->arrays[ARRAY_OUTPUT] + outputs * h->output_bytes;
        if (h->widen)
            h->widen(widened, kept, more);
        if (h->narrow)
            h->narrow(to, h->widen ? widened : kept, more);
        else
            memcpy(to, h->widen ? widened : kept, more * h->output_bytes);
        outputs += more;
    }
    return outputs;
}

static void run_any(const host_problem *h, const host_arrays *call)
{
    const pscan_problem *p = h->problem;
    const layout_traits *layout = &layout_table[p->layout];
    uint64_t outputs = 0;
    if (kind_table[p->kind].selects)
        outputs = run_selection(h, call);
    else if (layout->lists_segments)
        run_by_offsets(h, call);
    else if (layout->has_segments)
        outputs = run_by_markers(h, call);
    else
        run_matrices(h, call);
    if (call->arrays[ARRAY_OUTPUT_COUNT])
        *(u64 *)call->arrays[ARRAY_OUTPUT_COUNT] =
            problem_compacts(p) ? outputs : known_output_count(p, call->size);
}

void host_run(const host_problem *h, const host_arrays *call)
{
    if (!h->has_floats) {
        run_any(h, call);
        return;
    }
    femode_t callers = enter_default_modes();
    run_any(h, call);
    fesetmode(&callers);
}
