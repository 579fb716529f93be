#include "tuner/check/sample_data.h"

#include "gen/error.h"
#include "tuner/check/numbers.h"
#include "tuner/check/random.h"

#include <string.h>
#include <sys/param.h>

typedef struct {
    const pscan_problem *problem;
    pscan_type type;
    bool multiplies; /* a gate or a factor */
    size_t count;
} sampler;

static double unit_interval(uint64_t bits)
{
    return (double)(int64_t)(bits >> 11) * 0x1p-53;
}

static number from_integer(const sampler *s, int x)
{
    bool has_sign = type_is_float(s->type) || type_is_signed(s->type);
    return type_is_float(s->type) ? real_number(x)
                                  : integer_number((uint64_t)(int64_t)(has_sign ? x : x * x));
}

/* Values whose sums and products are exact in any order. */
static number exact_value(const sampler *s, uint64_t bits)
{
    int sign = bits & 1 ? 1 : -1;
    return from_integer(s, s->multiplies || bits % (s->count / 1000000 + 3) < 2 ? sign : 0);
}

/* Extremes keep being beaten to the end, so that every carry matters. */
static number rising_value(const sampler *s, size_t i, uint64_t bits)
{
    double progress = (double)(s->problem->reverse ? s->count - i : i + 1) / (double)s->count;
    double x = (2 * unit_interval(bits) - 1) * progress;
    if (type_is_float(s->type))
        return real_number(x * 1000);
    double half_range = (double)(UINT64_C(1) << (8 * type_bytes(s->problem, s->type) - 1));
    return saturate((type_is_signed(s->type) ? x : x + 1) * half_range, s->type);
}

static number plain_value(const sampler *s, size_t i, uint64_t bits)
{
    const pscan_problem *p = s->problem;
    bool real = type_is_float(s->type), real_sums = type_is_float(p->accumulator);
    if (op_table[p->op].compares)
        return rising_value(s, i, bits);
    if (real_sums && (p->reassociate || (s->multiplies && !real)))
        return exact_value(s, bits);
    if (real && !real_sums)
        return real_number((unit_interval(bits) - 0.4) * 400);
    if (real && p->op == PSCAN_PRODUCT)
        return real_number(1 + (unit_interval(bits) - 0.5) / 512);
    if (real)
        return real_number(s->multiplies ? 1 - unit_interval(bits) / 8
                                         : unit_interval(bits) - 0.45);
    if (p->op == PSCAN_AND || p->op == PSCAN_OR) { /* rare single bits, or all would soon be set */
        uint64_t bit = (bits >> 8) % (s->count / 48 + 2) ? 0 : UINT64_C(1) << bits % 64;
        return integer_number(p->op == PSCAN_OR ? bit : ~bit);
    }
    return integer_number(bits | s->multiplies);
}

/* A stretch over which a product leaves the range, or a recurrence's data is extreme. */
typedef struct {
    size_t end, middle;
    int slope, kind;
    uint64_t random; /* the same for inputs and gates */
} excursion;

enum { DIPS, DECAYS, DECAYS_WITH_NO_DATA, RESETS, HUGE_DATA, TINY_DATA, EXCURSION_KINDS };

static void start_excursion(excursion *e, const sampler *s, size_t i)
{
    static const int slopes[] = {1, 1, 2, 3, 5, 14, 40, 126, 140, 1000};
    int steepest = s->type == PSCAN_F16 ? 14 : s->type == PSCAN_F32 ? 140 : 1000;
    size_t half = 1 + random_below(&e->random, UINT64_C(2) << random_below(&e->random, 13));
    e->middle = i + MIN(half, s->count / 4 + 1);
    e->end = e->middle + (e->middle - i);
    int slope = slopes[random_below(&e->random, COUNT_OF(slopes))];
    e->slope = MIN(slope, steepest);
    e->kind = (int)random_below(&e->random, 2 * EXCURSION_KINDS);
}

