/* Sums, products and recurrences of floats, in the fixed order.
 *
 * A line is scanned in blocks. What lies before a block is a list of totals, one for each set bit
 * of its position; they are put before its results from the smallest to the largest, and then any
 * init.
 */
#include "host/loops.h"

#include "gen/traits.h"
#include "host/lanes.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* Runs a statement on each pair of vectors that the order combines, among a power of two of them.
 */
#define ACROSS_VECTORS(count, statement)                                                           \
    EACH_VECTOR(level, 4)                                                                          \
    EACH_VECTOR(k, count)                                                                          \
    if (k >> level & 1) {                                                                          \
        const unsigned left = (k >> level << level) - 1;                                           \
        statement;                                                                                 \
    }

/* The init comes first in a list, and never merges. */
static inline unsigned depth_at(const stretch *s, uint64_t position)
{
    return s->has_init + (unsigned)__builtin_popcountll(position);
}

#define real float
#define loose_real f32
#define real_bits uint32_t
#define DIGITS 23
#define BIAS 127
#define EACH_LANE LANES_OF_32_BITS
#define TYPED(name) name##_f32
#include "host/ordered_sums.h"

#include "host/ordered_products.h"
#undef real
#undef loose_real
#undef real_bits
#undef DIGITS
#undef BIAS
#undef EACH_LANE
#undef TYPED

#define real double
#define loose_real f64
#define real_bits uint64_t
#define DIGITS 52
#define BIAS 1023
#define EACH_LANE LANES_OF_64_BITS
#define TYPED(name) name##_f64
#include "host/ordered_sums.h"

#include "host/ordered_products.h"

host_loops VERSIONED(ordered_loops)(pscan_op op, pscan_type type)
{
    static const host_loops table[TYPE_COUNT][OP_COUNT] = {
        [PSCAN_F32] = {[PSCAN_SUM] = {.line = sum_line_f32, .strip = sum_strip_f32},
                       [PSCAN_PRODUCT] = {.line = product_line_f32},
                       [PSCAN_RECURRENCE] = {.line = recurrence_line_f32}},
        [PSCAN_F64] = {[PSCAN_SUM] = {.line = sum_line_f64, .strip = sum_strip_f64},
                       [PSCAN_PRODUCT] = {.line = product_line_f64},
                       [PSCAN_RECURRENCE] = {.line = recurrence_line_f64}}};
    return table[type][op];
}
