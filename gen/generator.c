/* Carries requests into gen/lua/generator.lua and its answers back out. */
#include "gen/generator.h"

#include "gen/error.h"
#include "gen/hash.h"
#include "gen/interpreter.h"

#include <lauxlib.h>
#include <stdlib.h>
#include <string.h>

struct generator {
    lua_State *lua;
};

typedef struct {
    const char *function;
    const gen_request *request;
    const char *argument;
    void (*read_result)(lua_State *lua, void *out);
    void *out;
} exchange;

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

static void push_problem(lua_State *lua, const pscan_problem *p)
{
    lua_newtable(lua);
    set_text(lua, "kind", kind_name(p->kind));
    set_text(lua, "op", op_name(p->op));
    set_text(lua, "input", type_name(p->input));
    set_text(lua, "output", type_name(p->output));
    set_text(lua, "accumulator", type_name(p->accumulator));
    set_text(lua, "layout", layout_name(p->layout));
    set_text(lua, "segment_type", type_name(p->segment_type));
    set_text(lua, "source", p->source);
    set_text(lua, "parameters", p->parameters);
    set_number(lua, "value_size", p->value_size);
    set_flag(lua, "reverse", p->reverse);
    set_flag(lua, "reassociate", p->reassociate);
    set_flag(lua, "load", p->hooks & PSCAN_HOOK_LOAD);
    set_flag(lua, "store", p->hooks & PSCAN_HOOK_STORE);
    set_flag(lua, "keep", p->hooks & PSCAN_HOOK_KEEP);
}

static void push_limits(lua_State *lua, const device_limits *limits)
{
    lua_newtable(lua);
    set_flag(lua, "is_cpu", limits->is_cpu);
    set_flag(lua, "is_gpu", limits->is_gpu);
    set_flag(lua, "is_simulator", limits->is_simulator);
    set_flag(lua, "ptx", limits->ptx);
    set_flag(lua, "sub_groups", limits->sub_groups);
    set_flag(lua, "sub_groups_in_step", limits->sub_groups_in_step);
    set_flag(lua, "f64", limits->f64);
    set_flag(lua, "atomics64", limits->atomics64);
    set_number(lua, "compute_units", limits->compute_units);
    set_number(lua, "vector_bytes", limits->vector_bytes);
    set_number(lua, "max_group_size", limits->max_group_size);
    set_number(lua, "local_bytes", limits->local_bytes);
    set_number(lua, "cache_bytes", limits->cache_bytes);
}

static void push_request(lua_State *lua, const gen_request *request)
{
    lua_newtable(lua);
    push_problem(lua, request->problem);
    lua_setfield(lua, -2, "problem");
    push_limits(lua, request->limits);
    lua_setfield(lua, -2, "device");
    set_text(lua, "only", request->only);
    set_text(lua, "shape", shape_name(request->shape));
    set_number(lua, "elements", size_class_elements(request->problem, request->size_class));
    set_number(lua, "longest_row", request->shape == SHAPE_TINY ? TINY_COUNT : SHORT_COUNT);
    set_number(lua, "narrow_inner", NARROW_INNER);
    set_number(lua, "max_value_bytes", MAX_VALUE_BYTES);
    set_number(lua, "max_parameters", MAX_HOOK_PARAMETERS);
}

/* Each take_ function reads the value on top of the stack and pops it. */
static void take_text(lua_State *lua, char *text, size_t capacity)
{
    size_t length;
    const char *value = luaL_checklstring(lua, -1, &length);
    if (length >= capacity)
        luaL_error(lua, "'%s' is too long", value);
    memcpy(text, value, length + 1);
    lua_pop(lua, 1);
}

static uint64_t take_number(lua_State *lua)
{
    lua_Integer number = luaL_checkinteger(lua, -1);
    lua_pop(lua, 1);
    return (uint64_t)number;
}

static uint64_t number_field(lua_State *lua, const char *key)
{
    lua_getfield(lua, -1, key);
    return take_number(lua);
}

static bool flag_field(lua_State *lua, const char *key)
{
    lua_getfield(lua, -1, key);
    bool flag = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return flag;
}

/* Pushes the list under `key` and returns its length. */
static unsigned open_list(lua_State *lua, const char *key, unsigned capacity)
{
    lua_getfield(lua, -1, key);
    lua_Integer length = luaL_len(lua, -1);
    if (length > (lua_Integer)capacity)
        luaL_error(lua, "a recipe's %s has more than %d entries", key, (int)capacity);
    return (unsigned)length;
}

static void *allocate(lua_State *lua, size_t count, size_t size)
{
    void *block = calloc(count ? count : 1, size);
    if (!block) {
        lua_newtable(lua);
        set_number(lua, "status", PSCAN_ERROR_MEMORY);
        set_text(lua, "message", "out of host memory");
        lua_error(lua);
        __builtin_unreachable();
    }
    return block;
}

