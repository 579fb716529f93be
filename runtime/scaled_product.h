/* Arithmetic on the totals of ranks that multiply floats. A kernel cannot do it, since its inputs
 * have no exponent of their own. The caller's rounding and flushing modes do not show in it. */
#ifndef RUNTIME_SCALED_PRODUCT_H
#define RUNTIME_SCALED_PRODUCT_H

#include "gen/kernel_interface.h"
#include "pscan.h"

/* Multiplies each link by all before it, from left to right. */
void scaled_products_chain(scaled_product *chain, size_t links, pscan_type type);

/* Turns the start of x into a plain accumulator. */
void scaled_product_round(scaled_product *x, pscan_type type);

#endif
