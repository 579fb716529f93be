#include "runtime/arrange.h"

#include "gen/traits.h"

#include <inttypes.h>
#include <string.h>

static const array_role strided[] = {ARRAY_INPUT, ARRAY_OUTPUT, ARRAY_GATES};
enum { STRIDED_ARRAYS = sizeof strided / sizeof *strided };

/* Whether one step leads from each line to the next, in every array. */
static bool lines_are_evenly_spaced(arrangement *a)
{
    bool all = true;
    for (size_t i = 0; i < STRIDED_ARRAYS; i++) {
        const pscan_steps *s = steps_in(&a->strides, strided[i]);
        all &= s->outer == s->inner * (ptrdiff_t)a->size.inner;
    }
    return all || a->size.outer == 1 || a->size.inner == 1;
}

/* The array that decides what is innermost. An input that only repeats does not. */
static pscan_steps leading_steps(const arrangement *a)
{
    pscan_steps s = a->strides.input;
    return s.count && (s.outer || s.inner) ? s : a->strides.output;
}

/* Lines become the columns of one matrix if they lie closer together than their elements, and rows
 * otherwise. Either way they keep their order. */
static void merge_lines(arrangement *a)
{
    const pscan_steps lead = leading_steps(a);
    const bool by_inner = a->size.inner > 1;
    const bool as_columns =
        a->size.count > 1 && imaxabs(by_inner ? lead.inner : lead.outer) < imaxabs(lead.count);
    const uint64_t lines = a->size.outer * a->size.inner;
    for (size_t i = 0; i < STRIDED_ARRAYS; i++) {
        pscan_steps *s = steps_in(&a->strides, strided[i]);
        ptrdiff_t line = by_inner ? s->inner : s->outer;
        *s = as_columns ? (pscan_steps){0, s->count, line} : (pscan_steps){line, s->count, 0};
    }
    a->size.outer = as_columns ? 1 : lines;
    a->size.inner = as_columns ? lines : 1;
}

static void swap_outer_and_inner(arrangement *a)
{
    a->size = (dimensions){a->size.inner, a->size.count, a->size.outer, 0};
    for (size_t i = 0; i < STRIDED_ARRAYS; i++) {
        pscan_steps *s = steps_in(&a->strides, strided[i]);
        *s = (pscan_steps){s->inner, s->count, s->outer};
    }
}

static step_kind kind_of(const arrangement *a, pscan_steps steps, bool may_repeat)
{
    ptrdiff_t step = a->size.inner > 1 ? steps.inner : a->size.count > 1 ? steps.count : 1;
    return step == 1             ? STEP_FORWARD
           : step == -1          ? STEP_BACKWARD
           : !step && may_repeat ? STEP_NONE
                                 : STEP_ANY;
}

static stride_form form_of(const pscan_problem *p, arrangement *a, const pscan_strides *packed)
{
    const bool scans = problem_scans(p);
    const bool output_is_packed = !memcmp(&a->strides.output, &packed->output, sizeof(pscan_steps));
    stride_form form = {.is_strided = true,
                        .rows_adjoin = shape_of(p, a->size) == SHAPE_NARROW,
                        .input = kind_of(a, a->strides.input, false),
                        .output = scans              ? kind_of(a, a->strides.output, false)
                                  : output_is_packed ? STEP_FORWARD
                                                     : STEP_ANY,
                        .gates = op_table[p->op].reads_gates ? kind_of(a, a->strides.gates, true)
                                                             : STEP_FORWARD};
    if (scans && shape_of(p, a->size) == SHAPE_WIDE && a->strides.output.count == 1)
        form.output = STEP_TURNED;
    for (size_t i = 0; i < STRIDED_ARRAYS; i++) {
        const pscan_steps *s = steps_in(&a->strides, strided[i]);
        if (a->size.count > 1 && (scans || strided[i] != ARRAY_OUTPUT))
            form.rows_adjoin &= s->count == s->inner * (ptrdiff_t)a->size.inner;
    }
    return form;
}

arrangement arrange(const pscan_problem *p, dimensions size, const pscan_strides *strides,
                    constraints limits)
{
    const bool has_axis = layout_table[p->layout].has_axis && !limits.keeps_shape;
    /* Lines of one element lie the same way along any axis, and as rows they fill whole vectors. */
    if (!strides && has_axis && size.count == 1 && size.inner > 1)
        size = (dimensions){size.outer * size.inner, 1, 1, 0};
    arrangement a = {size, .strides = strides_in_full(p, size, strides)};
    if (!strides)
        return a;

    if (has_axis && !p->hooks && element_count(size)) { /* hooks get the packed index */
        const pscan_steps lead = leading_steps(&a);
        if (!lines_are_evenly_spaced(&a) && !limits.has_line_arrays &&
            imaxabs(lead.outer) < imaxabs(lead.inner))
            swap_outer_and_inner(&a);
        if (lines_are_evenly_spaced(&a))
            merge_lines(&a);
    }
    const pscan_strides packed = strides_in_full(p, a.size, NULL);
    if (memcmp(&a.strides, &packed, sizeof packed) != 0 ||
        (limits.has_device_count && a.size.outer > 1))
        a.form = form_of(p, &a, &packed);
    return a;
}
