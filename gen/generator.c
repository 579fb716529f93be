/* Carries requests into gen/lua/generator.lua and its answers back out. */
#include "gen/generator.h"

#include "gen/error.h"
#include "gen/hash.h"
#include "gen/interpreter.h"
#include "gen/request_table.h"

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
        lua_pushinteger(lua, PSCAN_ERROR_MEMORY);
        lua_setfield(lua, -2, "status");
        lua_pushliteral(lua, "out of host memory");
        lua_setfield(lua, -2, "message");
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

static void read_text(lua_State *lua, const char *key, char **text)
{
    lua_getfield(lua, -1, key);
    size_t capacity = (size_t)luaL_len(lua, -1) + 1;
    *text = allocate(lua, capacity, 1);
    take_text(lua, *text, capacity);
}

static unsigned read_numbers(lua_State *lua, const char *key, uint32_t *numbers, unsigned capacity)
{
    unsigned count = open_list(lua, key, capacity);
    for (unsigned i = 0; i < count; i++) {
        lua_geti(lua, -1, i + 1);
        numbers[i] = (uint32_t)take_number(lua);
    }
    lua_pop(lua, 1);
    return count;
}

static void read_recipe(lua_State *lua, void *out)
{
    recipe *r = out;
    read_text(lua, "source", &r->source);
    read_text(lua, "code", &r->code);
    r->source_hash = hash_text(HASH_START, r->code);
    read_names(lua, r);
    read_steps(lua, r);
    r->buffer_count = read_numbers(lua, "buffers", r->buffers, BUFFER_KINDS);
    r->scalar_count = read_numbers(lua, "scalars", r->scalars, SCALAR_KINDS);
    r->init_words = (unsigned)number_field(lua, "init_words");
    r->setting_count = open_list(lua, "settings", MAX_RUN_TIME_SETTINGS);
    for (unsigned i = 0; i < r->setting_count; i++) {
        lua_geti(lua, -1, i + 1);
        read_formula(lua, "value", &r->settings[i]);
        lua_pop(lua, 1);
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
