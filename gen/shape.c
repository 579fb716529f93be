#include "gen/shape.h"

#include "gen/problem.h"

#include <string.h>
#include <sys/param.h>

enum { SMALLEST_CLASS_BYTES = 16 * 1024 };

static const char *const names[SHAPE_COUNT] = {"flat", "tiny", "short", "long", "narrow", "wide"};
const char *const step_names[STEP_KINDS] = {"forward", "backward", "none", "any", "turned"};

dimensions dimensions_in_full(const pscan_problem *problem, dimensions given)
{
    if (problem->layout != PSCAN_AXIS)
        given.outer = 1, given.inner = MAX(given.inner, 1);
    return given;
}

dimensions dimensions_of(const pscan_problem *problem, const pscan_args *args)
{
    return dimensions_in_full(
        problem, (dimensions){args->outer, args->count, args->inner, args->segment_count});
}

uint64_t known_output_count(const pscan_problem *problem, dimensions size)
{
    if (problem_is_segmented(problem))
        return problem_scans(problem) ? size.count : size.segments;
    return problem_scans(problem) ? element_count(size) : size.outer * size.inner;
}

shape shape_of(const pscan_problem *problem, dimensions size)
{
    if (size.inner > 1)
        return size.inner <= NARROW_INNER ? SHAPE_NARROW : SHAPE_WIDE;
    if (problem->layout != PSCAN_AXIS)
        return SHAPE_FLAT;
    if (size.count <= TINY_COUNT)
        return SHAPE_TINY;
    return size.count <= SHORT_COUNT ? SHAPE_SHORT : SHAPE_LONG;
}

bool shape_clamp(const pscan_problem *problem, shape which, dimensions *size)
{
    if (which == SHAPE_TINY || which == SHAPE_SHORT)
        size->count = MIN(size->count, which == SHAPE_TINY ? TINY_COUNT : SHORT_COUNT);
    if (which != SHAPE_WIDE)
        size->inner = MIN(size->inner, which == SHAPE_NARROW ? NARROW_INNER : 1);
    return shape_of(problem, *size) == which;
}

const char *shape_name(shape which)
{
    return names[which];
}

shape shape_named(const char *name)
{
    shape which = SHAPE_FLAT;
    while (which < SHAPE_COUNT && strcmp(names[which], name) != 0)
        which++;
    return which;
}

static uint64_t element_bytes(const pscan_problem *problem)
{
    size_t input = type_bytes(problem, problem->input);
    if (problem->kind == PSCAN_REDUCE)
        return MAX(input, 1);
    return MAX(MAX(input, type_bytes(problem, problem->output)), 1);
}

unsigned size_class_of(const pscan_problem *problem, uint64_t elements)
{
    uint64_t bytes = MIN(elements, MAX_ELEMENTS) * element_bytes(problem);
    unsigned size_class = 0;
    while (size_class + 1 < SIZE_CLASS_COUNT && bytes > (uint64_t)SMALLEST_CLASS_BYTES
                                                            << (2 * size_class + 1))
        size_class++;
    return size_class;
}

uint64_t size_class_elements(const pscan_problem *problem, unsigned size_class)
{
    return ((uint64_t)SMALLEST_CLASS_BYTES << 2 * size_class) / element_bytes(problem);
}
