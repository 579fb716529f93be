/* IEEE half-precision numbers, as their bits. */
#ifndef HOST_HALF_H
#define HOST_HALF_H

#include <math.h>
#include <stdint.h>
#include <string.h>

static inline float half_to_float(uint16_t half)
{
    /* With no branch, so that loops over it become vectors. */
    const uint32_t size = half & 0x7fff, is_small = -(uint32_t)(size < 0x400);
    const uint32_t normal = (size << 13) + (112U << 23) + (size >= 0x7c00) * (112U << 23);
    float x = (float)(int32_t)size * 0x1p-24F;
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    bits = (bits & is_small) | (normal & ~is_small) | (uint32_t)(half >> 15) << 31;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* Rounds once, to nearest. */
static inline uint16_t half_from_double(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    unsigned sign = bits >> 48 & 0x8000;
    double size = fabs(x);
    if (!(size < 65520))
        return (uint16_t)(sign | (isnan(x) ? 0x7e00 : 0x7c00));
    /* Adding a number whose last place is the half's does the rounding. A fraction that rounds up
     * to 2048 carries into the exponent. */
    uint64_t exponent = size < 0x1p-14 ? 0 : (bits >> 52 & 2047) - (1023 - 14);
    uint64_t shifter_bits = (exponent + 1023 + 28) << 52;
    double shifter;
    memcpy(&shifter, &shifter_bits, sizeof shifter);
    shifter += size;
    memcpy(&bits, &shifter, sizeof bits);
    return (uint16_t)(sign | ((exponent << 10) + (bits & 4095)));
}

#endif
