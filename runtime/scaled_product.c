#include "runtime/scaled_product.h"

#include "host/modes.h"

#include <limits.h>
#include <math.h>
#include <sys/param.h>

static double mantissa_of(const scaled_product *x, pscan_type type)
{
    return type == PSCAN_F32 ? x->mantissa.f32 : x->mantissa.f64;
}

static void set_mantissa(scaled_product *x, pscan_type type, double mantissa)
{
    if (type == PSCAN_F32)
        x->mantissa.f32 = (float)mantissa;
    else
        x->mantissa.f64 = mantissa;
}

void scaled_products_chain(scaled_product *chain, size_t links, pscan_type type)
{
    femode_t callers = enter_default_modes();
    for (size_t i = 1; i < links; i++) {
        int first = 0, second = 0;
        double product = frexp(mantissa_of(&chain[i - 1], type), &first) *
                         frexp(mantissa_of(&chain[i], type), &second);
        set_mantissa(&chain[i], type, product);
        chain[i].exponent += chain[i - 1].exponent + first + second;
    }
    fesetmode(&callers);
}

void scaled_product_round(scaled_product *x, pscan_type type)
{
    femode_t callers = enter_default_modes();
    int exponent = (int)MAX(MIN(x->exponent, INT_MAX), INT_MIN);
    set_mantissa(x, type, ldexp(mantissa_of(x, type), exponent));
    fesetmode(&callers);
}
