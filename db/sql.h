/* Running SQL, for the files in db/ alone. */
#ifndef DB_SQL_H
#define DB_SQL_H

#include "db/db.h"

#include <sqlite3.h>

/* A row's variant, from its algorithm and its JSON params. */
#define VARIANT_SQL                                                                                \
    "'algorithm=' || algorithm || ',' || replace(replace(trim(params, '{}'), '\"', ''), ':', '=')"

/* ?1 to ?4 are a device's name, platform, driver and compute units. */
#define DEVICE_ID_SQL                                                                              \
    "(SELECT id FROM device WHERE (name, platform, driver, compute_units) = (?1, ?2, ?3, ?4))"

/* After the device, ?5 to ?7 are a case's problem, shape and count. */
#define CASE_SQL "(device_id, problem, shape, count) = (" DEVICE_ID_SQL ", ?5, ?6, ?7)"

typedef bool (*row_visitor)(void *data, sqlite3_stmt *row);

/* Runs one statement. Each letter of `types` binds the next argument: s text or NULL, i uint64_t,
 * h a uint64_t hash, t a time (double, with 0 as NULL), D a db_device (four values), and C a
 * db_case (three). `visit` may be NULL. */
bool sql_run(db_file *db, row_visitor visit, void *data, const char *sql, const char *types, ...);

/* Runs statements that take no values. */
bool sql_script(db_file *db, const char *sql);

/* Ends a transaction: commits if `ok`, else rolls back and keeps the message. */
bool sql_end(db_file *db, bool ok);

/* Never NULL. */
const char *sql_text(sqlite3_stmt *row, int column);
uint64_t sql_hash(sqlite3_stmt *row, int column);

/* The JSON functions are optional before SQLite 3.38, and only the tuner uses them. */
bool db_need_json(db_file *db);

/* Undoes the half-written commit in a hot journal, for a connection that can only read. */
bool db_roll_back_dead_writer(db_file *db);

/* The errno that keeps this process from writing the file, its journal or its folder; or 0. */
int db_write_refusal(const db_file *db);

bool db_fail_damaged(db_file *db, const char *cause);
bool db_fail(db_file *db, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Explains SQLite's last error, and what to do about it. */
bool db_fail_sqlite(db_file *db);

#endif
