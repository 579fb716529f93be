#include "tuner/check/numbers.h"

#include "gen/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

pscan_status number_check_type(pscan_type type)
{
    switch (type) {
    case PSCAN_I8:
    case PSCAN_U8:
    case PSCAN_I16:
    case PSCAN_U16:
    case PSCAN_I32:
    case PSCAN_U32:
    case PSCAN_I64:
    case PSCAN_U64:
    case PSCAN_F16:
    case PSCAN_F32:
    case PSCAN_F64:
        return PSCAN_OK;
    case PSCAN_TYPE_DEFAULT:
    case PSCAN_CUSTOM_TYPE:
        break;
    }
    return fail(PSCAN_ERROR_UNSUPPORTED, "the host has no arithmetic for the type %s",
                type_name(type));
}

void number_refuse_type(pscan_type type)
{
    fprintf(stderr, "pscan: the host cannot hold a number of type %s\n", type_name(type));
    abort();
}

static double power_of_two(int exponent)
{
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

double half_to_double(uint16_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent ? (1024 + fraction) * power_of_two(exponent - 25) : fraction * 0x1p-24;
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

uint16_t double_to_half(double x)
{
    unsigned sign = signbit(x) ? 0x8000 : 0;
    double size = fabs(x);
    if (!(size < 65520))
        return (uint16_t)(sign | (isnan(x) ? 0x7e00 : 0x7c00));
    int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    /* A fraction that rounds up to 2048 carries into the exponent. */
    unsigned units = (unsigned)rint(size * power_of_two(10 - exponent));
    return (uint16_t)(sign | (((unsigned)(exponent + 14) << 10) + units));
}

number saturate(double x, pscan_type to)
{
    bool is_signed = type_is_signed(to);
    int bits = 8 * (int)type_table[to].bytes - is_signed;
    uint64_t highest = UINT64_MAX >> (64 - bits);
    if (isnan(x))
        return integer_number(0);
    if (x >= power_of_two(bits))
        return integer_number(highest);
    if (x <= (is_signed ? -power_of_two(bits) : 0))
        return integer_number(is_signed ? ~highest : 0);
    return integer_number(is_signed ? (uint64_t)(int64_t)x : (uint64_t)x);
}
