/* Running SQL, for the files in db/ alone. */
#ifndef DB_SQL_H
#define DB_SQL_H

#include "db/db.h"

#include <sqlite3.h>

/* A row's variant, from its algorithm and its JSON params. Params that are not JSON give a variant
 * that no template takes, so that one bad row does not fail the query. */
#define VARIANT_SQL                                                                                \
    "'algorithm=' || algorithm || CASE WHEN json_valid(params) THEN ifnull("                       \
    "(SELECT group_concat(',' || key || '=' || value, '') FROM json_each(params)), '') "           \
    "ELSE ',params=not_json' END"

/* These take SQL_DEVICE, and the second also SQL_CASE. */
#define DEVICE_ID_SQL                                                                              \
    "(SELECT id FROM device WHERE (name, platform, driver, compute_units) = "                      \
    "(:name, :platform, :driver, :compute_units))"
#define CASE_SQL                                                                                   \
    "(device_id, problem, shape, count) = (" DEVICE_ID_SQL ", :problem, :shape, :count)"

/* What to bind to the parameter of this name. */
typedef struct {
    const char *name;
    enum { VALUE_TEXT, VALUE_INTEGER, VALUE_HASH, VALUE_MEASURE } type;
    const char *text; /* may be NULL */
    uint64_t integer;
    double measure; /* a time or a speed; 0, for one that was not measured, is stored as NULL */
} sql_value;

/* clang-format off */
#define SQL_TEXT(name, x) {name, VALUE_TEXT, .text = (x)}
#define SQL_INTEGER(name, x) {name, VALUE_INTEGER, .integer = (x)}
#define SQL_HASH(name, x) {name, VALUE_HASH, .integer = (x)}
#define SQL_MEASURE(name, x) {name, VALUE_MEASURE, .measure = (x)}
#define SQL_DEVICE(device)                                                                         \
    SQL_TEXT(":name", (device)->name), SQL_TEXT(":platform", (device)->platform),                  \
    SQL_TEXT(":driver", (device)->driver), SQL_INTEGER(":compute_units", (device)->compute_units)
#define SQL_CASE(key)                                                                              \
    SQL_TEXT(":problem", (key)->problem), SQL_TEXT(":shape", (key)->shape),                        \
    SQL_INTEGER(":count", (key)->count)
#define SQL_VALUES(...) (const sql_value[]){__VA_ARGS__, {0}}
/* clang-format on */

typedef bool (*row_visitor)(void *data, sqlite3_stmt *row);

/* Runs one statement. `values` is SQL_VALUES(...), with one for each of its parameters, or NULL.
 * `visit` may be NULL. */
bool sql_run(db_file *db, row_visitor visit, void *data, const char *sql, const sql_value *values);

/* Runs statements that take no values. */
bool sql_script(db_file *db, const char *sql);

/* Ends a transaction: commits if `ok`, else rolls back and keeps the message. */
bool sql_end(db_file *db, bool ok);

/* Never NULL. */
const char *sql_text(sqlite3_stmt *row, int column);
uint64_t sql_hash(sqlite3_stmt *row, int column);

/* Undoes the half-written commit in a hot journal, for a connection that can only read. */
bool db_roll_back_dead_writer(db_file *db);

/* The errno that keeps this process from writing the file, its journal or its folder; or 0. */
int db_write_refusal(const db_file *db);

bool db_fail_damaged(db_file *db, const char *cause);
bool db_fail(db_file *db, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Explains SQLite's last error, and what to do about it. */
bool db_fail_sqlite(db_file *db);

#endif
