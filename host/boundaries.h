/* Where segments start and end, in host memory. */
#ifndef HOST_BOUNDARIES_H
#define HOST_BOUNDARIES_H

#include "pscan.h"

#include <stdint.h>

/* An offset, kept from `least` to `most` however bad it is. */
uint64_t offset_within(const pscan_problem *problem, const void *offsets, uint64_t index,
                       uint64_t least, uint64_t most);

/* By flags or keys: the first row from `row` on, which is not 0, at which a segment starts; or else
 * `count`. */
uint64_t next_head(const pscan_problem *problem, const void *markers, uint64_t row, uint64_t count);

#endif
