/* Operators that give the same result in any order: all on integers, and min and max on floats. */
#include "host/loops.h"

#include "gen/traits.h"
#include "host/lanes.h"

#include <string.h>

/* NOLINTBEGIN(bugprone-macro-parentheses,performance-no-int-to-ptr) */
#define PRAGMA(text) _Pragma(#text)
#define AT(type, array) ((const type *)s.array)[lane]

/* Where the loops below find their arrays. No result can overwrite this copy. */
typedef struct {
    uintptr_t data, gates, results; /* which may step past their arrays, or be 0 */
    ptrdiff_t data_pitch, gates_pitch, results_pitch;
    size_t rows;
} rows_at;

static inline rows_at rows_of(const stretch *s)
{
    return (rows_at){(uintptr_t)s->data,
                     (uintptr_t)s->gates,
                     (uintptr_t)s->results,
                     s->data_pitch,
                     s->gates_pitch,
                     s->results_pitch,
                     s->rows};
}

/* `next` gives the result from y, the one before, and from the elements AT this row and lane. */
#define DEFINE_BY_ROWS(name, type, next)                                                           \
    UNROLLED void name##_by_rows(stretch *whole, const size_t lanes, const bool lags)              \
    {                                                                                              \
        rows_at s = rows_of(whole);                                                                \
        type last[STRIP_BYTES / sizeof(type)], before;                                             \
        memcpy(last, whole->last, lanes * sizeof(type));                                           \
        const bool scans = s.results;                                                              \
        for (; s.rows; s.rows--) {                                                                 \
            before = last[0];                                                                      \
            for (size_t lane = 0; lane < lanes; lane++) {                                          \
                const type y = last[lane];                                                         \
                last[lane] = (type)(next);                                                         \
            }                                                                                      \
            if (scans)                                                                             \
                memcpy((void *)s.results, lags ? &before : last, lanes * sizeof(type));            \
            s.data += s.data_pitch, s.gates += s.gates_pitch, s.results += s.results_pitch;        \
        }                                                                                          \
        memcpy(whole->last, last, lanes * sizeof(type));                                           \
    }                                                                                              \
    static void name##_strip(stretch *s)                                                           \
    {                                                                                              \
        name##_by_rows(s, STRIP_BYTES / sizeof(type), false);                                      \
    }                                                                                              \
    static void name##_stepwise(stretch *s)                                                        \
    {                                                                                              \
        if (s->is_exclusive)                                                                       \
            name##_by_rows(s, 1, true);                                                            \
        else                                                                                       \
            name##_by_rows(s, 1, false);                                                           \
    }

/* Sums of wide integers are common enough to be written out. Returns how many it has scanned. */
#define DEFINE_VECTOR_SUM(bits)                                                                    \
    static size_t sum_vectors_##bits(uint##bits##_t *y, const void *data, void *results,           \
                                     size_t count)                                                 \
    {                                                                                              \
        typedef uint##bits##_t VECTOR vector;                                                      \
        typedef uint##bits##_t VECTOR LOOSE loose_vector;                                          \
        vector before = (vector){0} + *y, spare;                                                   \
        for (size_t i = 0; i < count / LANE_COUNT(before); i++) {                                  \
            vector x = ((const loose_vector *)data)[i];                                            \
            EACH_LEVEL(ADD_LEVEL, x, spare);                                                       \
            ((loose_vector *)results)[i] = before + x;                                             \
            before += SPREAD_LAST(x);                                                              \
        }                                                                                          \
        *y = before[0];                                                                            \
        return count - count % LANE_COUNT(before);                                                 \
    }
#define EACH_LANE LANES_OF_32_BITS
DEFINE_VECTOR_SUM(32)
#undef EACH_LANE
#define EACH_LANE LANES_OF_64_BITS
DEFINE_VECTOR_SUM(64)

/* OpenMP's simd directives let the compiler scan within vectors, and need no library. With 64 bits,
 * that is slower than a plain loop. */
#define DEFINE(name, type, plain, symbol, COMBINE)                                                 \
    static inline type name##_along(type start, const type *data, type *results, size_t count)     \
    {                                                                                              \
        plain y = start;                                                                           \
        if (!results) {                                                                            \
            for (size_t i = 0; i < count; i++)                                                     \
                y = (plain)COMBINE(y, data[i]);                                                    \
            return y;                                                                              \
        }                                                                                          \
        if (sizeof(type) == sizeof(u64) || (#symbol[0] == '+' && sizeof(type) == sizeof(u32))) {   \
            size_t i = #symbol[0] != '+' ? 0                                                       \
                       : sizeof(type) == sizeof(u32)                                               \
                           ? sum_vectors_32((void *)&y, data, results, count)                      \
                           : sum_vectors_64((void *)&y, data, results, count);                     \
            for (; i < count; i++)                                                                 \
                results[i] = y = (plain)COMBINE(y, data[i]);                                       \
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
    DEFINE_BY_ROWS(name, type, COMBINE(y, AT(type, data)))

#define ADD(a, b) ((a) + (b))
#define TIMES(a, b) (1U * (a) * (b)) /* or short factors would be ints, which must not overflow */
#define AND(a, b) ((a) & (b))
#define OR(a, b) ((a) | (b))
#define XOR(a, b) ((a) ^ (b))
#define LESSER(a, b) ((b) < (a) ? (b) : (a))
#define GREATER(a, b) ((b) > (a) ? (b) : (a))

#define DEFINE_RECURRENCE(name, type)                                                              \
    DEFINE_BY_ROWS(name, type, TIMES(AT(type, gates), y) + AT(type, data))                         \
    static void name##_line(stretch *s)                                                            \
    {                                                                                              \
        s->data_pitch = s->gates_pitch = s->results_pitch = sizeof(type);                          \
        name##_by_rows(s, 1, false);                                                               \
    }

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
    DEFINE_BY_ROWS(                                                                                \
        op##_f##bits, i##bits,                                                                     \
        op##_mirror_##bits(COMBINE(op##_rank_##bits(y), op##_rank_##bits(AT(i##bits, data)))))
DEFINE_FLOATS(min, 32, 0x7f800000, INT32_MIN, LESSER)
DEFINE_FLOATS(max, 32, 0x7f800000, INT32_MAX, GREATER)
DEFINE_FLOATS(min, 64, 0x7ff0000000000000, INT64_MIN, LESSER)
DEFINE_FLOATS(max, 64, 0x7ff0000000000000, INT64_MAX, GREATER)
/* NOLINTEND(bugprone-macro-parentheses,performance-no-int-to-ptr) */

/* clang-format off */
#define LOOPS(name) {name##_line, name##_strip, name##_stepwise}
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
