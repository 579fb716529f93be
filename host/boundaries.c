#include "host/boundaries.h"

#include "gen/traits.h"
#include "host/convert.h"

#include <sys/param.h>

uint64_t offset_within(const pscan_problem *problem, const void *offsets, uint64_t index,
                       uint64_t least, uint64_t most)
{
    const type_traits *type = &type_table[problem->segment_type];
    uint64_t x = type->bytes == 4 ? ((const u32 *)offsets)[index] : ((const u64 *)offsets)[index];
    bool is_negative = type->is_signed && x >> (8 * type->bytes - 1);
    return is_negative ? least : MAX(MIN(x, most), least);
}

static uint64_t next_flag(const u8 *flags, uint64_t row, uint64_t count)
{
    while (row + sizeof(u64) <= count && !*(const u64 *)(flags + row))
        row += sizeof(u64);
    while (row < count && !flags[row])
        row++;
    return row;
}

/* Floats are compared by their bits, so that flushing denormals changes nothing. */
static bool are_equal_floats(uint64_t a, uint64_t b, unsigned bytes)
{
    uint64_t infinity = bytes == 2 ? 0x7c00 : bytes == 4 ? 0x7f800000 : 0x7ff0000000000000;
    uint64_t size = UINT64_MAX >> (65 - 8 * bytes);
    return !((a | b) & size) || ((a & size) > infinity && (b & size) > infinity);
}

#define NEXT_KEY(type)                                                                             \
    case sizeof(type):                                                                             \
        for (const type *keys = markers; row < count; row++)                                       \
            if (keys[row] != keys[row - 1] &&                                                      \
                !(traits->is_float && are_equal_floats(keys[row], keys[row - 1], sizeof(type))))   \
                break;                                                                             \
        break

uint64_t next_head(const pscan_problem *problem, const void *markers, uint64_t row, uint64_t count)
{
    const type_traits *traits = &type_table[problem->segment_type];
    if (problem->layout == PSCAN_BY_FLAGS)
        return next_flag(markers, row, count);
    switch (traits->bytes) {
        NEXT_KEY(u8);
        NEXT_KEY(u16);
        NEXT_KEY(u32);
        NEXT_KEY(u64);
    }
    return row;
}
