/* Float products and recurrences. host/ordered.c includes this once for each type, after the sums.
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

/* Puts a total before `count` values: single ones, or vectors. */
#define PREPEND(total, near, data, scale, count, has_data)                                         \
    do {                                                                                           \
        real first_factor = 0, second_factor = 0;                                                  \
        if (has_data) /* otherwise the list's is unset */                                          \
            TYPED(factors)(scale, (total).data, &first_factor, &second_factor);                    \
        EACH_VECTOR(k, count)                                                                      \
        {                                                                                          \
            if (has_data)                                                                          \
                (data)[k] = (near)[k] * first_factor * second_factor + (data)[k];                  \
            (near)[k] *= (total).product.mantissa;                                                 \
        }                                                                                          \
        (scale).exponent += (total).product.exponent;                                              \
        (scale).is_regular &= (total).product.is_regular;                                          \
    } while (0)

/* Puts the whole list before `count` values, which leaves their results in `data`. */
#define FINISH(s, position, near, data, scale, count, has_data)                                    \
    do {                                                                                           \
        for (unsigned j = depth_at(s, position); j--;)                                             \
            PREPEND(((TYPED(total) *)(s)->carries)[j], near, data, scale, count, has_data);        \
        real one, two;                                                                             \
        TYPED(factors)(scale, (TYPED(unbounded)){1, true, 0}, &one, &two);                         \
        EACH_VECTOR(i, count)                                                                      \
        (data)[i] = (has_data) ? (data)[i] : (near)[i] * one * two;                                \
    } while (0)

/* Appends the total of the `size` elements at a position. */
UNROLLED void TYPED(push)(stretch *s, uint64_t position, uint64_t size, real last_near,
                          real last_data, TYPED(scale) scale, const bool has_data)
{
    TYPED(total) *list = (TYPED(total) *)s->carries;
    real near[] = {last_near}, data[] = {last_data};
    unsigned depth = depth_at(s, position);
    for (; position & size; size *= 2) {
        depth--;
        PREPEND(list[depth], near, data, scale, 1, has_data);
    }
    list[depth].product = TYPED(split)(near[0], scale.exponent);
    if (has_data)
        list[depth].data = TYPED(split)(data[0], 0);
}

static inline bool TYPED(wants_results)(const stretch *s, size_t end)
{
    return s->results || (s->ends_line && end == s->rows);
}

UNROLLED void TYPED(take_one)(stretch *s, size_t first, const bool has_data)
{
    const loose_real *factors = (const loose_real *)(has_data ? s->gates : s->data);
    const TYPED(unbounded) own = TYPED(split)(factors[first], 0);
    const TYPED(scale) own_scale = {own.exponent, own.is_regular};
    const real own_data = ((const loose_real *)s->data)[first];
    if (TYPED(wants_results)(s, first + 1)) {
        real near[] = {own.mantissa}, data[] = {own_data};
        TYPED(scale) scale = own_scale;
        FINISH(s, s->done + first, near, data, scale, 1, has_data);
        if (s->results)
            ((loose_real *)s->results)[first] = data[0];
        *(loose_real *)s->last = data[0];
    }
    TYPED(push)(s, s->done + first, 1, own.mantissa, own_data, own_scale, has_data);
}

#define MULTIPLY_LEVEL(step, near, data, spare)                                                    \
    ((spare) = (near)*BEFORE(data, step) + (data), (data) = IF_UPPER(step, spare, data),           \
     (spare) = (near)*BEFORE(near, step), (near) = IF_UPPER(step, spare, near))

/* Scans `count` vectors, unless their products stray too far. */
UNROLLED bool TYPED(try_block)(stretch *s, size_t first, const unsigned count, const bool has_data)
{
    enum { LANES = VECTOR_BYTES / sizeof(real) };
    const char *factors = (has_data ? s->gates : s->data) + first * sizeof(real);
    TYPED(vector) near[WHOLE_ROWS / 2], data[WHOLE_ROWS / 2], spare;
    EACH_VECTOR(k, count)
    {
        TYPED(vector) own = ((const TYPED(loose_vector) *)factors)[k];
        TYPED(vector) own_data = ((const TYPED(loose_vector) *)(s->data + first * sizeof(real)))[k];
        EACH_LEVEL(MULTIPLY_LEVEL, own, own_data, spare);
        near[k] = own, data[k] = own_data;
    }
    ACROSS_VECTORS(count, data[k] = near[k] * SPREAD_LAST(data[left]) + data[k];
                   near[k] *= SPREAD_LAST(near[left]))

    /* Any run's product is the ratio of two of these, and so in range if they are near. One of
     * two differences is negative where they are not. */
    typedef real_bits VECTOR bit_vector;
    const real_bits quarter = (real_bits)(BIAS / 2 - 3) << DIGITS,
                    top = (real_bits)1 << (8 * sizeof(real) - 1);
    const real_bits least = ((real_bits)BIAS << DIGITS) - quarter;
    bit_vector strays = {0};
    EACH_VECTOR(k, count)
    {
        const bit_vector above = ((bit_vector)near[k] & ~top) - least;
        strays |= above | (2 * quarter - above);
    }
    real_bits any = 0;
    EACH_VECTOR(l, LANES)
    any |= strays[l];
    if (any & top)
        return false;

    const real last_near = near[count - 1][LANES - 1], last_data = data[count - 1][LANES - 1];
    if (TYPED(wants_results)(s, first + (size_t)count * LANES)) {
        TYPED(scale) scale = {0, true};
        FINISH(s, s->done + first, near, data, scale, count, has_data);
        EACH_VECTOR(k, count)
        if (s->results)
            ((TYPED(loose_vector) *)(s->results + first * sizeof(real)))[k] = data[k];
        *(loose_real *)s->last = data[count - 1][LANES - 1];
    }
    TYPED(push)
    (s, s->done + first, (size_t)count * LANES, last_near, last_data, (TYPED(scale)){0, true},
     has_data);
    return true;
}

UNROLLED void TYPED(multiply_along)(stretch *s, const bool has_data)
{
    enum { LANES = VECTOR_BYTES / sizeof(real) };
    if (!s->done) {
        TYPED(unbounded) init = TYPED(split)(*(loose_real *)s->last, 0);
        *(TYPED(total) *)s->carries = (TYPED(total)){init, init};
    }
    for (size_t first = 0; first < s->rows;) {
        size_t left = s->rows - first;
        if (first % WHOLE_ROWS == 0 && left >= WHOLE_ROWS &&
            TYPED(try_block)(s, first, WHOLE_ROWS / LANES, has_data))
            first += WHOLE_ROWS;
        else if (first % LANES == 0 && left >= LANES && TYPED(try_block)(s, first, 1, has_data))
            first += LANES;
        else
            TYPED(take_one)(s, first++, has_data);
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
