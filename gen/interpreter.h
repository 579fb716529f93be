/* A Lua state that holds the embedded modules and cannot reach files or the console. */
#ifndef GEN_INTERPRETER_H
#define GEN_INTERPRETER_H

#include "pscan.h"

#include <lua.h>

pscan_status interpreter_open(lua_State **out);

/* Runs `function` in protected mode with `data` as a light userdata at index 1. A Lua error
 * {status = N, message = "..."} keeps its status; any other is a fault in a template. */
pscan_status interpreter_call(lua_State *lua, lua_CFunction function, void *data);

/* Pushes the result of require(name). */
void interpreter_require(lua_State *lua, const char *name);

#endif
