#include "gen/problem.h"

#include "gen/error.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static pscan_type default_accumulator(const pscan_problem *p)
{
    if (p->input == PSCAN_CUSTOM_TYPE || p->output == PSCAN_CUSTOM_TYPE)
        return p->op == PSCAN_CUSTOM_OP ? PSCAN_CUSTOM_TYPE : p->output;
    pscan_type wider = type_bytes(p, p->input) > type_bytes(p, p->output) ? p->input : p->output;
    return type_table[wider].computed_as ? type_table[wider].computed_as : wider;
}

void problem_fill_defaults(pscan_problem *p)
{
    if (!p->output)
        p->output = p->input;
    if (!p->accumulator)
        p->accumulator = default_accumulator(p);
    if (!p->segment_type)
        p->segment_type = layout_table[p->layout].segment_type;
}

static pscan_status check_ranges(const pscan_problem *p)
{
    const struct {
        const char *name;
        unsigned value, count;
    } members[] = {
        {"kind", p->kind, KIND_COUNT},
        {"op", p->op, OP_COUNT},
        {"input", p->input, TYPE_COUNT},
        {"output", p->output, TYPE_COUNT},
        {"accumulator", p->accumulator, TYPE_COUNT},
        {"layout", p->layout, LAYOUT_COUNT},
        {"segment_type", p->segment_type, TYPE_COUNT},
        {"hooks", p->hooks, (PSCAN_HOOK_LOAD | PSCAN_HOOK_STORE | PSCAN_HOOK_KEEP) + 1},
    };
    for (size_t i = 0; i < COUNT_OF(members); i++)
        if (members[i].value >= members[i].count)
            return fail(PSCAN_ERROR_ARGUMENT, "problem.%s: %u is not one of its values",
                        members[i].name, members[i].value);
    for (size_t i = 0; i < COUNT_OF(p->reserved); i++)
        if (p->reserved[i])
            return fail(PSCAN_ERROR_ARGUMENT, "problem.reserved: must be zero");
    if (p->source && strnlen(p->source, MAX_SOURCE_BYTES + 1) > MAX_SOURCE_BYTES)
        return fail(PSCAN_ERROR_ARGUMENT, "problem.source: longer than the limit of %d bytes",
                    MAX_SOURCE_BYTES);
    if (p->parameters && strnlen(p->parameters, MAX_PARAMETERS_BYTES + 1) > MAX_PARAMETERS_BYTES)
        return fail(PSCAN_ERROR_ARGUMENT, "problem.parameters: longer than the limit of %d bytes",
                    MAX_PARAMETERS_BYTES);
    if (p->value_size > MAX_VALUE_BYTES)
        return fail(PSCAN_ERROR_ARGUMENT, "problem.value_size: %zu is over the limit of %d bytes",
                    p->value_size, MAX_VALUE_BYTES);
    return PSCAN_OK;
}

static const char *operator_fault(const pscan_problem *p)
{
    bool selects = kind_table[p->kind].selects;
    if (!p->input)
        return "input: an element type is required";
    if (type_table[p->accumulator].computed_as)
        return "accumulator: that is a storage type; accumulate in f32";
    if (op_table[p->op].is_bitwise && type_is_float(p->accumulator))
        return "op: and, or and xor have no meaning on floats";
    if (selects && p->op != PSCAN_SUM)
        return "op: a selection combines nothing, so it takes no operator";
    if (!selects && p->accumulator == PSCAN_CUSTOM_TYPE && p->op != PSCAN_CUSTOM_OP)
        return "op: a custom accumulator needs PSCAN_CUSTOM_OP";
    return NULL;
}

static const char *layout_fault(const pscan_problem *p)
{
    const layout_traits *layout = &layout_table[p->layout];
    const type_traits *type = &type_table[p->segment_type];
    if (kind_table[p->kind].selects && p->layout != PSCAN_FLAT)
        return "layout: a selection is flat";
    if (layout->lists_segments && (!type->is_integer || type->bytes < 4))
        return "segment_type: offsets are i32, u32, i64 or u64";
    if (!layout->chooses_type && p->segment_type != layout->segment_type)
        return "segment_type: only offsets and keys have one; flags are u8";
    if (p->segment_type == PSCAN_CUSTOM_TYPE)
        return "segment_type: keys are of a built-in type";
    return NULL;
}

static const char *custom_fault(const pscan_problem *p)
{
    bool input = p->input == PSCAN_CUSTOM_TYPE, output = p->output == PSCAN_CUSTOM_TYPE;
    bool accumulator = p->accumulator == PSCAN_CUSTOM_TYPE, typed = input || output || accumulator;
    bool needs_source = typed || p->op == PSCAN_CUSTOM_OP || p->hooks;
    if (needs_source && !p->source)
        return "source: a custom type, operator or hook needs it";
    if (!needs_source && p->source)
        return "source: nothing uses it; set a custom type, PSCAN_CUSTOM_OP or hooks";
    if (typed && !p->value_size)
        return "value_size: a custom type needs sizeof(pscan_value)";
    if (!typed && p->value_size)
        return "value_size: only a custom type has one";
    if (p->parameters && !p->hooks)
        return "parameters: only hooks take them";
    if (p->hooks & PSCAN_HOOK_KEEP && !kind_table[p->kind].selects)
        return "hooks: pscan_keep belongs to PSCAN_SELECT";
    if (input != accumulator && !(p->hooks & PSCAN_HOOK_LOAD))
        return "hooks: converting the input to or from a custom type needs pscan_load";
    if (output != accumulator && !(p->hooks & PSCAN_HOOK_STORE))
        return "hooks: converting the output to or from a custom type needs pscan_store";
    return NULL;
}

/* Drops what editors add, so that a saved file and the same text in a program are one problem. */
static char *copy_clean(const char *text)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);
    char *copy = malloc(strlen(text) + 1), *end = copy;
    if (!copy)
        return NULL;
    for (; *text; text++)
        if (text[0] != '\r' || text[1] != '\n')
            *end++ = *text;
    while (end > copy && isspace((unsigned char)end[-1]))
        end--;
    *end = '\0';
    return copy;
}

pscan_status problem_resolve(const pscan_problem *given, pscan_problem *resolved)
{
    TRY(check_ranges(given));
    pscan_problem p = *given;
    problem_fill_defaults(&p);
    const char *faults[] = {operator_fault(&p), layout_fault(&p), custom_fault(&p)};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        if (faults[i])
            return fail(PSCAN_ERROR_ARGUMENT, "problem.%s", faults[i]);

    p.source = given->source ? copy_clean(given->source) : NULL;
    p.parameters = given->parameters ? copy_clean(given->parameters) : NULL;
    if ((given->source && !p.source) || (given->parameters && !p.parameters)) {
        problem_free(&p);
        return fail_no_memory();
    }
    *resolved = p;
    return PSCAN_OK;
}

void problem_free(pscan_problem *problem)
{
    free((void *)problem->source);
    free((void *)problem->parameters);
    problem->source = problem->parameters = NULL;
}
