/* A program with an older Lua, its own SQLite connection and a decimal comma, all of which must
 * work before and after it uses pscan. */
#include <lauxlib.h>
#include <locale.h>
#include <lualib.h>
#include <pscan.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>

static bool host_works(lua_State *lua, sqlite3 *db)
{
    return luaL_dostring(lua, "assert(_VERSION == 'Lua 5.1')") == 0 &&
           sqlite3_exec(db, "SELECT 1", NULL, NULL, NULL) == SQLITE_OK &&
           strcmp(localeconv()->decimal_point, ",") == 0;
}

int main(void)
{
    sqlite3 *db;
    lua_State *lua = luaL_newstate();
    setlocale(LC_ALL, "");
    luaL_openlibs(lua);
    if (sqlite3_open(":memory:", &db) || !host_works(lua, db))
        return puts("the host does not work by itself"), 1;

    float x[3] = {0.5F, 1, 2}, y[3];
    pscan_context *ps;
    pscan_plan *plan;
    if (pscan_open_device(0, NULL, &ps) ||
        pscan_plan_create(ps, &(pscan_problem){.kind = PSCAN_EXCLUSIVE, .input = PSCAN_F32},
                          &plan) ||
        pscan_run(plan, x, y, 3, NULL, NULL))
        return puts(pscan_error_message()), 1;
    pscan_plan_destroy(plan);
    pscan_close(ps);
    return y[2] != 1.5F || !host_works(lua, db);
}
