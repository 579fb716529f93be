#include "db/store.h"

#include "db/sql.h"

#include <string.h>

/* clang-format off */
#define NOW_SQL "strftime('%Y-%m-%d %H:%M:%S', 'now')"

/* Splits :variant, "key=value,key=value", into the table `setting`. A value is a number only if
 * all of it is, so that a word such as 32x4 stays a word. */
#define WITH_SETTINGS_SQL                                                                          \
    "WITH RECURSIVE split(pair, rest) AS (SELECT NULL, :variant || ',' UNION ALL "                 \
    "  SELECT substr(rest, 1, instr(rest, ',') - 1), substr(rest, instr(rest, ',') + 1) "          \
    "  FROM split WHERE rest != ''), "                                                             \
    "spelled(key, word) AS (SELECT substr(pair, 1, instr(pair, '=') - 1), "                        \
    "  substr(pair, instr(pair, '=') + 1) FROM split WHERE pair NOT NULL), "                       \
    "setting(key, value) AS (SELECT key, CASE WHEN word = CAST(CAST(word AS INTEGER) AS TEXT) "    \
    "  THEN CAST(word AS INTEGER) ELSE word END FROM spelled) "
#define ALGORITHM_AND_PARAMS_SQL                                                                   \
    "(SELECT value FROM setting WHERE key = 'algorithm'), "                                        \
    "(SELECT json_group_object(key, value) FROM setting WHERE key != 'algorithm')"

/* The tuner and --merge write with the same statements. Each parameter is named as its column. */
#define PUT_DEVICE_SQL                                                                             \
    "INSERT INTO device (name, platform, driver, compute_units, copy_gbps) "                       \
    "VALUES (:name, :platform, :driver, :compute_units, :copy_gbps) "                              \
    "ON CONFLICT (name, platform, driver, compute_units) "

#define PUT_SOURCE_SQL "INSERT OR IGNORE INTO source (hash, text) VALUES (:hash, :text)"

#define PUT_TRIAL_SQL(algorithm_and_params, tried_at)                                              \
    "REPLACE INTO trial (device_id, problem, shape, count, algorithm, params, source_hash, "       \
    "  status, microseconds, message, tried_at) "                                                  \
    "SELECT " DEVICE_ID_SQL ", :problem, :shape, :count, " algorithm_and_params ", :source_hash, " \
    "  :status, :microseconds, :message, " tried_at

#define PUT_WINNER_SQL(algorithm_and_params, tuned_at)                                             \
    "REPLACE INTO winner (device_id, problem, shape, count, algorithm, params, source_hash, "      \
    "  default_hash, restricted, bytes, microseconds, default_microseconds, copy_microseconds, "   \
    "  host_microseconds, transfer_microseconds, tuned_at) "                                       \
    "SELECT " DEVICE_ID_SQL ", :problem, :shape, :count, " algorithm_and_params ", :source_hash, " \
    "  :default_hash, :restricted, :bytes, :microseconds, :default_microseconds, "                 \
    "  :copy_microseconds, :host_microseconds, :transfer_microseconds, " tuned_at
/* clang-format on */

/* Reading first and writing later could fail at once, whatever the busy timeout. */
static bool begin(db_file *db)
{
    return sql_script(db, "BEGIN IMMEDIATE");
}

static bool change(db_file *db, const char *sql, const sql_value *values)
{
    return sql_run(db, NULL, NULL, sql, values);
}

bool db_put_device(db_file *db, const db_device *device, double copy_gbps)
{
    const char *sql = PUT_DEVICE_SQL "DO UPDATE SET copy_gbps = ifnull(:copy_gbps, copy_gbps)";
    const sql_value *values = SQL_VALUES(SQL_DEVICE(device), SQL_MEASURE(":copy_gbps", copy_gbps));
    return begin(db) && sql_end(db, change(db, sql, values));
}

bool db_put_trials(db_file *db, const db_device *device, const db_case *key, const db_trial *trials,
                   size_t count)
{
    if (!begin(db))
        return false;
    bool ok = true;
    for (const db_trial *t = trials; ok && t < trials + count; t++)
        ok = change(
            db, WITH_SETTINGS_SQL PUT_TRIAL_SQL(ALGORITHM_AND_PARAMS_SQL, NOW_SQL),
            SQL_VALUES(SQL_DEVICE(device), SQL_CASE(key), SQL_TEXT(":variant", t->variant),
                       SQL_HASH(":source_hash", t->source_hash), SQL_TEXT(":status", t->status),
                       SQL_MEASURE(":microseconds", t->time), SQL_TEXT(":message", t->message)));
    return sql_end(db, ok);
}

static bool drop_unused_sources(db_file *db)
{
    return sql_script(db, "DELETE FROM source WHERE hash NOT IN (SELECT source_hash FROM winner)");
}

