#include "gen/interpreter.h"

#include "gen/embedded.h"
#include "gen/error.h"
#include "gen/request_table.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdlib.h>
#include <string.h>

/* packaging/lua.mk points our private copy of Lua at these instead of stdin, stdout and stderr,
 * which its archive refers to in a way that a shared library cannot hold. Nothing left here uses
 * them. */
void *lua_no_stdin, *lua_no_stdout, *lua_no_stderr;

const embedded_file *embedded_find(const char *path)
{
    for (const embedded_file *file = embedded_files; file->path; file++)
        if (strcmp(file->path, path) == 0)
            return file;
    return NULL;
}

static const embedded_file *expect_file(lua_State *lua, const char *path)
{
    const embedded_file *file = embedded_find(path);
    if (!file)
        luaL_error(lua, "there is no file %s", path);
    return file;
}

static int read_file(lua_State *lua)
{
    const embedded_file *file = expect_file(lua, luaL_checkstring(lua, 1));
    lua_pushlstring(lua, file->text, file->length);
    return 1;
}

static int list_files(lua_State *lua)
{
    lua_newtable(lua);
    for (int i = 0; embedded_files[i].path; i++) {
        lua_pushstring(lua, embedded_files[i].path);
        lua_rawseti(lua, -2, i + 1);
    }
    return 1;
}

static int open_files(lua_State *lua)
{
    static const luaL_Reg functions[] = {{"read", read_file}, {"list", list_files}, {NULL, NULL}};
    luaL_newlib(lua, functions);
    return 1;
}

static int load_module(lua_State *lua)
{
    const char *stem = luaL_gsub(lua, lua_tostring(lua, 1), ".", "/");
    const char *chunk_name = lua_pushfstring(lua, "@%s.lua", stem);
    const embedded_file *file = expect_file(lua, chunk_name + 1);
    if (luaL_loadbuffer(lua, file->text, file->length, chunk_name) != LUA_OK)
        return lua_error(lua);
    lua_call(lua, 0, 1);
    return 1;
}

void interpreter_require(lua_State *lua, const char *name)
{
    luaL_requiref(lua, name, load_module, false);
}

static int require(lua_State *lua)
{
    interpreter_require(lua, luaL_checkstring(lua, 1));
    return 1;
}

static int open_libraries(lua_State *lua)
{
    static const luaL_Reg libraries[] = {{LUA_GNAME, luaopen_base},
                                         {LUA_STRLIBNAME, luaopen_string},
                                         {LUA_TABLIBNAME, luaopen_table},
                                         {LUA_MATHLIBNAME, luaopen_math}};
    static const char *const console_users[] = {"print", "warn", "dofile", "loadfile"};
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        luaL_requiref(lua, libraries[i].name, libraries[i].func, true);
    luaL_requiref(lua, "gen.lua.files", open_files, false);
    luaL_requiref(lua, "gen.lua.constants", push_constants, false);
    for (size_t i = 0; i < COUNT_OF(console_users); i++) {
        lua_pushnil(lua);
        lua_setglobal(lua, console_users[i]);
    }
    lua_register(lua, "require", require);
    lua_gc(lua, LUA_GCINC, 400, 0, 0); /* rarer collections shorten a program's start */
    return 0;
}

static void *reallocate(void *unused, void *block, size_t old_size, size_t size)
{
    (void)unused, (void)old_size;
    if (size)
        return realloc(block, size);
    free(block);
    return NULL;
}

pscan_status interpreter_open(lua_State **out)
{
    lua_State *lua = lua_newstate(reallocate, NULL);
    if (!lua)
        return fail_no_memory();
    pscan_status status = interpreter_call(lua, open_libraries, NULL);
    if (status)
        lua_close(lua);
    else
        *out = lua;
    return status;
}

/* The message handler: records the error while Lua still protects the call. */
static int record_error(lua_State *lua)
{
    lua_Integer status = PSCAN_ERROR_BUILD;
    if (lua_istable(lua, 1)) {
        lua_getfield(lua, 1, "status");
        status = lua_tointeger(lua, -1);
        lua_getfield(lua, 1, "message");
    }
    set_error_message("%s", luaL_tolstring(lua, -1, NULL));
    lua_pushinteger(lua, status);
    return 1;
}

pscan_status interpreter_call(lua_State *lua, lua_CFunction function, void *data)
{
    lua_settop(lua, 0);
    lua_pushcfunction(lua, record_error);
    lua_pushcfunction(lua, function);
    lua_pushlightuserdata(lua, data);
    int outcome = lua_pcall(lua, 1, 0, 1);
    if (outcome == LUA_OK)
        return PSCAN_OK;
    return outcome == LUA_ERRRUN ? (pscan_status)lua_tointeger(lua, -1) : fail_no_memory();
}
