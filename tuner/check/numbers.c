#include "tuner/check/numbers.h"

#include <string.h>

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
    int bits = (8 << (to - PSCAN_I8) / 2) - is_signed;
    uint64_t highest = UINT64_MAX >> (64 - bits);
    if (isnan(x))
        return integer_number(0);
    if (x >= power_of_two(bits))
        return integer_number(highest);
    if (x <= (is_signed ? -power_of_two(bits) : 0))
        return integer_number(is_signed ? ~highest : 0);
    return integer_number(is_signed ? (uint64_t)(int64_t)x : (uint64_t)x);
}
