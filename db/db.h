/* The tuning database. Devices, problems and variants are strings here. Functions return false
 * on failure and leave the reason, which names the file, in db_file.message. */
#ifndef DB_DB_H
#define DB_DB_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    struct sqlite3 *sqlite;
    int patience_ms;
    char path[PATH_MAX];
    char message[PATH_MAX + 400];
} db_file;

typedef struct {
    char name[256], platform[256], driver[128];
    unsigned compute_units;
} db_device;

typedef struct {
    const char *problem, *shape;
    uint64_t count;
} db_case;

typedef struct {
    db_case key;
    const char *variant;
    uint64_t source_hash, default_hash;
    bool restricted;
    bool same_driver; /* when read: false if it is from this device under another driver */
    uint64_t bytes;
    /* Microseconds; 0 where not measured. */
    double time, default_time, copy_time, host_time, transfer_time;
} db_winner;

/* $PSCAN_DB; NULL if it is unset or empty. */
const char *db_named_path(void);

/* $XDG_DATA_HOME/pscan/tuning.db; false if there is no home. */
bool db_user_path(char path[PATH_MAX]);
const char *db_system_path(void);

/* Waits at most `patience_ms` for a writer. Changes the file only to roll back the commit of a
 * writer that died. Call db_close whatever the outcome. */
bool db_open_to_read(db_file *db, const char *path, int patience_ms);

/* Creates the file and its folders, or migrates it. */
bool db_open_to_write(db_file *db, const char *path);
void db_close(db_file *db);

/* Reads the whole file in search of damage. */
bool db_check_whole(db_file *db);

/* Visits the device's winners under every driver, the newest first. The strings last only for
 * the visit, which returns false to stop. */
bool db_each_winner(db_file *db, const db_device *device,
                    bool (*visit)(void *data, const db_winner *winner), void *data);

#endif
