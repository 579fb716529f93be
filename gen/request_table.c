#include "gen/request_table.h"

#include "gen/error.h"
#include "gen/recipe.h"

#include <stdio.h>

const char *const buffer_names[BUFFER_KINDS] = {
    [ARRAY_INPUT] = "input",
    [ARRAY_OUTPUT] = "output",
    [ARRAY_SEGMENTS] = "segments",
    [ARRAY_GATES] = "gates",
    [ARRAY_DEVICE_INIT] = "device_init",
    [ARRAY_TOTAL] = "total",
    [ARRAY_DEVICE_COUNT] = "device_count",
    [ARRAY_OUTPUT_COUNT] = "output_count",
    [BUFFER_STATUS] = "status",
    [BUFFER_WORK] = "work",
};

static const char *const scalar_names[] = {
    [SCALAR_OUTER] = "outer",
    [SCALAR_COUNT] = "count",
    [SCALAR_INNER] = "inner",
    [SCALAR_LINES] = "lines",
    [SCALAR_SEGMENT_COUNT] = "segment_count",
    [SCALAR_FIRST_INDEX] = "first_index",
    [SCALAR_FIRST_OUTPUT] = "first_output",
    [SCALAR_INDEX_STEP] = "index_step",
    [SCALAR_LEVEL] = "level",
    [SCALAR_EPOCH] = "epoch",
    [SCALAR_POLL_LIMIT] = "poll_limit",
    [SCALAR_INIT_COUNT] = "init_count",
    [SCALAR_TOTAL_INITS] = "total_inits",
    [SCALAR_SCALED_INITS] = "scaled_inits",
    [SCALAR_SCALED_TOTAL] = "scaled_total",
    [SCALAR_SETTING] = "setting",
};

static const char *const term_names[] = {
    [TERM_CONSTANT] = "constant",
    [TERM_OUTER] = "outer",
    [TERM_COUNT] = "count",
    [TERM_INNER] = "inner",
    [TERM_SEGMENTS] = "segment_count",
    [TERM_ADD] = "add",
    [TERM_MULTIPLY] = "multiply",
    [TERM_DIVIDE_UP] = "divide_up",
    [TERM_DIVIDE] = "divide",
    [TERM_POWER_SHARE] = "power_share",
    [TERM_MIN] = "min",
    [TERM_MAX] = "max",
    [TERM_ABOVE] = "above",
};

static const char *const status_names[] = {
    [PSCAN_ERROR_ARGUMENT] = "argument", [PSCAN_ERROR_UNSUPPORTED] = "unsupported"};

static void set_text(lua_State *lua, const char *key, const char *text)
{
    lua_pushstring(lua, text);
    lua_setfield(lua, -2, key);
}

static void set_number(lua_State *lua, const char *key, uint64_t number)
{
    lua_pushinteger(lua, (lua_Integer)number);
    lua_setfield(lua, -2, key);
}

static void set_flag(lua_State *lua, const char *key, bool flag)
{
    lua_pushboolean(lua, flag);
    lua_setfield(lua, -2, key);
}

#define SET_TRAIT(traits, member) set_flag(lua, #member, (traits)->member)

/* Pushes a table that gives each name its index. */
static void push_numbering(lua_State *lua, const char *const *names, size_t count)
{
    lua_newtable(lua);
    for (size_t i = 0; i < count; i++)
        if (names[i])
            set_number(lua, names[i], i);
}

int push_constants(lua_State *lua)
{
    lua_newtable(lua);
    set_number(lua, "elements_log2", MAX_ELEMENTS_LOG2);
    set_number(lua, "narrow_columns", NARROW_INNER);
    set_number(lua, "sub_group", SUB_GROUP_SIZE);
    set_number(lua, "max_hook_parameters", MAX_HOOK_PARAMETERS);
    lua_newtable(lua);
    set_number(lua, shape_name(SHAPE_TINY), TINY_COUNT);
    set_number(lua, shape_name(SHAPE_SHORT), SHORT_COUNT);
    lua_setfield(lua, -2, "longest_row");
    push_numbering(lua, status_names, COUNT_OF(status_names));
    lua_setfield(lua, -2, "statuses");
    push_numbering(lua, term_names, COUNT_OF(term_names));
    lua_setfield(lua, -2, "terms");
    push_numbering(lua, buffer_names, BUFFER_KINDS);
    lua_setfield(lua, -2, "buffers");
    push_numbering(lua, scalar_names, COUNT_OF(scalar_names));
    for (unsigned role = 0; role < ARRAY_ROLES; role++) {
        char name[IDENTIFIER_BYTES];
        snprintf(name, sizeof name, "%s_offset", buffer_names[role]);
        set_number(lua, name, SCALAR_OFFSET + role);
        snprintf(name, sizeof name, "has_%s", buffer_names[role]);
        set_number(lua, name, SCALAR_IS_GIVEN + role);
    }
    static const char *const strided[] = {"input", "output", "gates"};
    static const char *const dimension_names[] = {"outer", "count", "inner"};
    for (unsigned i = 0; i < SCALAR_KINDS - SCALAR_STEP; i++) {
        char name[IDENTIFIER_BYTES];
        snprintf(name, sizeof name, "%s_%s_step", strided[i / 3], dimension_names[i % 3]);
        set_number(lua, name, SCALAR_STEP + i);
    }
    lua_setfield(lua, -2, "scalars");
    return 1;
}

