#include "db/sql.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int bind_value(sqlite3_stmt *statement, int index, const sql_value *value)
{
    char digits[17];
    switch (value->type) {
    case VALUE_TEXT:
        return sqlite3_bind_text(statement, index, value->text, -1, SQLITE_TRANSIENT);
    case VALUE_INTEGER:
        return sqlite3_bind_int64(statement, index, (sqlite3_int64)value->integer);
    case VALUE_HASH:
        snprintf(digits, sizeof digits, "%016" PRIx64, value->integer);
        return sqlite3_bind_text(statement, index, digits, -1, SQLITE_TRANSIENT);
    case VALUE_MEASURE:
        return value->measure > 0 ? sqlite3_bind_double(statement, index, value->measure)
                                  : SQLITE_OK;
    }
    return SQLITE_MISUSE;
}

static bool bind_values(db_file *db, sqlite3_stmt *statement, const sql_value *values)
{
    for (int index = 1; index <= sqlite3_bind_parameter_count(statement); index++) {
        const char *name = sqlite3_bind_parameter_name(statement, index);
        const sql_value *value = values;
        while (value && value->name && strcmp(value->name, name) != 0)
            value++;
        if (!value || !value->name)
            return db_fail(db, "a query has no value for %s", name);
        if (bind_value(statement, index, value) != SQLITE_OK)
            return db_fail_sqlite(db);
    }
    return true;
}

static bool visit_rows(db_file *db, sqlite3_stmt *statement, row_visitor visit, void *data)
{
    int outcome;
    while ((outcome = sqlite3_step(statement)) == SQLITE_ROW)
        if (visit && !visit(data, statement))
            return true;
    return outcome == SQLITE_DONE || db_fail_sqlite(db);
}

static bool run(db_file *db, row_visitor visit, void *data, const char *sql,
                const sql_value *values)
{
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(db->sqlite, sql, -1, &statement, NULL) != SQLITE_OK)
        return db_fail_sqlite(db);
    bool ok = bind_values(db, statement, values) && visit_rows(db, statement, visit, data);
    sqlite3_finalize(statement);
    return ok;
}

/* A writer may die between any two of a reader's statements. That shows before the first row. */
bool sql_run(db_file *db, row_visitor visit, void *data, const char *sql, const sql_value *values)
{
    return run(db, visit, data, sql, values) ||
           (sqlite3_extended_errcode(db->sqlite) == SQLITE_READONLY_ROLLBACK &&
            db_roll_back_dead_writer(db) && run(db, visit, data, sql, values));
}

bool sql_script(db_file *db, const char *sql)
{
    return sqlite3_exec(db->sqlite, sql, NULL, NULL, NULL) == SQLITE_OK || db_fail_sqlite(db);
}

bool sql_end(db_file *db, bool ok)
{
    if (ok && sql_script(db, "COMMIT"))
        return true;
    sqlite3_exec(db->sqlite, "ROLLBACK", NULL, NULL, NULL);
    return false;
}

const char *sql_text(sqlite3_stmt *row, int column)
{
    const unsigned char *text = sqlite3_column_text(row, column);
    return text ? (const char *)text : "";
}

uint64_t sql_hash(sqlite3_stmt *row, int column)
{
    return strtoull(sql_text(row, column), NULL, 16);
}
