#include "db/store.h"

#include "db/sql.h"

#include <stdio.h>

typedef struct {
    bool (*device)(void *data, const db_device *device, double copy_gbps);
    bool (*trial)(void *data, const db_trial *trial);
    score_visitor score;
    void *data;
} visitors;

static bool visit_device(void *data, sqlite3_stmt *row)
{
    const visitors *v = data;
    db_device device = {.compute_units = (unsigned)sqlite3_column_int(row, 3)};
    snprintf(device.name, sizeof device.name, "%s", sql_text(row, 0));
    snprintf(device.platform, sizeof device.platform, "%s", sql_text(row, 1));
    snprintf(device.driver, sizeof device.driver, "%s", sql_text(row, 2));
    return v->device(v->data, &device, sqlite3_column_double(row, 4));
}

bool db_each_device(db_file *db,
                    bool (*visit)(void *data, const db_device *device, double copy_gbps),
                    void *data)
{
    visitors v = {.device = visit, .data = data};
    return sql_run(
        db, visit_device, &v,
        "SELECT name, platform, driver, compute_units, copy_gbps FROM device ORDER BY id", NULL);
}

static bool visit_trial(void *data, sqlite3_stmt *row)
{
    const visitors *v = data;
    db_trial trial = {sql_text(row, 0), sql_text(row, 1), sql_text(row, 2), sql_hash(row, 3),
                      sqlite3_column_double(row, 4)};
    return v->trial(v->data, &trial);
}

bool db_each_trial(db_file *db, const db_device *device, const db_case *key,
                   bool (*visit)(void *data, const db_trial *trial), void *data)
{
    visitors v = {.trial = visit, .data = data};
    return sql_run(db, visit_trial, &v,
                   "SELECT " VARIANT_SQL ", status, message, source_hash, microseconds "
                   "FROM trial WHERE " CASE_SQL,
                   SQL_VALUES(SQL_DEVICE(device), SQL_CASE(key)));
}

static bool visit_score(void *data, sqlite3_stmt *row)
{
    const visitors *v = data;
    db_score score = {sql_text(row, 0), sql_text(row, 1), (uint64_t)sqlite3_column_int64(row, 2),
                      sqlite3_column_double(row, 3)};
    return v->score(v->data, &score);
}

#define TIMED_SQL "status = 'ok' AND microseconds > 0 AND json_valid(params)"

bool db_algorithm_scores(db_file *db, const db_device *device, const db_case *key,
                         score_visitor visit, void *data)
{
    visitors v = {.score = visit, .data = data};
    return sql_run(
        db, visit_score, &v,
        "WITH timed AS (SELECT algorithm, count, microseconds, "
        "    ifnull((SELECT group_concat(value, ', ') FROM json_each(params) WHERE type = 'text'),"
        "           '') AS words "
        "  FROM trial WHERE (device_id, problem, shape) = (" DEVICE_ID_SQL
        ", :problem, :shape) AND " TIMED_SQL
        "), widest AS (SELECT * FROM timed WHERE count = (SELECT count FROM timed GROUP BY count "
        "    ORDER BY count(DISTINCT algorithm || words) DESC, count DESC LIMIT 1)) "
        "SELECT algorithm, words, count, (SELECT min(microseconds) FROM widest) / "
        "min(microseconds) "
        "FROM widest GROUP BY algorithm, words ORDER BY 4 DESC",
        SQL_VALUES(SQL_DEVICE(device), SQL_CASE(key)));
}

bool db_parameter_scores(db_file *db, const db_device *device, const db_case *key,
                         score_visitor visit, void *data)
{
    visitors v = {.score = visit, .data = data};
    return sql_run(
        db, visit_score, &v,
        "WITH timed AS (SELECT params, microseconds FROM trial WHERE " CASE_SQL " AND " TIMED_SQL
        "    AND algorithm = (SELECT algorithm FROM winner WHERE " CASE_SQL ")), "
        "scores AS (SELECT key, value, min(microseconds) AS time, count(*) OVER (PARTITION BY key) "
        "    AS choices FROM timed, json_each(params) GROUP BY key, value) "
        "SELECT key, value, :count, (SELECT min(microseconds) FROM timed) / time FROM scores "
        "WHERE choices > 1 ORDER BY key, value",
        SQL_VALUES(SQL_DEVICE(device), SQL_CASE(key)));
}
