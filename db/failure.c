/* Saying why a database cannot be used. Each cause has its own remedy, so none is guessed. */
#include "db/sql.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool db_fail(db_file *db, const char *format, ...)
{
    char reason[384];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    snprintf(db->message, sizeof db->message, "%s: %s", db->path, reason);
    return false;
}

static int refusal(const char *path, int mode)
{
    bool allowed = faccessat(AT_FDCWD, path, mode, AT_EACCESS) == 0;
    return !allowed && (errno == EACCES || errno == EPERM || errno == EROFS) ? errno : 0;
}

int db_write_refusal(const db_file *db)
{
    /* The journal lies beside the file that a link leads to. */
    const char *real = db->sqlite ? sqlite3_db_filename(db->sqlite, "main") : NULL;
    char path[PATH_MAX + sizeof "-journal"];
    real = real ? real : db->path;
    snprintf(path, sizeof path, "%s-journal", real);
    int error = refusal(real, R_OK | W_OK);
    error = error ? error : refusal(path, R_OK | W_OK);
    return error ? error : refusal(dirname(path), W_OK);
}

static bool fail_to_reach(db_file *db, const char *cause)
{
    int error = sqlite3_system_errno(db->sqlite);
    int refused = error == EMFILE || error == ENFILE ? 0 : db_write_refusal(db);
    if (refused && refused != EROFS)
        return db_fail(db, "%s; check the permissions of the file and its folder", cause);
    error = refused ? refused : error;
    return error ? db_fail(db, "%s (%s)", cause, strerror(error)) : db_fail(db, "%s", cause);
}

bool db_fail_damaged(db_file *db, const char *cause)
{
    return db_fail(db, "damaged (%.200s); move it away and tune again", cause);
}

bool db_fail_sqlite(db_file *db)
{
    const char *cause = sqlite3_errmsg(db->sqlite);
    int code = sqlite3_extended_errcode(db->sqlite);
    /* A quota or a limit on the size of files shows as a failed write. */
    if (code == SQLITE_FULL || code == SQLITE_IOERR_WRITE || code == SQLITE_IOERR_FSYNC)
        return db_fail(db, "%s; earlier results are kept, so make room and run again", cause);
    switch (code & 0xff) {
    case SQLITE_NOTADB:
        return db_fail(db, "not a pscan database (%s); name another file", cause);
    case SQLITE_CORRUPT:
        /* SQLite says this too of a sound view or table in a later version's syntax. */
        if (!strstr(cause, "malformed database schema"))
            return db_fail_damaged(db, cause);
        return db_fail(db,
                       "SQLite %s cannot read its schema (%.200s); upgrade SQLite if a later one "
                       "added to it, or else move it away and tune again",
                       sqlite3_libversion(), cause);
    case SQLITE_ERROR:
        return db_fail(db,
                       "SQLite %s cannot run a query on it (%.200s); if its tables were altered, "
                       "move it away and tune again",
                       sqlite3_libversion(), cause);
    case SQLITE_BUSY:
        return db_fail(db, "locked by another program; try again when it is done");
    case SQLITE_READONLY:
    case SQLITE_CANTOPEN:
        return fail_to_reach(db, cause);
    case SQLITE_IOERR:
        return db_fail(db, "%s (%s)", cause, strerror(sqlite3_system_errno(db->sqlite)));
    default:
        return db_fail(db, "%s", cause);
    }
}