static void read_formula(lua_State *lua, const char *key, formula *f)
{
    f->length = open_list(lua, key, MAX_TERMS);
    for (unsigned i = 0; i < f->length; i++) {
        lua_geti(lua, -1, i + 1);
        f->kinds[i] = (unsigned char)number_field(lua, "kind");
        f->constants[i] = number_field(lua, "constant");
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
}

static void read_steps(lua_State *lua, recipe *r)
{
    r->step_count = open_list(lua, "steps", MAX_STEPS);
    r->steps = allocate(lua, r->step_count, sizeof *r->steps);
    for (unsigned i = 0; i < r->step_count; i++) {
        lua_geti(lua, -1, i + 1);
        r->steps[i].kernel = (unsigned)number_field(lua, "kernel_index");
        r->steps[i].group_size = number_field(lua, "group_size");
        r->steps[i].sub_group_size = number_field(lua, "sub_group_size");
        r->steps[i].writes = flag_field(lua, "writes");
        r->steps[i].level = number_field(lua, "level");
        read_formula(lua, "groups", &r->steps[i].groups);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
}

static void read_names(lua_State *lua, recipe *r)
{
    r->kernel_count = open_list(lua, "kernels", MAX_KERNELS);
    for (unsigned i = 0; i < r->kernel_count; i++) {
        lua_geti(lua, -1, i + 1);
        take_text(lua, r->kernels[i], IDENTIFIER_BYTES);
    }
    lua_pop(lua, 1);
    r->parameter_count = open_list(lua, "parameters", MAX_HOOK_PARAMETERS);
    for (unsigned i = 0; i < r->parameter_count; i++) {
        lua_geti(lua, -1, i + 1);
        r->parameters[i].bytes = number_field(lua, "bytes");
        lua_getfield(lua, -1, "name");
        take_text(lua, r->parameters[i].name, IDENTIFIER_BYTES);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
}

static void read_recipe(lua_State *lua, void *out)
{
    recipe *r = out;
    lua_getfield(lua, -1, "source");
    size_t capacity = (size_t)luaL_len(lua, -1) + 1;
    r->source = allocate(lua, capacity, 1);
    take_text(lua, r->source, capacity);
    r->source_hash = hash_text(HASH_START, r->source);
    read_names(lua, r);
    read_steps(lua, r);
    for (unsigned i = 0, count = open_list(lua, "settings", RECIPE_SETTINGS); i < count; i++) {
        lua_geti(lua, -1, i + 1);
        r->settings[i] = (uint32_t)take_number(lua);
    }
    lua_pop(lua, 1);
    read_formula(lua, "status_bytes", &r->status_bytes);
    read_formula(lua, "work_bytes", &r->work_bytes);
}

static void read_variant(lua_State *lua, void *out)
{
    take_text(lua, out, VARIANT_BYTES);
}

static void read_variants(lua_State *lua, void *out)
{
    variant_list *list = out;
    list->count = (size_t)luaL_len(lua, -1);
    list->items = allocate(lua, list->count, sizeof *list->items);
    for (size_t i = 0; i < list->count; i++) {
        lua_geti(lua, -1, (lua_Integer)i + 1);
        read_variant(lua, list->items[i]);
    }
}

static int run_exchange(lua_State *lua)
{
    const exchange *e = lua_touserdata(lua, 1);
    interpreter_require(lua, "gen.lua.generator");
    lua_getfield(lua, -1, e->function);
    push_request(lua, e->request);
    lua_pushstring(lua, e->argument);
    lua_call(lua, 2, 1);
    e->read_result(lua, e->out);
    return 0;
}

static pscan_status ask_list(generator *gen, const char *function, const gen_request *request,
                             const char *argument, variant_list *out)
{
    *out = (variant_list){0};
    exchange e = {function, request, argument, read_variants, out};
    pscan_status status = interpreter_call(gen->lua, run_exchange, &e);
    if (status) {
        free(out->items);
        *out = (variant_list){0};
    }
    return status;
}

pscan_status generator_starts(generator *gen, const gen_request *request, variant_list *out)
{
    return ask_list(gen, "starts", request, NULL, out);
}

pscan_status generator_space(generator *gen, const gen_request *request, variant_list *out)
{
    return ask_list(gen, "space", request, NULL, out);
}

pscan_status generator_neighbours(generator *gen, const gen_request *request, const char *variant,
                                  variant_list *out)
{
    return ask_list(gen, "neighbours", request, variant, out);
}

pscan_status generator_complete(generator *gen, const gen_request *request, const char *wish,
                                char variant[VARIANT_BYTES])
{
    exchange e = {"complete", request, wish, read_variant, variant};
    return interpreter_call(gen->lua, run_exchange, &e);
}

pscan_status generator_adapt(generator *gen, const gen_request *request, const char *model,
                             char variant[VARIANT_BYTES])
{
    exchange e = {"adapt", request, model, read_variant, variant};
    return interpreter_call(gen->lua, run_exchange, &e);
}

static pscan_status ask_recipe(generator *gen, const char *function, const gen_request *request,
                               const char *argument, recipe *out)
{
    *out = (recipe){0};
    exchange e = {function, request, argument, read_recipe, out};
    pscan_status status = interpreter_call(gen->lua, run_exchange, &e);
    if (status)
        recipe_free(out);
    return status;
}

pscan_status generator_emit(generator *gen, const gen_request *request, const char *variant,
                            recipe *out)
{
    return ask_recipe(gen, "emit", request, variant, out);
}

pscan_status generator_probe(generator *gen, const gen_request *request, recipe *out)
{
    return ask_recipe(gen, "probe", request, NULL, out);
}

pscan_status generator_open(generator **out)
{
    generator *gen = calloc(1, sizeof *gen);
    if (!gen)
        return fail_no_memory();
    pscan_status status = interpreter_open(&gen->lua);
    if (status)
        free(gen);
    else
        *out = gen;
    return status;
}

void generator_close(generator *gen)
{
    if (gen)
        lua_close(gen->lua);
    free(gen);
}
