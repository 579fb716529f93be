#include "tuner/measure/host_loops.h"

#include "gen/traits.h"

#include <stdint.h>

#define DEFINE_LOOP(name, element)                                                                 \
    static void name(const void *input, void *output, size_t count, pscan_kind kind)               \
    {                                                                                              \
        typedef element number;                                                                    \
        const number *from = input;                                                                \
        number *to = output, sum = 0;                                                              \
        if (kind_table[kind].reduces) {                                                            \
            for (size_t i = 0; i < count; i++)                                                     \
                sum += from[i];                                                                    \
            to[0] = sum;                                                                           \
            return;                                                                                \
        }                                                                                          \
        size_t shift = kind_table[kind].is_exclusive;                                              \
        to[0] = 0;                                                                                 \
        for (size_t i = shift; i < count; i++)                                                     \
            to[i] = sum += from[i - shift];                                                        \
    }

DEFINE_LOOP(sum_32, uint32_t)
DEFINE_LOOP(sum_64, uint64_t)
DEFINE_LOOP(sum_floats, float)
DEFINE_LOOP(sum_doubles, double)

host_loop host_loop_for(const pscan_problem *p)
{
    static const host_loop loops[TYPE_COUNT] = {
        [PSCAN_I32] = sum_32, [PSCAN_U32] = sum_32,     [PSCAN_I64] = sum_64,
        [PSCAN_U64] = sum_64, [PSCAN_F32] = sum_floats, [PSCAN_F64] = sum_doubles};
    bool plain = p->op == PSCAN_SUM && p->layout == PSCAN_FLAT &&
                 (problem_scans(p) || problem_gives_totals_only(p)) && !p->reverse && !p->source &&
                 p->input == p->output && p->input == p->accumulator;
    return plain ? loops[p->input] : NULL;
}
