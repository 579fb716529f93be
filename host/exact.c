/* Operators that give the same result in any order: all on integers, and min and max on floats. */
#include "host/loops.h"

#include "gen/traits.h"

#include <string.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): types */
#define PRAGMA(text) _Pragma(#text)
#define ROW(type, s, array, row) ((type *)((s)->array + (ptrdiff_t)(row) * (s)->array##_pitch))

/* `next` gives the result from y, the one before, and from `row` and `lane`. */
#define DEFINE_STRIP(name, type, next)                                                             \
    static void name##_strip(stretch *s)                                                           \
    {                                                                                              \
        type last[STRIP_BYTES / sizeof(type)];                                                     \
        memcpy(last, s->last, sizeof last);                                                        \
        for (size_t row = 0; row < s->rows; row++) {                                               \
            for (size_t lane = 0; lane < STRIP_BYTES / sizeof(type); lane++) {                     \
                const type y = last[lane];                                                         \
                last[lane] = (type)(next);                                                         \
            }                                                                                      \
            if (s->results)                                                                        \
                memcpy(ROW(type, s, results, row), last, sizeof last);                             \
        }                                                                                          \
        memcpy(s->last, last, sizeof last);                                                        \
    }

/* OpenMP's simd directives let the compiler scan within vectors. They need no library. */
#define DEFINE(name, type, plain, symbol, COMBINE)                                                 \
    static inline type name##_along(type start, const type *data, type *results, size_t count)     \
    {                                                                                              \
        plain y = start;                                                                           \
        if (!results) {                                                                            \
            for (size_t i = 0; i < count; i++)                                                     \
                y = (plain)COMBINE(y, data[i]);                                                    \
            return y;                                                                              \
        }                                                                                          \
        PRAGMA(omp simd reduction(inscan, symbol : y))                                             \
        for (size_t i = 0; i < count; i++) {                                                       \
            y = (plain)COMBINE(y, data[i]);                                                        \
            PRAGMA(omp scan inclusive(y))                                                          \
            results[i] = y;                                                                        \
        }                                                                                          \
        return y;                                                                                  \
    }                                                                                              \
    static void name##_line(stretch *s)                                                            \
    {                                                                                              \
        type *last = (type *)s->last;                                                              \
        *last = name##_along(*last, (const type *)s->data, (type *)s->results, s->rows);           \
    }                                                                                              \
    DEFINE_STRIP(name, type, COMBINE(y, ROW(const type, s, data, row)[lane]))

#define ADD(a, b) ((a) + (b))
#define TIMES(a, b) (1U * (a) * (b)) /* or short factors would be ints, which must not overflow */
#define AND(a, b) ((a) & (b))
#define OR(a, b) ((a) | (b))
#define XOR(a, b) ((a) ^ (b))
#define LESSER(a, b) ((b) < (a) ? (b) : (a))
#define GREATER(a, b) ((b) > (a) ? (b) : (a))

#define DEFINE_RECURRENCE(name, type)                                                              \
    static void name##_line(stretch *s)                                                            \
    {                                                                                              \
        const type *data = (const type *)s->data, *gates = (const type *)s->gates;                 \
        type y = *(type *)s->last, *results = (type *)s->results;                                  \
        for (size_t i = 0, count = s->rows; i < count; i++) {                                      \
            y = (type)(TIMES(gates[i], y) + data[i]);                                              \
            if (results)                                                                           \
                results[i] = y;                                                                    \
        }                                                                                          \
        *(type *)s->last = y;                                                                      \
    }                                                                                              \
    DEFINE_STRIP(name, type,                                                                       \
                 TIMES(ROW(const type, s, gates, row)[lane], y) +                                  \
                     ROW(const type, s, data, row)[lane])

