#include "db/store.h"

#include "db/sql.h"

#define NOW_SQL "strftime('%Y-%m-%d %H:%M:%S', 'now')"

/* The variant ?8 as two columns: its algorithm, and its other settings as JSON. */
#define WORDS_SQL "'{\"' || replace(replace(?8, '=', '\":\"'), ',', '\",\"') || '\"}'"
#define ALGORITHM_AND_PARAMS_SQL                                                                   \
    "json_extract(" WORDS_SQL ", '$.algorithm'), "                                                 \
    "(SELECT json_group_object(key, "                                                              \
    "CASE WHEN value GLOB '[0-9]*' THEN CAST(value AS INTEGER) ELSE value END) "                   \
    "FROM json_each(" WORDS_SQL ") WHERE key != 'algorithm')"

/* Reading first and writing later could fail at once, whatever the busy timeout. */
static bool begin(db_file *db)
{
    return sql_script(db, "BEGIN IMMEDIATE");
}

bool db_put_device(db_file *db, const db_device *device, double copy_gbps)
{
    return begin(db) && sql_end(db, sql_run(db, NULL, NULL,
                                            "INSERT INTO device VALUES (NULL, ?1, ?2, ?3, ?4, ?5) "
                                            "ON CONFLICT (name, platform, driver, compute_units) "
                                            "DO UPDATE SET copy_gbps = ifnull(?5, copy_gbps)",
                                            "Dt", device, copy_gbps));
}

bool db_put_trials(db_file *db, const db_device *device, const db_case *key, const db_trial *trials,
                   size_t count)
{
    if (!begin(db))
        return false;
    bool ok = true;
    for (const db_trial *t = trials; ok && t < trials + count; t++)
        ok = sql_run(db, NULL, NULL,
                     "REPLACE INTO trial VALUES (" DEVICE_ID_SQL
                     ", ?5, ?6, ?7, " ALGORITHM_AND_PARAMS_SQL ", ?9, ?10, ?11, ?12, " NOW_SQL ")",
                     "DCshsts", device, key, t->variant, t->source_hash, t->status, t->time,
                     t->message);
    return sql_end(db, ok);
}

static bool drop_unused_sources(db_file *db)
{
    return sql_script(db, "DELETE FROM source WHERE hash NOT IN (SELECT source_hash FROM winner)");
}

bool db_put_winner(db_file *db, const db_device *device, const db_winner *w, const char *source)
{
    return begin(db) &&
           sql_end(db, sql_run(db, NULL, NULL, "INSERT OR IGNORE INTO source VALUES (?1, ?2)", "hs",
                               w->source_hash, source) &&
                           sql_run(db, NULL, NULL,
                                   "REPLACE INTO winner VALUES (" DEVICE_ID_SQL
                                   ", ?5, ?6, ?7, " ALGORITHM_AND_PARAMS_SQL
                                   ", ?9, ?10, ?11, ?12, ?13, ?14, ?15, "
                                   "?16, ?17, " NOW_SQL ")",
                                   "DCshhiittttt", device, &w->key, w->variant, w->source_hash,
                                   w->default_hash, (uint64_t)w->restricted, w->bytes, w->time,
                                   w->default_time, w->copy_time, w->host_time, w->transfer_time) &&
                           drop_unused_sources(db));
}

bool db_forget_trials(db_file *db, const db_device *device, const db_case *key)
{
    return begin(db) && sql_end(db, sql_run(db, NULL, NULL, "DELETE FROM trial WHERE " CASE_SQL,
                                            "DC", device, key));
}

typedef struct {
    db_file *db;
    sqlite3_stmt *insert;
    unsigned changes;
    bool ok;
} copier;

static bool copy_row(void *data, sqlite3_stmt *row)
{
    copier *c = data;
    for (int i = 0; i < sqlite3_column_count(row); i++)
        sqlite3_bind_value(c->insert, i + 1, sqlite3_column_value(row, i));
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
    if (!sql_run(other, copy_row, &c, select, ""))
        c.ok = db_fail(db, "cannot merge %.300s", other->message);
    sqlite3_finalize(c.insert);
    *changes = c.changes;
    return c.ok;
}

/* The row's own device_id is ?5, and is left out: ids differ between files. */
#define WITH_DEVICE_SQL(table)                                                                     \
    "SELECT name, platform, driver, compute_units, t.* FROM " table                                \
    " t JOIN device ON id = device_id"
#define SAME_CASE_SQL "(device_id, problem, shape, count) = (" DEVICE_ID_SQL ", ?6, ?7, ?8)"

static bool merge_tables(db_file *db, db_file *other, unsigned *winners)
{
    unsigned unused;
    return copy_rows(db, other,
                     "SELECT name, platform, driver, compute_units, copy_gbps FROM device",
                     "INSERT OR IGNORE INTO device VALUES (NULL, ?1, ?2, ?3, ?4, ?5)", &unused) &&
           copy_rows(db, other, "SELECT hash, text FROM source",
                     "INSERT OR IGNORE INTO source VALUES (?1, ?2)", &unused) &&
           copy_rows(db, other, WITH_DEVICE_SQL("trial"),
                     "REPLACE INTO trial SELECT " DEVICE_ID_SQL
                     ", ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15 WHERE NOT EXISTS "
                     "(SELECT 1 FROM trial WHERE " SAME_CASE_SQL
                     " AND (algorithm, params) = (?9, ?10) AND tried_at >= ?15)",
                     &unused) &&
           copy_rows(db, other, WITH_DEVICE_SQL("winner"),
                     "REPLACE INTO winner SELECT " DEVICE_ID_SQL
                     ", ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19, ?20 "
                     "WHERE NOT EXISTS (SELECT 1 FROM winner WHERE " SAME_CASE_SQL
                     " AND (-restricted, tuned_at) >= (-?13, ?20))",
                     winners) &&
           drop_unused_sources(db);
}

bool db_merge(db_file *db, db_file *other, unsigned *winners)
{
    return begin(db) && sql_end(db, merge_tables(db, other, winners));
}
