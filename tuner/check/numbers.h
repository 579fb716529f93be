/* Elements of any built-in type on the host. */
#ifndef TUNER_CHECK_NUMBERS_H
#define TUNER_CHECK_NUMBERS_H

#include "gen/problem.h"

#include <math.h>
#include <stdint.h>

/* Integers are held extended to 64 bits, and floats as the double of the same value. */
typedef union {
    uint64_t integer;
    double real;
} number;

double half_to_double(uint16_t bits);
uint16_t double_to_half(double x);

/* Float to integer: towards zero, saturating, with NaN as 0. */
number saturate(double x, pscan_type to);

static inline number integer_number(uint64_t x)
{
    return (number){.integer = x};
}

static inline number real_number(double x)
{
    return (number){.real = x};
}

static inline number number_read(const void *array, pscan_type type, size_t i)
{
    switch (type) {
    case PSCAN_I8:
        return integer_number((uint64_t)((const int8_t *)array)[i]);
    case PSCAN_U8:
        return integer_number(((const uint8_t *)array)[i]);
    case PSCAN_I16:
        return integer_number((uint64_t)((const int16_t *)array)[i]);
    case PSCAN_U16:
        return integer_number(((const uint16_t *)array)[i]);
    case PSCAN_I32:
        return integer_number((uint64_t)((const int32_t *)array)[i]);
    case PSCAN_U32:
        return integer_number(((const uint32_t *)array)[i]);
    case PSCAN_F16:
        return real_number(half_to_double(((const uint16_t *)array)[i]));
    case PSCAN_F32:
        return real_number(((const float *)array)[i]);
    case PSCAN_F64:
        return real_number(((const double *)array)[i]);
    default:
        return integer_number(((const uint64_t *)array)[i]);
    }
}

/* Wraps or rounds x, which is of the same family as the type. */
static inline void number_write(void *array, pscan_type type, size_t i, number x)
{
    if (type <= PSCAN_U8)
        ((uint8_t *)array)[i] = (uint8_t)x.integer;
    else if (type <= PSCAN_U16)
        ((uint16_t *)array)[i] = (uint16_t)x.integer;
    else if (type <= PSCAN_U32)
        ((uint32_t *)array)[i] = (uint32_t)x.integer;
    else if (type <= PSCAN_U64)
        ((uint64_t *)array)[i] = x.integer;
    else if (type == PSCAN_F16)
        ((uint16_t *)array)[i] = double_to_half(x.real);
    else if (type == PSCAN_F32)
        ((float *)array)[i] = (float)x.real;
    else
        ((double *)array)[i] = x.real;
}

/* What x becomes when it is stored as this type. */
static inline number number_fit(number x, pscan_type type)
{
    if (type <= PSCAN_U32) {
        int spare = 64 - (8 << (type - PSCAN_I8) / 2);
        uint64_t high = x.integer << spare;
        return integer_number(type_is_signed(type) ? (uint64_t)((int64_t)high >> spare)
                                                   : high >> spare);
    }
    if (type == PSCAN_F16)
        return real_number(half_to_double(double_to_half(x.real)));
    return type == PSCAN_F32 ? real_number((float)x.real) : x;
}

static inline number number_convert(number x, pscan_type from, pscan_type to)
{
    if (from == to)
        return x;
    if (type_is_float(from) == type_is_float(to))
        return number_fit(x, to);
    if (type_is_float(from))
        return saturate(x.real, to);
    /* Through long double, which holds every integer, so that there is only one rounding. */
    long double exact = type_is_signed(from) ? (long double)(int64_t)x.integer : x.integer;
    return number_fit(real_number(to == PSCAN_F64 ? (double)exact : (float)exact), to);
}

#endif
