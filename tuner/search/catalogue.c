#include "tuner/search/catalogue.h"

#include "gen/error.h"
#include "gen/problem.h"

#include <stdio.h>

static const char *const common[] = {
    "inclusive:sum:i32", "inclusive:sum:u32",    "exclusive:sum:i32", "exclusive:sum:u32",
    "inclusive:sum:f32", "exclusive:sum:f32",    "inclusive:sum:i64", "inclusive:sum:u64",
    "exclusive:sum:i64", "exclusive:sum:u64",    "inclusive:sum:f64", "exclusive:sum:f64",
    "reduce:sum:i32",    "reduce:sum:u32",       "reduce:sum:f32",    "reduce:sum:i32:i64",
    "inclusive:max:i32", "exclusive:sum:u8:u32", "select:u32",        "select:i32",
};

static const char *const widenings[] = {"u8:u32",  "u8:u64",  "i8:i32",  "u16:u32", "i16:i32",
                                        "u32:u64", "i32:i64", "f16:f32", "f32:f64"};

typedef struct {
    pscan_status (*add)(void *data, const char *name);
    void *data;
} sink;

static pscan_status add_kinds(sink to, pscan_op op, const char *types, pscan_layout layout)
{
    for (unsigned kind = 0; kind < KIND_COUNT; kind++) {
        char name[PROBLEM_NAME_BYTES];
        if (kind_table[kind].selects)
            continue;
        snprintf(name, sizeof name, "%s:%s:%s:%s", kind_name(kind), op_name(op), types,
                 layout_name(layout));
        TRY(to.add(to.data, name));
    }
    return PSCAN_OK;
}

static pscan_status add_flat(sink to, pscan_type type)
{
    char name[PROBLEM_NAME_BYTES];
    for (unsigned kind = 0; kind < KIND_COUNT; kind++) {
        snprintf(name, sizeof name, "%s:%s", kind_name(kind), type_name(type));
        if (kind_table[kind].selects)
            TRY(to.add(to.data, name));
    }
    for (unsigned op = 0; op < OP_COUNT; op++)
        if (!op_table[op].is_custom)
            TRY(add_kinds(to, op, type_name(type), PSCAN_FLAT));
    return PSCAN_OK;
}

static pscan_status add_layout(sink to, pscan_type type, pscan_layout layout)
{
    if (layout == PSCAN_FLAT)
        return add_flat(to, type);
    TRY(add_kinds(to, PSCAN_SUM, type_name(type), layout));
    return type_is_float(type) ? add_kinds(to, PSCAN_RECURRENCE, type_name(type), layout)
                               : PSCAN_OK;
}

pscan_status catalogue_each(bool all, pscan_status (*add)(void *data, const char *name), void *data)
{
    sink to = {add, data};
    for (size_t i = 0; i < COUNT_OF(common); i++)
        TRY(add(data, common[i]));
    if (!all)
        return PSCAN_OK;
    for (size_t i = 0; i < COUNT_OF(widenings); i++)
        TRY(add_kinds(to, PSCAN_SUM, widenings[i], PSCAN_FLAT));
    for (unsigned layout = 0; layout < LAYOUT_COUNT; layout++)
        for (unsigned type = 0; type < TYPE_COUNT; type++)
            if (type_table[type].bytes)
                TRY(add_layout(to, type, layout));
    return PSCAN_OK;
}