static void push_named(lua_State *lua, const char *name)
{
    lua_newtable(lua);
    set_text(lua, "name", name);
}

static void set_type(lua_State *lua, const char *key, const pscan_problem *p, pscan_type type)
{
    const type_traits *traits = &type_table[type];
    push_named(lua, traits->name);
    set_number(lua, "bytes", type_bytes(p, type));
    set_number(lua, "computed_bytes", type_table[traits->computed_as].bytes);
    SET_TRAIT(traits, is_integer);
    SET_TRAIT(traits, is_signed);
    SET_TRAIT(traits, is_float);
    lua_setfield(lua, -2, key);
}

static void set_traits(lua_State *lua, const pscan_problem *p)
{
    push_named(lua, kind_name(p->kind));
    SET_TRAIT(&kind_table[p->kind], scans);
    SET_TRAIT(&kind_table[p->kind], is_exclusive);
    SET_TRAIT(&kind_table[p->kind], reduces);
    SET_TRAIT(&kind_table[p->kind], selects);
    lua_setfield(lua, -2, "kind");
    push_named(lua, op_name(p->op));
    SET_TRAIT(&op_table[p->op], compares);
    SET_TRAIT(&op_table[p->op], reads_gates);
    lua_setfield(lua, -2, "op");
    push_named(lua, layout_name(p->layout));
    SET_TRAIT(&layout_table[p->layout], has_axis);
    SET_TRAIT(&layout_table[p->layout], has_segments);
    SET_TRAIT(&layout_table[p->layout], lists_segments);
    lua_setfield(lua, -2, "layout");
    set_type(lua, "input", p, p->input);
    set_type(lua, "output", p, p->output);
    set_type(lua, "accumulator", p, p->accumulator);
    set_type(lua, "segment_type", p, p->segment_type);
}

static void push_problem(lua_State *lua, const pscan_problem *p)
{
    lua_newtable(lua);
    set_traits(lua, p);
    set_text(lua, "source", p->source);
    set_text(lua, "parameters", p->parameters);
    set_flag(lua, "reverse", p->reverse);
    set_flag(lua, "rounds", problem_rounds(p));
    set_flag(lua, "scales", problem_scales(p));
    set_flag(lua, "keeps_order", problem_keeps_order(p));
    set_flag(lua, "reads_segments", problem_reads_segments(p));
    lua_newtable(lua);
    set_flag(lua, "load", p->hooks & PSCAN_HOOK_LOAD);
    set_flag(lua, "store", p->hooks & PSCAN_HOOK_STORE);
    set_flag(lua, "keep", p->hooks & PSCAN_HOOK_KEEP);
    set_flag(lua, "any", p->hooks);
    lua_setfield(lua, -2, "hooks");
}

static void push_limits(lua_State *lua, const device_limits *limits)
{
    lua_newtable(lua);
    set_flag(lua, "is_cpu", limits->is_cpu);
    set_flag(lua, "is_gpu", limits->is_gpu);
    set_flag(lua, "is_simulator", limits->is_simulator);
    set_flag(lua, "ptx", limits->ptx);
    set_flag(lua, "amdgcn", limits->amdgcn);
    set_flag(lua, "seldom_stalls", limits->seldom_stalls);
    set_flag(lua, "sub_groups", limits->sub_groups);
    set_flag(lua, "shuffles", limits->shuffles);
    set_flag(lua, "sub_groups_in_step", limits->sub_groups_in_step);
    set_flag(lua, "f64", limits->f64);
    set_flag(lua, "atomics64", limits->atomics64);
    set_number(lua, "compute_units", limits->compute_units);
    set_number(lua, "vector_bytes", limits->vector_bytes);
    set_number(lua, "max_group_size", limits->max_group_size);
    set_number(lua, "local_bytes", limits->local_bytes);
    set_number(lua, "cache_bytes", limits->cache_bytes);
}

static void push_form(lua_State *lua, stride_form form)
{
    lua_newtable(lua);
    set_text(lua, "input", step_names[form.input]);
    set_text(lua, "output", step_names[form.output]);
    set_text(lua, "gates", step_names[form.gates]);
    set_flag(lua, "rows_adjoin", form.rows_adjoin);
}

void push_request(lua_State *lua, const gen_request *request)
{
    lua_newtable(lua);
    push_problem(lua, request->problem);
    lua_setfield(lua, -2, "problem");
    push_limits(lua, request->limits);
    lua_setfield(lua, -2, "device");
    if (request->form.is_strided) {
        push_form(lua, request->form);
        lua_setfield(lua, -2, "strides");
    }
    set_text(lua, "only", request->only);
    set_text(lua, "shape", shape_name(request->shape));
    set_number(lua, "elements", size_class_elements(request->problem, request->size_class));
}