static double on_excursion(excursion *e, const sampler *s, size_t i, double x, uint64_t bits)
{
    if (i == e->end)
        start_excursion(e, s, i);
    bool is_first_half = (i < e->middle) != s->problem->reverse;
    int dip = (is_first_half ? -1 : 1) * (e->slope == 140 ? 127 : e->slope);
    if (s->problem->op == PSCAN_PRODUCT)
        return e->kind < EXCURSION_KINDS ? ldexp(x, e->kind % 2 ? dip : -dip) : x;
    switch (e->kind) {
    case DIPS:
        return s->multiplies ? ldexp(x, dip) : 0;
    case DECAYS:
        return s->multiplies ? ldexp(x, MIN(dip, 0)) : x;
    case DECAYS_WITH_NO_DATA:
        return s->multiplies ? ldexp(x, -e->slope + 1) : e->middle % 2 ? 0 : -0.0;
    case RESETS:
        return s->multiplies ? (bits >> 24) % 50 ? -x : 0 : (bits >> 24) % 50 ? 0 : x;
    case HUGE_DATA:
        return s->multiplies ? x : ldexp(x, MIN(e->slope, 120));
    case TINY_DATA:
        return s->multiplies ? x : ldexp(x, -e->slope);
    default:
        return x;
    }
}

/* Only a recurrence gets infinities, since a product would have nothing else after one. */
static double extreme_init(const sampler *s, double x, uint64_t bits)
{
    const double inits[] = {x, x, ldexp(x, 126), ldexp(x, -140), -0.0, INFINITY};
    return inits[(bits >> 16) % (COUNT_OF(inits) - s->multiplies)];
}

/* Words that are moderate as floats or doubles and large as integers. */
static void sample_bytes(unsigned char *array, size_t bytes, uint64_t *random)
{
    for (size_t i = 0; i < bytes; i += sizeof(float)) {
        float word = (float)(2 * unit_interval(next_random(random)) - 1);
        memcpy(array + i, &word, MIN(sizeof word, bytes - i));
    }
}

/* Long arrays repeat themselves, which is much quicker. No kernel has a part of this prime length.
 */
enum { REPEAT_PERIOD = 3000017 };

/* Under the other operators, results would stop changing or leave the range. */
static bool may_repeat(pscan_op op)
{
    return op == PSCAN_SUM || op == PSCAN_XOR || op == PSCAN_RECURRENCE;
}

void sample_values(const pscan_problem *problem, array_role role, void *array, size_t count,
                   bool special, uint64_t *random)
{
    static const double specials[] = {-0.0, 0.0, -0.0, INFINITY, -INFINITY, NAN};
    sampler s = {problem, role == ARRAY_DEVICE_INIT ? problem->accumulator : problem->input,
                 role == ARRAY_GATES || problem->op == PSCAN_PRODUCT, count};
    if (s.type == PSCAN_CUSTOM_TYPE) {
        sample_bytes(array, count * problem->value_size, random);
        return;
    }
    special = special && type_is_float(s.type) && !problem->reassociate &&
              (role == ARRAY_INPUT || problem_scales(problem));
    uint64_t state = next_random(random);
    size_t fresh = may_repeat(problem->op) && !special ? MIN(count, REPEAT_PERIOD) : count;
    excursion e = {.random = count};
    bool strays = special && problem_scales(problem) && count % 4;
    for (size_t i = 0; i < fresh; i++) {
        uint64_t bits = next_random(&state);
        number x = plain_value(&s, i, bits);
        if (special && role == ARRAY_DEVICE_INIT)
            x.real = extreme_init(&s, x.real, bits);
        else if (strays)
            x.real = on_excursion(&e, &s, i, x.real, bits);
        else if (special && (i < 3 || (bits >> 20) % (count / 3 + 1) == 0))
            x.real = specials[bits % (i < 3 ? 3 : 6)];
        number_write(array, s.type, i, x);
    }
    size_t bytes = type_bytes(problem, s.type);
    for (size_t i = fresh; i < count; i += fresh)
        memcpy((char *)array + i * bytes, array, MIN(fresh, count - i) * bytes);
}

static uint64_t next_length(segment_lengths lengths, uint64_t number_so_far, size_t count,
                            uint64_t *random)
{
    uint64_t bits = next_random(random);
    switch (lengths) {
    case LENGTHS_TINY:
        return bits % 7;
    case LENGTHS_LONG:
        return bits % 8192;
    case LENGTHS_SKEWED:
        return (uint64_t)(4 / MAX(unit_interval(bits), 1e-6)) - 4;
    case LENGTHS_GIANT:
        return number_so_far == MIN(count / 8, 500000) ? count : 0;
    default:
        return bits % 64;
    }
}

