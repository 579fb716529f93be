#include "db/sql.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    sqlite3_stmt *statement;
    int next, failures;
} binder;

static void bind_text(binder *b, const char *text)
{
    b->failures += sqlite3_bind_text(b->statement, ++b->next, text, -1, SQLITE_TRANSIENT) != 0;
}

static void bind_integer(binder *b, uint64_t number)
{
    b->failures += sqlite3_bind_int64(b->statement, ++b->next, (sqlite3_int64)number) != 0;
}

static void bind_argument(binder *b, char type, va_list *arguments)
{
    if (type == 's') {
        bind_text(b, va_arg(*arguments, const char *));
    } else if (type == 'i') {
        bind_integer(b, va_arg(*arguments, uint64_t));
    } else if (type == 'h') {
        char digits[17];
        snprintf(digits, sizeof digits, "%016" PRIx64, va_arg(*arguments, uint64_t));
        bind_text(b, digits);
    } else if (type == 't') {
        double time = va_arg(*arguments, double);
        b->next++;
        b->failures += time > 0 && sqlite3_bind_double(b->statement, b->next, time) != 0;
    } else if (type == 'D') {
        const db_device *device = va_arg(*arguments, const db_device *);
        bind_text(b, device->name);
        bind_text(b, device->platform);
        bind_text(b, device->driver);
        bind_integer(b, device->compute_units);
    } else {
        const db_case *key = va_arg(*arguments, const db_case *);
        bind_text(b, key->problem);
        bind_text(b, key->shape);
        bind_integer(b, key->count);
    }
}

static bool run(db_file *db, row_visitor visit, void *data, const char *sql, const char *types,
                va_list *arguments)
{
    binder b = {0};
    if (sqlite3_prepare_v2(db->sqlite, sql, -1, &b.statement, NULL) != SQLITE_OK)
        return db_fail_sqlite(db);
    for (; *types; types++)
        bind_argument(&b, *types, arguments);

    int outcome = SQLITE_NOMEM;
    if (!b.failures)
        while ((outcome = sqlite3_step(b.statement)) == SQLITE_ROW)
            if (visit && !visit(data, b.statement))
                break;
    bool ok = outcome == SQLITE_DONE || outcome == SQLITE_ROW || db_fail_sqlite(db);
    sqlite3_finalize(b.statement);
    return ok;
}

/* A writer may die between any two of a reader's statements. That shows before the first row. */
bool sql_run(db_file *db, row_visitor visit, void *data, const char *sql, const char *types, ...)
{
    for (bool first = true;; first = false) {
        va_list arguments;
        va_start(arguments, types);
        bool ok = run(db, visit, data, sql, types, &arguments);
        va_end(arguments);
        if (ok || !first || sqlite3_extended_errcode(db->sqlite) != SQLITE_READONLY_ROLLBACK)
            return ok;
        if (!db_roll_back_dead_writer(db))
            return false;
    }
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
