#include "runtime/views.h"

#include "gen/traits.h"
#include "host/convert.h"

#include <inttypes.h>
#include <sys/param.h>

/* In elements. Even of the largest ones, sums of a few such extents fit 64 bits as bytes. */
#define LONGEST_EXTENT (INT64_C(1) << 52)

pscan_steps *steps_in(pscan_strides *strides, array_role role)
{
    return role == ARRAY_INPUT    ? &strides->input
           : role == ARRAY_OUTPUT ? &strides->output
                                  : &strides->gates;
}

static view unplaced_view(const pscan_problem *p, dimensions size, array_role role)
{
    const layout_traits *layout = &layout_table[p->layout];
    uint64_t listed = layout->lists_segments ? size.segments : 1;
    switch (role) {
    case ARRAY_INPUT:
    case ARRAY_GATES:
        return (view){{size.outer, size.count, size.inner}, {0}, type_bytes(p, p->input)};
    case ARRAY_OUTPUT:
        if (kind_table[p->kind].reduces && !problem_compacts(p))
            size.count = listed;
        return (view){{size.outer, size.count, size.inner}, {0}, type_bytes(p, p->output)};
    case ARRAY_SEGMENTS:
        return (view){{1, layout->lists_segments ? listed + (listed > 0) : size.count, 1},
                      {0},
                      type_bytes(p, p->segment_type)};
    case ARRAY_DEVICE_INIT:
    case ARRAY_TOTAL:
        return (view){{size.outer, listed, size.inner}, {0}, type_bytes(p, p->accumulator)};
    default:
        return (view){{1, 1, 1}, {0}, sizeof(uint64_t)};
    }
}

view view_of(const pscan_problem *problem, dimensions size, const pscan_strides *strides,
             array_role role)
{
    view v = unplaced_view(problem, size, role);
    pscan_steps steps = {(ptrdiff_t)(v.lengths[DIM_COUNT] * v.lengths[DIM_INNER]),
                         (ptrdiff_t)v.lengths[DIM_INNER], 1};
    if (strides && has_strides(role))
        steps = *steps_in((pscan_strides *)strides, role);
    v.steps[DIM_OUTER] = v.lengths[DIM_OUTER] > 1 ? steps.outer : 0;
    v.steps[DIM_COUNT] = v.lengths[DIM_COUNT] > 1 ? steps.count : 0;
    v.steps[DIM_INNER] = v.lengths[DIM_INNER] > 1 ? steps.inner : 0;
    return v;
}

static pscan_steps steps_of(view v)
{
    return (pscan_steps){v.steps[DIM_OUTER], v.steps[DIM_COUNT], v.steps[DIM_INNER]};
}

pscan_strides strides_in_full(const pscan_problem *p, dimensions size, const pscan_strides *strides)
{
    pscan_strides full = {.input = steps_of(view_of(p, size, strides, ARRAY_INPUT)),
                          .output = steps_of(view_of(p, size, strides, ARRAY_OUTPUT))};
    if (op_table[p->op].reads_gates)
        full.gates = steps_of(view_of(p, size, strides, ARRAY_GATES));
    return full;
}

void forget_steps(const pscan_problem *problem, dimensions size, pscan_strides *strides,
                  array_role role)
{
    *steps_in(strides, role) = steps_of(view_of(problem, size, NULL, role));
}

bool view_extent(const view *v, extent *out)
{
    *out = (extent){0, view_elements(v) > 0};
    for (int d = 0; d < DIM_KINDS && out->end; d++) {
        int64_t reach;
        if (__builtin_mul_overflow(v->lengths[d] - 1, v->steps[d], &reach) ||
            reach > LONGEST_EXTENT || reach < -LONGEST_EXTENT)
            return false;
        *(reach < 0 ? &out->low : &out->end) += reach;
    }
    return true;
}

bool view_is_nested(const view *v)
{
    for (int d = 0; d < DIM_KINDS && view_elements(v); d++) {
        int64_t smaller = 0;
        for (int other = 0; other < DIM_KINDS; other++)
            if (other != d && imaxabs(v->steps[other]) <= imaxabs(v->steps[d]))
                smaller += imaxabs(v->steps[other]) * (int64_t)(v->lengths[other] - 1);
        if (v->lengths[d] > 1 && imaxabs(v->steps[d]) <= smaller)
            return false;
    }
    return true;
}

