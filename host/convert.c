#include "host/convert.h"

#include "gen/traits.h"
#include "host/half.h"

/* Each type has a way to take an integer, and one to take a float. */
#define TAKES_FLOATS(type, least, most, beyond)                                                    \
    static inline type type##_from_real(double x)                                                  \
    {                                                                                              \
        return x != x ? 0 : x >= (beyond) ? (most) : x <= (double)(least) ? (least) : (type)x;     \
    }
TAKES_FLOATS(i8, INT8_MIN, INT8_MAX, 0x1p7)
TAKES_FLOATS(u8, 0, UINT8_MAX, 0x1p8)
TAKES_FLOATS(i16, INT16_MIN, INT16_MAX, 0x1p15)
TAKES_FLOATS(u16, 0, UINT16_MAX, 0x1p16)
TAKES_FLOATS(i32, INT32_MIN, INT32_MAX, 0x1p31)
TAKES_FLOATS(u32, 0, UINT32_MAX, 0x1p32)
TAKES_FLOATS(i64, INT64_MIN, INT64_MAX, 0x1p63)
TAKES_FLOATS(u64, 0, UINT64_MAX, 0x1p64)
#define f16_from_real(x) half_from_double(x)
#define f32_from_real(x) ((float)(x))
#define f64_from_real(x) ((double)(x))

/* clang-format off */
#define EACH_TARGET(X, ...) \
    X(I8, i8, (i8), __VA_ARGS__) X(U8, u8, (u8), __VA_ARGS__) \
    X(I16, i16, (i16), __VA_ARGS__) X(U16, u16, (u16), __VA_ARGS__) \
    X(I32, i32, (i32), __VA_ARGS__) X(U32, u32, (u32), __VA_ARGS__) \
    X(I64, i64, (i64), __VA_ARGS__) X(U64, u64, (u64), __VA_ARGS__) \
    X(F16, f16, half_from_double, __VA_ARGS__) \
    X(F32, f32, (f32), __VA_ARGS__) X(F64, f64, (f64), __VA_ARGS__)
#define EACH_PAIR(X) \
    EACH_TARGET(X, I8, i8, INTEGER) EACH_TARGET(X, U8, u8, INTEGER) \
    EACH_TARGET(X, I16, i16, INTEGER) EACH_TARGET(X, U16, u16, INTEGER) \
    EACH_TARGET(X, I32, i32, INTEGER) EACH_TARGET(X, U32, u32, INTEGER) \
    EACH_TARGET(X, I64, i64, INTEGER) EACH_TARGET(X, U64, u64, INTEGER) \
    EACH_TARGET(X, F16, f16, HALF) EACH_TARGET(X, F32, f32, REAL) EACH_TARGET(X, F64, f64, REAL)
/* clang-format on */

#define INTEGER(target, from_integer, x) from_integer(x)
#define REAL(target, from_integer, x) target##_from_real(x)
#define HALF(target, from_integer, x) target##_from_real(half_to_float(x))

#define DEFINE(TARGET, target, from_integer, SOURCE, source, FAMILY)                               \
    static void target##_from_##source(void *restrict to, const void *restrict from, size_t count) \
    {                                                                                              \
        for (size_t i = 0; i < count; i++)                                                         \
            ((target *)to)[i] = FAMILY(target, from_integer, ((const source *)from)[i]);           \
    }
/* NOLINTNEXTLINE(bugprone-signed-char-misuse,bugprone-narrowing-conversions): as it is defined */
EACH_PAIR(DEFINE)

converter *converter_for(pscan_type to, pscan_type from)
{
#define ENTRY(TARGET, target, from_integer, SOURCE, source, FAMILY)                                \
    [PSCAN_##TARGET][PSCAN_##SOURCE] = target##_from_##source,
    static converter *const table[TYPE_COUNT][TYPE_COUNT] = {EACH_PAIR(ENTRY)};
    return table[to][from];
}

static inline void move_each(char *restrict to, ptrdiff_t to_step, const char *restrict from,
                             ptrdiff_t from_step, size_t count, size_t bytes)
{
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++)
        memcpy(to + i * to_step, from + i * from_step, bytes);
}

/* A reversal gets a loop of its own, which the compiler can turn into vectors. */
#define MOVE_AS(type)                                                                              \
    case sizeof(type):                                                                             \
        if (to_step == size && from_step == -size)                                                 \
            for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++)                                       \
                ((type *)to)[i] = ((const type *)from)[-i];                                        \
        else                                                                                       \
            move_each(to, to_step, from, from_step, count, sizeof(type));                          \
        return

void move_elements(void *restrict to, ptrdiff_t to_step, const void *restrict from,
                   ptrdiff_t from_step, size_t count, size_t bytes)
{
    const ptrdiff_t size = (ptrdiff_t)bytes, last = (ptrdiff_t)count - 1;
    if (to_step < 0 && count) {
        to = (char *)to + last * to_step, to_step = -to_step;
        from = (const char *)from + last * from_step, from_step = -from_step;
    }
    if (to_step == size && from_step == size) {
        memcpy(to, from, count * bytes);
        return;
    }
    switch (bytes) {
        MOVE_AS(u8);
        MOVE_AS(u16);
        MOVE_AS(u32);
        MOVE_AS(u64);
    default:
        move_each(to, to_step, from, from_step, count, bytes);
    }
}
