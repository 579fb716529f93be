/* A database for each test, and checks of what the runtime makes of it. */
#ifndef TESTS_DATABASE_H
#define TESTS_DATABASE_H

#include "tests/support/support.h"

#include "db/sql.h"
#include "db/store.h"

#define WINNER                                                                                     \
    "algorithm=reduce_then_scan,block_size=1,items_per_thread=2,skeleton=walk,vector_width=2"

extern char folder[PATH_MAX - 32], path[PATH_MAX - 16], journal[PATH_MAX], explanation[2048];

/* A test's setup and teardown. The database has a small and a large winner of inclusive:sum:i32. */
int make_database(void **state);
int restore_permissions(void **state);

/* Root may write anything, so this thread gives that right up. */
void obey_permissions(bool obey);

void store_winner(db_file *db, const char *name, unsigned size_class);
void edit(const char *sql);
size_t read_file(const char *name, char *bytes, size_t capacity);

/* Sets `explanation`. Whatever the database holds, a scan must work and be right. */
const char *explain_with(const char *database, const char *name, size_t count);

/* The explanation must start with `origin`, and contain `reason`. */
void expect(const char *origin, const char *name, size_t count, const char *reason);
void expect_default_because(const char *reason);

/* A writer must give the same reason, and leave the file alone. */
void expect_refused(const char *reason);

#endif
