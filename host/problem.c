#include "host/problem.h"

#include "gen/traits.h"
#include "host/modes.h"

#include <math.h>

static host_loops loops_for(const pscan_problem *p)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return (problem_rounds(p) ? ordered_loops_avx2 : exact_loops_avx2)(p->op, p->accumulator);
#endif
    return (problem_rounds(p) ? ordered_loops : exact_loops)(p->op, p->accumulator);
}

static void find_identity(pscan_op op, pscan_type type, void *identity)
{
    const double extreme = op == PSCAN_MIN ? INFINITY : -INFINITY;
    const int8_t small = (int8_t)(op == PSCAN_AND ? -1 : op == PSCAN_PRODUCT);
    if (op_table[op].compares)
        converter_for(type, PSCAN_F64)(identity, &extreme, 1);
    else
        converter_for(type, PSCAN_I8)(identity, &small, 1);
}

bool host_problem_init(host_problem *out, const pscan_problem *p)
{
    *out = (host_problem){0};
    if (p->source || !(kind_table[p->kind].selects || loops_for(p).line))
        return false;
    *out = (host_problem){
        .problem = p,
        .loops = loops_for(p),
        .widen = p->input != p->accumulator ? converter_for(p->accumulator, p->input) : NULL,
        .narrow = p->output != p->accumulator ? converter_for(p->output, p->accumulator) : NULL,
        .input_bytes = type_bytes(p, p->input),
        .accumulator_bytes = type_bytes(p, p->accumulator),
        .output_bytes = type_bytes(p, p->output),
        .has_floats =
            type_is_float(p->input) || type_is_float(p->accumulator) || type_is_float(p->output)};
    femode_t callers = enter_default_modes();
    find_identity(p->op, p->accumulator, out->identity);
    if (op_table[p->op].compares)
        find_identity(p->op, p->output, out->output_identity);
    else
        converter_for(p->output, p->accumulator)(out->output_identity, out->identity, 1);
    fesetmode(&callers);
    return true;
}
