/* Elements on the host: from one type to another, and from one step to another. */
#ifndef HOST_CONVERT_H
#define HOST_CONVERT_H

#include "pscan.h"

#include <stdint.h>

/* The caller's arrays may have any alignment. */
#define LOOSE __attribute__((aligned(1), may_alias))
typedef int8_t i8;
typedef uint8_t u8;
typedef int16_t LOOSE i16;
typedef uint16_t LOOSE u16;
typedef int32_t LOOSE i32;
typedef uint32_t LOOSE u32;
typedef int64_t LOOSE i64;
typedef uint64_t LOOSE u64;
typedef uint16_t LOOSE f16;
typedef float LOOSE f32;
typedef double LOOSE f64;

/* Converts packed elements as docs/results.md says. The arrays must not overlap. */
typedef void converter(void *to, const void *from, size_t count);

/* For two built-in types, which may be the same. */
converter *converter_for(pscan_type to, pscan_type from);

/* Copies elements of any size. The steps are in bytes. */
void move_elements(void *to, ptrdiff_t to_step, const void *from, ptrdiff_t from_step, size_t count,
                   size_t bytes);

#endif