/* The differences between two views' indices in one dimension move an element by a multiple of
 * `step` bytes, from `least` to `most` times. */
typedef struct {
    int64_t step, least, most;
} moves;

/* Whether moves, the largest step first, can take `distance` to within (low, high). Where the steps
 * are nested, few multiples of each come near; if many do, it says yes. */
/* NOLINTNEXTLINE(misc-no-recursion): once for each dimension */
static bool may_meet(const moves *list, int count, int64_t distance, int64_t low, int64_t high)
{
    if (!count)
        return distance > low && distance < high;
    int64_t least = low, most = high;
    for (int i = 1; i < count; i++)
        least -= list[i].step * list[i].most, most -= list[i].step * list[i].least;
    int64_t first = MAX((least - distance) / list->step - 1, list->least);
    int64_t last = MIN((most - distance) / list->step + 1, list->most);
    for (int64_t times = first; times <= last; times++)
        if (last - first > 32 ||
            may_meet(list + 1, count - 1, distance + times * list->step, low, high))
            return true;
    return false;
}

bool views_interleave(const view *a, const view *b, int64_t distance)
{
    moves list[DIM_KINDS];
    int count = 0;
    for (int d = 0; d < DIM_KINDS; d++) {
        int64_t of_a = a->steps[d] * (int64_t)a->element_bytes;
        int64_t of_b = b->steps[d] * (int64_t)b->element_bytes;
        if (of_a && of_b && of_a != of_b)
            return false;
        int64_t back = of_a ? (int64_t)a->lengths[d] - 1 : 0;
        int64_t on = of_b ? (int64_t)b->lengths[d] - 1 : 0, step = of_a ? of_a : of_b;
        moves m = step > 0 ? (moves){step, -back, on} : (moves){-step, -on, back};
        int place = count;
        for (; step && place && list[place - 1].step < m.step; place--)
            list[place] = list[place - 1];
        if (step)
            list[place] = m, count++;
    }
    return !may_meet(list, count, distance, -(int64_t)b->element_bytes, (int64_t)a->element_bytes);
}

/* The same elements, with the longest runs that its steps allow in the inner dimension. */
static view with_longest_runs(view v)
{
    for (int turn = 0; turn < 2; turn++) {
        bool continues = v.steps[DIM_COUNT] == v.steps[DIM_INNER] * (int64_t)v.lengths[DIM_INNER];
        if (v.lengths[DIM_INNER] > 1 && v.lengths[DIM_COUNT] > 1 && !continues)
            break;
        v = (view){{1, v.lengths[DIM_OUTER], v.lengths[DIM_COUNT] * v.lengths[DIM_INNER]},
                   {0, v.steps[DIM_OUTER],
                    v.lengths[DIM_INNER] > 1 ? v.steps[DIM_INNER] : v.steps[DIM_COUNT]},
                   v.element_bytes};
    }
    return v;
}

static void move_runs(const view *given, char *start, char *packed, uint64_t first, uint64_t count,
                      bool gathers)
{
    const view v = with_longest_runs(*given);
    const ptrdiff_t bytes = (ptrdiff_t)v.element_bytes,
                    step = (ptrdiff_t)v.steps[DIM_INNER] * bytes;
    for (uint64_t end = first + count, length; first < end; first += length) {
        uint64_t run = first / v.lengths[DIM_INNER], within = first % v.lengths[DIM_INNER];
        char *place = start + (ptrdiff_t)within * step +
                      ((int64_t)(run / v.lengths[DIM_COUNT]) * v.steps[DIM_OUTER] +
                       (int64_t)(run % v.lengths[DIM_COUNT]) * v.steps[DIM_COUNT]) *
                          bytes;
        length = MIN(end - first, v.lengths[DIM_INNER] - within);
        if (gathers)
            move_elements(packed, bytes, place, step, length, v.element_bytes);
        else
            move_elements(place, step, packed, bytes, length, v.element_bytes);
        packed += length * v.element_bytes;
    }
}

void view_gather(void *packed, const view *v, const void *start, uint64_t first, uint64_t count)
{
    move_runs(v, (char *)start, packed, first, count, true);
}

void view_scatter(const view *v, void *start, const void *packed, uint64_t first, uint64_t count)
{
    move_runs(v, start, (char *)packed, first, count, false);
}
