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

/* Fails for a type that the functions below cannot take; they would abort on it. Their switches
 * name every type, so that the compiler points at each when one is added. */
pscan_status number_check_type(pscan_type type);
_Noreturn void number_refuse_type(pscan_type type);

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
    case PSCAN_I64:
    case PSCAN_U64:
        return integer_number(((const uint64_t *)array)[i]);
    case PSCAN_F16:
        return real_number(half_to_double(((const uint16_t *)array)[i]));
    case PSCAN_F32:
        return real_number(((const float *)array)[i]);
    case PSCAN_F64:
        return real_number(((const double *)array)[i]);
    case PSCAN_TYPE_DEFAULT:
    case PSCAN_CUSTOM_TYPE:
        break;
    }
    number_refuse_type(type);
}

/* Wraps or rounds x, which is of the same family as the type. */
static inline void number_write(void *array, pscan_type type, size_t i, number x)
{
    switch (type) {
    case PSCAN_I8:
    case PSCAN_U8:
        ((uint8_t *)array)[i] = (uint8_t)x.integer;
        return;
    case PSCAN_I16:
    case PSCAN_U16:
        ((uint16_t *)array)[i] = (uint16_t)x.integer;
        return;
    case PSCAN_I32:
    case PSCAN_U32:
        ((uint32_t *)array)[i] = (uint32_t)x.integer;
        return;
    case PSCAN_I64:
    case PSCAN_U64:
        ((uint64_t *)array)[i] = x.integer;
        return;
    case PSCAN_F16:
        ((uint16_t *)array)[i] = double_to_half(x.real);
        return;
    case PSCAN_F32:
        ((float *)array)[i] = (float)x.real;
        return;
    case PSCAN_F64:
        ((double *)array)[i] = x.real;
        return;
    case PSCAN_TYPE_DEFAULT:
    case PSCAN_CUSTOM_TYPE:
        break;
    }
    number_refuse_type(type);
}

/* What x becomes when it is stored as this type. */
static inline number number_fit(number x, pscan_type type)
{
    switch (type) {
    case PSCAN_I8:
        return integer_number((uint64_t)(int8_t)x.integer);
    case PSCAN_U8:
        return integer_number((uint8_t)x.integer);
    case PSCAN_I16:
        return integer_number((uint64_t)(int16_t)x.integer);
    case PSCAN_U16:
        return integer_number((uint16_t)x.integer);
    case PSCAN_I32:
        return integer_number((uint64_t)(int32_t)x.integer);
    case PSCAN_U32:
        return integer_number((uint32_t)x.integer);
    case PSCAN_F16:
        return real_number(half_to_double(double_to_half(x.real)));
    case PSCAN_F32:
        return real_number((float)x.real);
    case PSCAN_I64:
    case PSCAN_U64:
    case PSCAN_F64:
        return x;
    case PSCAN_TYPE_DEFAULT:
    case PSCAN_CUSTOM_TYPE:
        break;
    }
    number_refuse_type(type);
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
