/* Finding, opening, checking and migrating a database. */
#include "db/sql.h"

#include <endian.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { APPLICATION_ID = 0x5053434E /* "PSCN" */, WRITER_PATIENCE_MS = 60000 };

/* Script k takes a database from format k to format k + 1. */
static const char schema_1[] = {
#include "db/schema_1.sql.inc"
};
static const char *const migrations[] = {schema_1};
enum { FORMAT = sizeof migrations / sizeof *migrations };

static const char *variable(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

const char *db_named_path(void)
{
    return variable("PSCAN_DB");
}

bool db_user_path(char path[PATH_MAX])
{
    const char *data = variable("XDG_DATA_HOME"), *home = variable("HOME");
    if (data && data[0] == '/')
        return snprintf(path, PATH_MAX, "%s/pscan/tuning.db", data) < PATH_MAX;
    return home && snprintf(path, PATH_MAX, "%s/.local/share/pscan/tuning.db", home) < PATH_MAX;
}

const char *db_system_path(void)
{
    const char *path = variable("PSCAN_SYSTEM_DB");
    return path ? path : PSCAN_SYSTEM_DB;
}

static bool name_file(db_file *db, const char *path)
{
    db->sqlite = NULL;
    db->message[0] = '\0';
    if (snprintf(db->path, sizeof db->path, "%s", path) >= (int)sizeof db->path)
        return db_fail(db, "the path is too long");
    return true;
}

/* The JSON functions are optional before SQLite 3.38. */
static bool check_json(db_file *db)
{
    sqlite3 *memory;
    int outcome = sqlite3_open(":memory:", &memory);
    if (outcome == SQLITE_OK)
        outcome = sqlite3_exec(memory, "SELECT json_valid(value) FROM json_each('[1]')", NULL, NULL,
                               NULL);
    sqlite3_close(memory);
    return outcome != SQLITE_ERROR ||
           db_fail(db,
                   "pscan needs SQLite's JSON functions, and this SQLite (%s) was built without "
                   "them; use one that has them, as 3.38 and later do",
                   sqlite3_libversion());
}

/* The library that is loaded may be older than the one that pscan was built with. */
static bool check_sqlite(db_file *db)
{
    if (strverscmp(sqlite3_libversion(), PSCAN_LEAST_SQLITE) < 0)
        return db_fail(db,
                       "pscan needs SQLite %s or later, and this program has %s; upgrade SQLite",
                       PSCAN_LEAST_SQLITE, sqlite3_libversion());
    return check_json(db);
}

static bool connect_to(db_file *db, int flags, int patience_ms)
{
    struct stat file;
    if (stat(db->path, &file) != 0) {
        if (!(flags & SQLITE_OPEN_CREATE))
            return db_fail(db, "%s", strerror(errno));
    } else if (!S_ISREG(file.st_mode)) {
        return db_fail(db, "not a regular file");
    } else if (file.st_size == 1) { /* which SQLite takes for an empty database */
        return db_fail(db, "not a pscan database; name another file");
    }
    /* SQLite gives names such as ":memory:" and "file:x" meanings of its own. */
    char plain[PATH_MAX + 2];
    snprintf(plain, sizeof plain, "%s%s", db->path[0] == '/' ? "" : "./", db->path);
    if (sqlite3_open_v2(plain, &db->sqlite, flags, NULL) != SQLITE_OK)
        return db_fail_sqlite(db);
    db->patience_ms = patience_ms;
    sqlite3_busy_timeout(db->sqlite, patience_ms);
    /* The file may come from anywhere, so nothing in its schema gets to run. */
    sqlite3_db_config(db->sqlite, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(db->sqlite, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(db->sqlite, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(db->sqlite, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    return true;
}

static bool fail_as_foreign(db_file *db)
{
    return db_fail(db, "not a pscan database (it is another program's); name another file");
}

/* Through SQLite's descriptor, since closing one of our own would drop the process's locks. */
static bool bears_our_id(db_file *db)
{
    enum { APPLICATION_ID_OFFSET = 68 };
    sqlite3_file *file = NULL;
    uint32_t id = 0;
    sqlite3_file_control(db->sqlite, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    if (file && file->pMethods)
        file->pMethods->xRead(file, &id, sizeof id, APPLICATION_ID_OFFSET);
    return be32toh(id) == APPLICATION_ID;
}

/* Any read does it, on a connection that may write. That one lasts no longer, so that a reader
 * can change nothing else. */
bool db_roll_back_dead_writer(db_file *db)
{
    if (!bears_our_id(db))
        return fail_as_foreign(db);
    int refused = db_write_refusal(db);
    if (refused)
        return db_fail(db,
                       "a writer died in the middle of a commit, which this process cannot roll "
                       "back (%s); run pscan-tune --show on it as a user who may write it and its "
                       "folder, and do not delete its journal",
                       strerror(refused));
    db_file writer;
    bool ok = name_file(&writer, db->path) &&
              connect_to(&writer, SQLITE_OPEN_READWRITE, db->patience_ms) &&
              sql_script(&writer, "PRAGMA schema_version");
    snprintf(db->message, sizeof db->message, "%s", writer.message);
    db_close(&writer);
    return ok;
}

typedef struct {
    int application, format, objects;
} header;

static bool read_header(void *data, sqlite3_stmt *row)
{
    *(header *)data = (header){sqlite3_column_int(row, 0), sqlite3_column_int(row, 1),
                               sqlite3_column_int(row, 2)};
    return true;
}

/* Format 0 is a file with nothing in it. */
static bool read_format(db_file *db, int *format)
{
    header h = {0};
    if (!sql_run(db, read_header, &h,
                 "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
                 "FROM pragma_application_id, pragma_user_version",
                 NULL))
        return false;
    *format = h.format;
    if (!h.application && !h.format && !h.objects)
        return true;
    if (h.application != APPLICATION_ID || h.format < 1)
        return fail_as_foreign(db);
    if (h.format > FORMAT)
        return db_fail(db,
                       "written by a newer pscan (format %d, and this one reads up to %d); "
                       "upgrade pscan or name another file",
                       h.format, FORMAT);
    return true;
}

bool db_open_to_read(db_file *db, const char *path, int patience_ms)
{
    int format;
    return name_file(db, path) && check_sqlite(db) &&
           connect_to(db, SQLITE_OPEN_READONLY, patience_ms) && read_format(db, &format) &&
           (format > 0 || db_fail(db, "nothing is tuned in it yet"));
}

static bool make_folders(db_file *db)
{
    char folder[PATH_MAX];
    memcpy(folder, db->path, sizeof folder);
    for (char *slash = folder; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(folder, 0777) != 0 && errno != EEXIST)
            return db_fail(db, "cannot create its folder: %s", strerror(errno));
    }
    return true;
}

static bool note_damage(void *data, sqlite3_stmt *row)
{
    const char *finding = sql_text(row, 0), *last_newline = strrchr(finding, '\n');
    if (strcmp(finding, "ok") != 0)
        db_fail_damaged(data, last_newline ? last_newline + 1 : finding);
    return false;
}

bool db_check_whole(db_file *db)
{
    db->message[0] = '\0';
    return sql_run(db, note_damage, db, "PRAGMA quick_check(1)", NULL) && !db->message[0];
}

static bool migrate(db_file *db)
{
    int format;
    if (!read_format(db, &format))
        return false;
    for (; format < FORMAT; format++) {
        char stamp[80];
        snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                 APPLICATION_ID, format + 1);
        if (!sql_script(db, migrations[format]) || !sql_script(db, stamp))
            return false;
    }
    return true;
}

/* The rollback journal stays, since WAL fails on network file systems. */
bool db_open_to_write(db_file *db, const char *path)
{
    int format;
    return name_file(db, path) && check_sqlite(db) && make_folders(db) &&
           connect_to(db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, WRITER_PATIENCE_MS) &&
           read_format(db, &format) && db_check_whole(db) && sql_script(db, "BEGIN IMMEDIATE") &&
           sql_end(db, migrate(db));
}

void db_close(db_file *db)
{
    sqlite3_close(db->sqlite);
    db->sqlite = NULL;
}