/* Signs show only in comparisons. */
#define DEFINE_INTEGERS(bits)                                                                      \
    DEFINE(sum_##bits, u##bits, uint##bits##_t, +, ADD)                                            \
    DEFINE(product_##bits, u##bits, uint##bits##_t, *, TIMES)                                      \
    DEFINE(and_##bits, u##bits, uint##bits##_t, &, AND)                                            \
    DEFINE(or_##bits, u##bits, uint##bits##_t, |, OR)                                              \
    DEFINE(xor_##bits, u##bits, uint##bits##_t, ^, XOR)                                            \
    DEFINE(min_u##bits, u##bits, uint##bits##_t, min, LESSER)                                      \
    DEFINE(max_u##bits, u##bits, uint##bits##_t, max, GREATER)                                     \
    DEFINE(min_i##bits, i##bits, int##bits##_t, min, LESSER)                                       \
    DEFINE(max_i##bits, i##bits, int##bits##_t, max, GREATER)                                      \
    DEFINE_RECURRENCE(recurrence_##bits, u##bits)
DEFINE_INTEGERS(8)
DEFINE_INTEGERS(16)
DEFINE_INTEGERS(32)
DEFINE_INTEGERS(64)

/* Floats are compared as ranks: integers in the same order, with NaN at the end that wins. */
#define DEFINE_FLOATS(op, bits, infinity, winning, COMBINE)                                        \
    static inline i##bits op##_mirror_##bits(i##bits x)                                            \
    {                                                                                              \
        return x < 0 ? x ^ INT##bits##_MAX : x;                                                    \
    }                                                                                              \
    static inline i##bits op##_rank_##bits(i##bits x)                                              \
    {                                                                                              \
        return (x & INT##bits##_MAX) > (infinity) ? (winning) : op##_mirror_##bits(x);             \
    }                                                                                              \
    static void op##_f##bits##_line(stretch *s)                                                    \
    {                                                                                              \
        const i##bits *data = (const i##bits *)s->data;                                            \
        i##bits y = op##_rank_##bits(*(i##bits *)s->last), *results = (i##bits *)s->results;       \
        i##bits ranks[8 * WHOLE_ROWS];                                                             \
        for (size_t first = 0, count; first < s->rows; first += count) {                           \
            count = LESSER(s->rows - first, sizeof ranks / sizeof *ranks);                         \
            for (size_t i = 0; i < count; i++)                                                     \
                ranks[i] = op##_rank_##bits(data[first + i]);                                      \
            y = op##_i##bits##_along(y, ranks, results ? ranks : NULL, count);                     \
            for (size_t i = 0; results && i < count; i++)                                          \
                results[first + i] = op##_mirror_##bits(ranks[i]);                                 \
        }                                                                                          \
        *(i##bits *)s->last = op##_mirror_##bits(y);                                               \
    }                                                                                              \
    DEFINE_STRIP(op##_f##bits, i##bits,                                                            \
                 op##_mirror_##bits(                                                               \
                     COMBINE(op##_rank_##bits(y),                                                  \
                             op##_rank_##bits(ROW(const i##bits, s, data, row)[lane]))))
DEFINE_FLOATS(min, 32, 0x7f800000, INT32_MIN, LESSER)
DEFINE_FLOATS(max, 32, 0x7f800000, INT32_MAX, GREATER)
DEFINE_FLOATS(min, 64, 0x7ff0000000000000, INT64_MIN, LESSER)
DEFINE_FLOATS(max, 64, 0x7ff0000000000000, INT64_MAX, GREATER)
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
#define LOOPS(name) {name##_line, name##_strip}
#define EXTREMES(type) [PSCAN_MIN] = LOOPS(min_##type), [PSCAN_MAX] = LOOPS(max_##type)
#define INTEGERS(sign, bits) { \
    [PSCAN_SUM] = LOOPS(sum_##bits), [PSCAN_PRODUCT] = LOOPS(product_##bits), \
    [PSCAN_AND] = LOOPS(and_##bits), [PSCAN_OR] = LOOPS(or_##bits), [PSCAN_XOR] = LOOPS(xor_##bits), \
    [PSCAN_RECURRENCE] = LOOPS(recurrence_##bits), EXTREMES(sign##bits)}

static const host_loops table[TYPE_COUNT][OP_COUNT] = {
    [PSCAN_I8] = INTEGERS(i, 8), [PSCAN_U8] = INTEGERS(u, 8),
    [PSCAN_I16] = INTEGERS(i, 16), [PSCAN_U16] = INTEGERS(u, 16),
    [PSCAN_I32] = INTEGERS(i, 32), [PSCAN_U32] = INTEGERS(u, 32),
    [PSCAN_I64] = INTEGERS(i, 64), [PSCAN_U64] = INTEGERS(u, 64),
    [PSCAN_F32] = {EXTREMES(f32)}, [PSCAN_F64] = {EXTREMES(f64)},
};
/* clang-format on */

host_loops VERSIONED(exact_loops)(pscan_op op, pscan_type type)
{
    return table[type][op];
}
