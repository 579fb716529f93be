/* Vectors as wide as the processor's, and the fixed order within them. A file names its list of
 * lanes as EACH_LANE before it uses the macros below. */
#ifndef HOST_LANES_H
#define HOST_LANES_H

#define LANES_2(f, ...) f(0, __VA_ARGS__), f(1, __VA_ARGS__)
#define LANES_4(f, ...) LANES_2(f, __VA_ARGS__), f(2, __VA_ARGS__), f(3, __VA_ARGS__)
#define LANES_8(f, ...)                                                                            \
    LANES_4(f, __VA_ARGS__), f(4, __VA_ARGS__), f(5, __VA_ARGS__), f(6, __VA_ARGS__),              \
        f(7, __VA_ARGS__)

#ifdef FOR_AVX2
#define VECTOR_BYTES 32
#define LANES_OF_32_BITS LANES_8
#define LANES_OF_64_BITS LANES_4
#else
#define VECTOR_BYTES 16
#define LANES_OF_32_BITS LANES_4
#define LANES_OF_64_BITS LANES_2
#endif
#define VECTOR __attribute__((vector_size(VECTOR_BYTES)))
#define LANE_COUNT(x) (sizeof(x) / sizeof((x)[0]))

/* Picks lanes of a and then b, by their numbers. */
#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
typedef unsigned VECTOR narrow_numbers;
typedef unsigned long long VECTOR wide_numbers;
#define NUMBERS_FOR(x)                                                                             \
    __typeof__(__builtin_choose_expr(sizeof((x)[0]) == 4, (narrow_numbers){0}, (wide_numbers){0}))
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (NUMBERS_FOR(a)){__VA_ARGS__})
#endif

/* At each level, the upper half of a block of 2 * step lanes takes the last lane of the lower half.
 */
#define LANE_BEFORE(l, step, count) (((l) / (2 * (step)) * 2 * (step) + (step)-1) % (count))
#define LANE_IF_UPPER(l, step, count) ((l) & (step) ? (l) + (count) : (l))
#define LAST_LANE(l, count) ((count)-1)

#define BEFORE(x, step) SHUFFLE(x, x, EACH_LANE(LANE_BEFORE, step, LANE_COUNT(x)))
#define IF_UPPER(step, upper, lower)                                                               \
    SHUFFLE(lower, upper, EACH_LANE(LANE_IF_UPPER, step, LANE_COUNT(lower)))
#define SPREAD_LAST(x) SHUFFLE(x, x, EACH_LANE(LAST_LANE, LANE_COUNT(x)))

/* Runs LEVEL(step, ...) for each level within a vector like x. */
#define EACH_LEVEL(LEVEL, x, ...)                                                                  \
    do {                                                                                           \
        LEVEL(1, x, __VA_ARGS__);                                                                  \
        if (LANE_COUNT(x) > 2)                                                                     \
            LEVEL(2, x, __VA_ARGS__);                                                              \
        if (LANE_COUNT(x) > 4)                                                                     \
            LEVEL(4, x, __VA_ARGS__);                                                              \
    } while (0)

/* `spare` is a variable of x's type. */
#define ADD_LEVEL(step, x, spare) ((spare) = BEFORE(x, step) + (x), (x) = IF_UPPER(step, spare, x))

/* A loop that the compiler writes out, so that its vectors stay in registers. */
#define EACH_VECTOR(k, count) _Pragma("GCC unroll 16") for (unsigned k = 0; (k) < (count); (k)++)

#endif
