#include "tuner/check/sample_calls.h"

#include "gen/error.h"

#include <sys/param.h>

static dimensions shaped(shape which, uint64_t elements, uint64_t row, uint64_t inner)
{
    if (which == SHAPE_FLAT)
        return (dimensions){1, elements, 1, 0};
    if (which == SHAPE_TINY || which == SHAPE_SHORT)
        return (dimensions){MAX(elements / row, 1), row, 1, 0};
    if (which == SHAPE_LONG)
        return (dimensions){elements > 3 * 4096 ? 3 : 1, MAX(elements / 3, SHORT_COUNT + 1), 1, 0};
    uint64_t outer = elements > 8 * inner ? 2 : 1;
    return (dimensions){outer, MAX(elements / outer / inner, 1), inner, 0};
}

workload_options awkward_call(const pscan_problem *problem, shape which, unsigned number)
{
    /* The first has several of the largest parts, and ends within a vector. */
    static const uint64_t bytes[AWKWARD_CALLS] = {2400052, 1100028, 148, 262144};
    static const uint64_t tiny_rows[] = {7, 32, 1, 16}, short_rows[] = {333, 2048, 33, 64};
    static const uint64_t narrow[] = {3, 19, 2, 32}, wide[] = {203, 2100, 33, 64};
    static const segment_lengths lengths[] = {LENGTHS_SKEWED, LENGTHS_GIANT, LENGTHS_SHORT,
                                              LENGTHS_TINY};
    static const init_kind inits[] = {INIT_HOST, INIT_DEVICE, INIT_IS_TOTAL, INIT_NONE};
    uint64_t elements = bytes[number] / type_bytes(problem, problem->input);
    return (workload_options){
        .size = shaped(which, elements, (which == SHAPE_TINY ? tiny_rows : short_rows)[number],
                       (which == SHAPE_NARROW ? narrow : wide)[number]),
        .seed = number + 1,
        .lengths = lengths[number],
        .init = inits[number],
        .offsets = number % 2 == 0,
        .in_place = number == 1 || number == 2,
        .total = true,
        .output_count = true,
    };
}

workload_options typical_call(shape which, uint64_t elements)
{
    /* A class is timed at its centre and both ends, which differ modulo 4. Each gets another
     * narrow matrix, so that no winner suits one width alone. */
    static const uint64_t narrow[] = {7, 16, 12, 3};
    uint64_t inner = narrow[elements % COUNT_OF(narrow)];
    return (workload_options){
        .size = which == SHAPE_NARROW
                    ? (dimensions){1, MAX(elements / inner, 1), inner, 0}
                    : shaped(which, elements, which == SHAPE_TINY ? 13 : 300, 1000),
        .seed = elements,
    };
}
