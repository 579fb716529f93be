/* Float products and recurrences. host/ordered.c includes this once for each type.
 *
 * A recurrence's gates are a product, which has no bounds on its exponent. The products within a
 * block stay near 1, and share an exponent; each total in the list has its own.
 */

/* mantissa * 2^exponent. The mantissa is from 1 to 2 in size, unless it is 0, infinite or NaN. */
typedef struct {
    real mantissa;
    bool is_regular;
    int64_t exponent;
} TYPED(unbounded);

typedef struct __attribute__((may_alias)) {
    TYPED(unbounded) product, data;
} TYPED(total);

static inline real TYPED(two_to)(int64_t exponent)
{
    real_bits bits = (real_bits)(exponent + BIAS) << DIGITS;
    real x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static inline TYPED(unbounded) TYPED(split)(real x, int64_t exponent)
{
    if (x == 0 || !isfinite(x))
        return (TYPED(unbounded)){x, false, 0};
    if (!isnormal(x))
        x *= TYPED(two_to)(64), exponent -= 64;
    real_bits bits;
    memcpy(&bits, &x, sizeof bits);
    int64_t own = (int64_t)(bits >> DIGITS & (2 * BIAS + 1)) - BIAS;
    bits -= (real_bits)own << DIGITS;
    memcpy(&x, &bits, sizeof x);
    return (TYPED(unbounded)){x, true, exponent + own};
}

/* A block's products are `near` times this. */
typedef struct {
    int64_t exponent;
    bool is_regular;
} TYPED(scale);

/* Finds two factors for which (near * first) * second is near * scale * y, rounded once. The first
 * is a power of two; if it makes that product inexact, the result is out of range anyway. */
static inline void TYPED(factors)(TYPED(scale) scale, TYPED(unbounded) y, real *first, real *second)
{
    int64_t exponent = scale.is_regular && y.is_regular ? scale.exponent + y.exponent : 0;
    int64_t own = MAX(MIN(exponent, BIAS), 1 - BIAS), rest = exponent - own;
    *first = rest < 1 - BIAS ? 0 : TYPED(two_to)(MIN(rest, BIAS));
    *second = y.mantissa * TYPED(two_to)(own);
}

/* Puts a total before `count` results. */
UNROLLED void TYPED(prepend)(const TYPED(total) * total, real *near, real *data, TYPED(scale) * scale,
                             const unsigned count, const bool has_data)
{
    if (has_data) {
        real first, second;
        TYPED(factors)(*scale, total->data, &first, &second);
        for (unsigned i = 0; i < count; i++)
            data[i] = near[i] * first * second + data[i];
    }
    for (unsigned i = 0; i < count; i++)
        near[i] *= total->product.mantissa;
    scale->exponent += total->product.exponent;
    scale->is_regular &= total->product.is_regular;
}

/* Scans `count` elements, unless their products stray too far. A single one never does. */
UNROLLED bool TYPED(try_block)(stretch *s, size_t first, const unsigned count, const bool has_data)
{
    const loose_real *factors = (const loose_real *)(has_data ? s->gates : s->data) + first;
    real near[WHOLE_ROWS], data[WHOLE_ROWS];
    TYPED(scale) scale = {0, true};
    for (unsigned i = 0; i < count; i++)
        near[i] = factors[i], data[i] = ((const loose_real *)s->data)[first + i];
    if (count == 1) {
        TYPED(unbounded) only = TYPED(split)(near[0], 0);
        near[0] = only.mantissa, scale = (TYPED(scale)){only.exponent, only.is_regular};
    } else {
        /* Any run's product is the ratio of two of these, and so in range if they are near. */
        IN_FIXED_ORDER(count, data[i] = near[i] * data[left] + data[i]; near[i] *= near[left])
        const real far = TYPED(two_to)(BIAS / 2 - 3);
        int strays = 0;
        for (unsigned i = 0; i < count; i++) {
            const real size = _Generic(far, float: fabsf, double: fabs)(near[i]);
            strays |= !((size <= far) & (size >= 1 / far));
        }
        if (strays)
            return false;
    }

    TYPED(total) *list = (TYPED(total) *)s->carries;
    const uint64_t position = s->done + first;
    unsigned depth = depth_at(s, position);
    real total_near = near[count - 1], total_data = data[count - 1];
    TYPED(scale) total_scale = scale;
    if (s->results || (s->ends_line && first + count == s->rows)) {
        for (unsigned j = depth; j--;)
            TYPED(prepend)(list + j, near, data, &scale, count, has_data);
        if (!has_data) {
            real one, two;
            TYPED(factors)(scale, (TYPED(unbounded)){1, true, 0}, &one, &two);
            for (unsigned i = 0; i < count; i++)
                data[i] = near[i] * one * two;
        }
        if (s->results)
            memcpy(s->results + first * sizeof(real), data, count * sizeof(real));
        memcpy(s->last, data + count - 1, sizeof(real));
    }
    for (uint64_t size = count; position & size; size *= 2)
        TYPED(prepend)(list + --depth, &total_near, &total_data, &total_scale, 1, has_data);
    list[depth].product = TYPED(split)(total_near, total_scale.exponent);
    if (has_data)
        list[depth].data = TYPED(split)(total_data, 0);
    return true;
}

UNROLLED void TYPED(multiply_along)(stretch *s, const bool has_data)
{
    enum { LONG_BLOCK = WHOLE_ROWS / 2, SHORT_BLOCK = 4 };
    if (!s->done) {
        TYPED(unbounded) init = TYPED(split)(*(loose_real *)s->last, 0);
        *(TYPED(total) *)s->carries = (TYPED(total)){init, init};
    }
    for (size_t first = 0; first < s->rows;) {
        size_t left = s->rows - first;
        if (first % LONG_BLOCK == 0 && left >= LONG_BLOCK &&
            TYPED(try_block)(s, first, LONG_BLOCK, has_data))
            first += LONG_BLOCK;
        else if (first % SHORT_BLOCK == 0 && left >= SHORT_BLOCK &&
                 TYPED(try_block)(s, first, SHORT_BLOCK, has_data))
            first += SHORT_BLOCK;
        else
            first += TYPED(try_block)(s, first, 1, has_data);
    }
}

static void TYPED(product_line)(stretch *s)
{
    TYPED(multiply_along)(s, false);
}

static void TYPED(recurrence_line)(stretch *s)
{
    TYPED(multiply_along)(s, true);
}