/* Most segments cover a cell or two of the grid, some stay at one point, and a few cover dozens. */
static uint64_t length_on_grid(uint64_t grid, uint64_t first_point, size_t begin, uint64_t *random)
{
    static const unsigned char cells[] = {0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 33};
    uint64_t nearest = (begin + 1 + grid - first_point) / grid; /* point 0 is before the array */
    uint64_t point = nearest + cells[random_below(random, sizeof cells)];
    uint64_t end = first_point + point * grid + random_below(random, 3), before = begin + grid + 1;
    return end > before ? end - before : 0;
}

/* A selection's run keeps all, nothing, or only its two ends. */
static void mark_run(unsigned char *flags, size_t begin, size_t end, uint64_t *random)
{
    uint64_t kind = random_below(random, 3);
    memset(flags + begin, kind == 0, end - begin);
    if (kind == 1 && begin < end)
        flags[begin] = flags[end - 1] = 0x80;
}

static void sample_selection(segment_pattern pattern, unsigned char *flags, size_t count,
                             uint64_t random)
{
    static const unsigned usual_percent[LENGTHS_COUNT] = {[LENGTHS_SHORT] = 50,
                                                          [LENGTHS_TINY] = 95,
                                                          [LENGTHS_LONG] = 1,
                                                          [LENGTHS_SKEWED] = 20,
                                                          [LENGTHS_GIANT] = 0};
    unsigned percent = pattern.kept_percent ? pattern.kept_percent : usual_percent[pattern.lengths];
    for (size_t i = 0; flags && i < count; i++) {
        uint64_t bits = next_random(&random);
        flags[i] = (unsigned char)(((uint32_t)bits % 100 < percent) << (bits >> 61));
    }
}

static void mark_segment(const pscan_problem *problem, void *array, uint64_t segment, size_t begin,
                         size_t end, uint64_t *key)
{
    size_t bytes = type_bytes(problem, problem->segment_type);
    if (layout_table[problem->layout].lists_segments) {
        number_write(array, problem->segment_type, segment, integer_number(begin));
        number_write(array, problem->segment_type, segment + 1, integer_number(end));
    } else if (problem->layout == PSCAN_BY_FLAGS && begin < end) {
        memset((char *)array + begin, 0, end - begin);
        ((unsigned char *)array)[begin] = begin || segment % 2 ? 1U << segment % 8 : 0;
    } else if (begin < end && type_is_float(problem->segment_type)) {
        static const double keys[] = {0, NAN, INFINITY, -1, 1}; /* the first two with either sign */
        *key = (*key % COUNT_OF(keys) + 1 + segment % 3) % COUNT_OF(keys);
        for (size_t i = begin; i < end; i++)
            number_write(array, problem->segment_type, i,
                         real_number(*key < 2 && i % 3 ? -keys[*key] : keys[*key]));
    } else if (begin < end) {
        *key ^= UINT64_C(1) << segment * 7 % (8 * bytes); /* neighbours differ in one bit */
        for (size_t i = begin; i < end; i++)
            memcpy((char *)array + i * bytes, key, bytes);
    }
}

uint64_t sample_segments(const pscan_problem *problem, segment_pattern pattern, void *array,
                         size_t count, uint64_t seed)
{
    bool selects = kind_table[problem->kind].selects;
    uint64_t grid = pattern.grid, first_point = grid && problem->reverse ? count % grid : 0;
    if (selects && !grid) {
        sample_selection(pattern, array, count, seed);
        return 0;
    }
    size_t margin =
        layout_table[problem->layout].lists_segments ? MIN(pattern.margin, count / 2) : 0;
    uint64_t segments = 0, key = seed,
             fewest = pattern.lengths == LENGTHS_GIANT ? MIN(count / 4, 1000000) : 2;
    for (size_t begin = margin, last = count - margin; begin < last || segments < fewest;
         segments++) {
        uint64_t length = grid ? length_on_grid(grid, first_point, begin, &seed)
                               : next_length(pattern.lengths, segments, count, &seed);
        size_t end = MIN(begin + length, last);
        if (array && selects)
            mark_run(array, begin, end, &key);
        else if (array)
            mark_segment(problem, array, segments, begin, end, &key);
        begin = end;
    }
    return selects ? 0 : segments;
}
