#include "gen/traits.h"

const type_traits type_table[TYPE_COUNT] = {
    [PSCAN_TYPE_DEFAULT] = {"default", .bytes = 0},
    [PSCAN_I8] = {"i8", 1, .is_integer = true, .is_signed = true},
    [PSCAN_U8] = {"u8", 1, .is_integer = true},
    [PSCAN_I16] = {"i16", 2, .is_integer = true, .is_signed = true},
    [PSCAN_U16] = {"u16", 2, .is_integer = true},
    [PSCAN_I32] = {"i32", 4, .is_integer = true, .is_signed = true},
    [PSCAN_U32] = {"u32", 4, .is_integer = true},
    [PSCAN_I64] = {"i64", 8, .is_integer = true, .is_signed = true},
    [PSCAN_U64] = {"u64", 8, .is_integer = true},
    [PSCAN_F16] = {"f16", 2, .is_float = true, .computed_as = PSCAN_F32},
    [PSCAN_F32] = {"f32", 4, .is_float = true},
    [PSCAN_F64] = {"f64", 8, .is_float = true},
    [PSCAN_CUSTOM_TYPE] = {"custom", .bytes = 0},
};

const op_traits op_table[OP_COUNT] = {
    [PSCAN_SUM] = {"sum", .rounds_floats = true},
    [PSCAN_PRODUCT] = {"product", .rounds_floats = true, .multiplies = true},
    [PSCAN_MIN] = {"min", .compares = true},
    [PSCAN_MAX] = {"max", .compares = true},
    [PSCAN_AND] = {"and", .is_bitwise = true},
    [PSCAN_OR] = {"or", .is_bitwise = true},
    [PSCAN_XOR] = {"xor", .is_bitwise = true},
    [PSCAN_RECURRENCE] = {"recurrence", .rounds_floats = true, .multiplies = true,
                          .reads_gates = true},
    [PSCAN_CUSTOM_OP] = {"custom", .is_custom = true},
};

const kind_traits kind_table[KIND_COUNT] = {
    [PSCAN_INCLUSIVE] = {"inclusive", .scans = true},
    [PSCAN_EXCLUSIVE] = {"exclusive", .scans = true, .is_exclusive = true},
    [PSCAN_REDUCE] = {"reduce", .reduces = true},
    [PSCAN_SELECT] = {"select", .selects = true},
};

const layout_traits layout_table[LAYOUT_COUNT] = {
    [PSCAN_FLAT] = {"flat", .segment_type = PSCAN_U8},
    [PSCAN_AXIS] = {"axis", .has_axis = true, .segment_type = PSCAN_U8},
    [PSCAN_BY_FLAGS] = {"flags", .has_segments = true, .segment_type = PSCAN_U8},
    [PSCAN_BY_OFFSETS] = {"offsets", .has_segments = true, .lists_segments = true,
                          .chooses_type = true, .segment_type = PSCAN_U32},
    [PSCAN_BY_KEYS] = {"keys", .has_segments = true, .chooses_type = true,
                       .segment_type = PSCAN_U32},
};

bool problem_compacts(const pscan_problem *p)
{
    const layout_traits *layout = &layout_table[p->layout];
    return kind_table[p->kind].selects ||
           (kind_table[p->kind].reduces && layout->has_segments && !layout->lists_segments);
}

bool problem_reads_segments(const pscan_problem *p)
{
    return problem_is_segmented(p) ||
           (kind_table[p->kind].selects && !(p->hooks & PSCAN_HOOK_KEEP));
}

bool problem_gives_totals_only(const pscan_problem *p)
{
    return kind_table[p->kind].reduces && !problem_is_segmented(p);
}

bool problem_rounds(const pscan_problem *p)
{
    const op_traits *op = &op_table[p->op];
    bool rounds = op->is_custom || (op->rounds_floats && type_is_float(p->accumulator));
    return rounds && !kind_table[p->kind].selects;
}

bool problem_scales(const pscan_problem *p)
{
    return op_table[p->op].multiplies && type_table[p->accumulator].is_float;
}

bool problem_keeps_order(const pscan_problem *p)
{
    return problem_rounds(p) && !p->reassociate;
}