static bool put_winner(db_file *db, const db_device *device, const db_winner *w, const char *source)
{
    return change(db, PUT_SOURCE_SQL,
                  SQL_VALUES(SQL_HASH(":hash", w->source_hash), SQL_TEXT(":text", source))) &&
           change(db, WITH_SETTINGS_SQL PUT_WINNER_SQL(ALGORITHM_AND_PARAMS_SQL, NOW_SQL),
                  SQL_VALUES(SQL_DEVICE(device), SQL_CASE(&w->key),
                             SQL_TEXT(":variant", w->variant),
                             SQL_HASH(":source_hash", w->source_hash),
                             SQL_HASH(":default_hash", w->default_hash),
                             SQL_INTEGER(":restricted", w->restricted),
                             SQL_INTEGER(":bytes", w->bytes), SQL_MEASURE(":microseconds", w->time),
                             SQL_MEASURE(":default_microseconds", w->default_time),
                             SQL_MEASURE(":copy_microseconds", w->copy_time),
                             SQL_MEASURE(":host_microseconds", w->host_time),
                             SQL_MEASURE(":transfer_microseconds", w->transfer_time))) &&
           drop_unused_sources(db);
}

bool db_put_winner(db_file *db, const db_device *device, const db_winner *w, const char *source)
{
    return begin(db) && sql_end(db, put_winner(db, device, w, source));
}

bool db_forget_trials(db_file *db, const db_device *device, const db_case *key)
{
    return begin(db) && sql_end(db, change(db, "DELETE FROM trial WHERE " CASE_SQL,
                                           SQL_VALUES(SQL_DEVICE(device), SQL_CASE(key))));
}

typedef struct {
    db_file *db;
    sqlite3_stmt *insert;
    unsigned changes;
    bool ok;
} copier;

/* NULL if the row has no such column. */
static sqlite3_value *column_named(sqlite3_stmt *row, const char *name)
{
    for (int i = 0; i < sqlite3_column_count(row); i++) {
        const char *own = sqlite3_column_name(row, i);
        if (own && strcmp(own, name) == 0)
            return sqlite3_column_value(row, i);
    }
    return NULL;
}

/* Columns go to the parameters of their names. The other file is never migrated, so one that it
 * lacks stays NULL. */
static bool copy_row(void *data, sqlite3_stmt *row)
{
    copier *c = data;
    for (int i = 1; i <= sqlite3_bind_parameter_count(c->insert); i++) {
        sqlite3_value *value = column_named(row, sqlite3_bind_parameter_name(c->insert, i) + 1);
        if (value)
            sqlite3_bind_value(c->insert, i, value);
    }
    c->ok = sqlite3_step(c->insert) == SQLITE_DONE || db_fail_sqlite(c->db);
    c->changes += (unsigned)sqlite3_changes(c->db->sqlite);
    sqlite3_reset(c->insert);
    return c->ok;
}

static bool copy_rows(db_file *db, db_file *other, const char *select, const char *insert,
                      unsigned *changes)
{
    copier c = {.db = db, .ok = true};
    if (sqlite3_prepare_v2(db->sqlite, insert, -1, &c.insert, NULL) != SQLITE_OK)
        return db_fail_sqlite(db);
    if (!sql_run(other, copy_row, &c, select, NULL))
        c.ok = db_fail(db, "cannot merge %.300s", other->message);
    sqlite3_finalize(c.insert);
    *changes = c.changes;
    return c.ok;
}

/* Ids differ between files, so a row finds its device again by these four columns. */
#define WITH_DEVICE_SQL(table)                                                                     \
    "SELECT d.name AS name, d.platform AS platform, d.driver AS driver, "                          \
    "d.compute_units AS compute_units, t.* FROM " table " t JOIN device d ON d.id = t.device_id"

static bool merge_tables(db_file *db, db_file *other, unsigned *winners)
{
    /* clang-format off */
    static const char later_trial[] = PUT_TRIAL_SQL(":algorithm, :params", ":tried_at")
        " WHERE NOT EXISTS (SELECT 1 FROM trial WHERE " CASE_SQL
        " AND (algorithm, params) = (:algorithm, :params) AND tried_at >= :tried_at)";
    static const char later_winner[] = PUT_WINNER_SQL(":algorithm, :params", ":tuned_at")
        " WHERE NOT EXISTS (SELECT 1 FROM winner WHERE " CASE_SQL
        " AND (-restricted, tuned_at) >= (-:restricted, :tuned_at))";
    /* clang-format on */
    unsigned unused;
    return copy_rows(db, other, "SELECT * FROM device", PUT_DEVICE_SQL "DO NOTHING", &unused) &&
           copy_rows(db, other, "SELECT * FROM source", PUT_SOURCE_SQL, &unused) &&
           copy_rows(db, other, WITH_DEVICE_SQL("trial"), later_trial, &unused) &&
           copy_rows(db, other, WITH_DEVICE_SQL("winner"), later_winner, winners) &&
           drop_unused_sources(db);
}

bool db_merge(db_file *db, db_file *other, unsigned *winners)
{
    return begin(db) && sql_end(db, merge_tables(db, other, winners));
}
