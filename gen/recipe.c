#include "gen/recipe.h"

#include <stdlib.h>
#include <sys/param.h>

static uint64_t apply(term_kind kind, uint64_t a, uint64_t b)
{
    uint64_t result;
    switch (kind) {
    case TERM_ADD:
        return __builtin_add_overflow(a, b, &result) ? UINT64_MAX : result;
    case TERM_MULTIPLY:
        return __builtin_mul_overflow(a, b, &result) ? UINT64_MAX : result;
    case TERM_DIVIDE_UP:
        return a ? (a - 1) / MAX(b, 1) + 1 : 0;
    case TERM_DIVIDE:
        return a / MAX(b, 1);
    case TERM_POWER_SHARE:
        return UINT64_C(1) << (63 - __builtin_clzll(a / MAX(b, 1) | 1));
    case TERM_MIN:
        return MIN(a, b);
    case TERM_MAX:
        return MAX(a, b);
    default:
        return a > b;
    }
}

static bool is_operand(term_kind kind, uint64_t constant, dimensions size, uint64_t *value)
{
    *value = kind == TERM_OUTER      ? size.outer
             : kind == TERM_COUNT    ? size.count
             : kind == TERM_INNER    ? size.inner
             : kind == TERM_SEGMENTS ? size.segments
                                     : constant;
    return kind == TERM_CONSTANT || kind == TERM_OUTER || kind == TERM_COUNT ||
           kind == TERM_INNER || kind == TERM_SEGMENTS;
}

uint64_t formula_value(const formula *f, dimensions size)
{
    uint64_t stack[MAX_TERMS], top = 0, operand;
    unsigned depth = 0;
    for (unsigned i = 0; i < f->length; i++) {
        if (is_operand((term_kind)f->kinds[i], f->constants[i], size, &operand)) {
            stack[depth++] = top;
            top = operand;
        } else if (depth) {
            top = apply((term_kind)f->kinds[i], stack[--depth], top);
        }
    }
    return top;
}

void recipe_free(recipe *r)
{
    free(r->source);
    free(r->code);
    free(r->steps);
    *r = (recipe){0};
}
