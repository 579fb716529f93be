/* What C hands to the templates. gen/lua/constants.lua declares it for them. */
#ifndef GEN_REQUEST_TABLE_H
#define GEN_REQUEST_TABLE_H

#include "gen/request.h"

#include <lua.h>

/* Opens the module gen.lua.constants. */
int push_constants(lua_State *lua);
void push_request(lua_State *lua, const gen_request *request);

#endif
