#include "db/sql.h"

typedef struct {
    bool (*visit)(void *data, const db_winner *winner);
    void *data;
} visitor;

static bool visit_row(void *data, sqlite3_stmt *row)
{
    const visitor *v = data;
    db_winner winner = {
        .key = {sql_text(row, 0), sql_text(row, 1), (uint64_t)sqlite3_column_int64(row, 2)},
        .variant = sql_text(row, 3),
        .source_hash = sql_hash(row, 4),
        .default_hash = sql_hash(row, 5),
        .restricted = sqlite3_column_int(row, 6),
        .same_driver = sqlite3_column_int(row, 7),
        .bytes = (uint64_t)sqlite3_column_int64(row, 8),
        .time = sqlite3_column_double(row, 9),
        .default_time = sqlite3_column_double(row, 10),
        .copy_time = sqlite3_column_double(row, 11),
        .host_time = sqlite3_column_double(row, 12),
        .transfer_time = sqlite3_column_double(row, 13),
    };
    return v->visit(v->data, &winner);
}

bool db_each_winner(db_file *db, const db_device *device,
                    bool (*visit)(void *data, const db_winner *winner), void *data)
{
    visitor v = {visit, data};
    return sql_run(db, visit_row, &v,
                   "SELECT problem, shape, count, " VARIANT_SQL ", source_hash, default_hash, "
                   "restricted, driver = :driver, bytes, microseconds, default_microseconds, "
                   "copy_microseconds, host_microseconds, transfer_microseconds "
                   "FROM device JOIN winner ON id = device_id "
                   "WHERE (name, platform, compute_units) = (:name, :platform, :compute_units) "
                   "ORDER BY id DESC",
                   SQL_VALUES(SQL_DEVICE(device)));
}
