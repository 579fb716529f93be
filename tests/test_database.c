/* What the runtime makes of a database, good or bad. */
#include "tests/support/database.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
static const char *pretended_version;
const char *__real_sqlite3_libversion(void);
const char *__wrap_sqlite3_libversion(void);

const char *__wrap_sqlite3_libversion(void)
{
    return pretended_version ? pretended_version : __real_sqlite3_libversion();
}
/* NOLINTEND(bugprone-reserved-identifier) */

static int stop_pretending(void **state)
{
    pretended_version = NULL;
    sqlite3_reset_auto_extension();
    return restore_permissions(state);
}

static void winners_serve_their_class_and_their_kin(void **state)
{
    expect("tuned", "inclusive:sum:i32", 3000, "vector_width=2");
    expect("tuned", "inclusive:sum:u32", 3000, "the winner of inclusive:sum:i32");
    expect("tuned", "inclusive:sum:i32", (size_t)1 << 32, "vector_width=2");
    expect("borrowed", "exclusive:max:i32", 3000, "vector_width=2");
    expect("default", "inclusive:sum:i32", 100000, "no winner fits");
    expect("default", "inclusive:sum:i16", 3000, "no winner fits");
    edit("UPDATE winner SET restricted = 1");
    expect("tuned", "inclusive:sum:i32", 3000, "vector_width=2");
    expect("default", "exclusive:max:i32", 3000, "no winner fits");
}

static void a_custom_type_borrows_a_winner_of_its_width(void **state)
{
    pscan_context *own = NULL;
    pscan_plan *plan = NULL;
    pscan_problem problem = {.op = PSCAN_CUSTOM_OP,
                             .input = PSCAN_CUSTOM_TYPE,
                             .value_size = 4,
                             .source =
                                 "typedef short2 pscan_value;\n"
                                 "short2 pscan_identity(void) { return 0; }\n"
                                 "short2 pscan_combine(short2 a, short2 b) { return a + b; }"};
    assert_ok(pscan_open(ps->context, ps->device, path, &own));
    assert_ok(pscan_plan_create(own, &problem, &plan));
    pscan_explain(plan, &(pscan_args){.count = 3000}, explanation, sizeof explanation);
    assert_contains(explanation, "borrowed: algorithm=reduce_then_scan");
    pscan_plan_destroy(plan);
    pscan_close(own);
}

static void changes_make_a_winner_borrowed(void **state)
{
    edit("UPDATE source SET text = '#error'; UPDATE winner SET source_hash = '1'");
    expect("borrowed", "inclusive:sum:i32", 3000, "has changed");
    edit("UPDATE device SET driver = 'older'");
    expect("borrowed", "inclusive:sum:i32", 3000, "another driver");
    edit("UPDATE device SET compute_units = 999");
    expect_default_because("no winner fits");
}

static void absurd_rows_are_passed_over(void **state)
{
    static const char *const edits[][2] = {
        {"params = json_set(params, '$.vector_width', 1000000)", "vector_width is one of"},
        {"params = json_set(params, '$.chunk', -1)", "not of the form"},
        {"params = json_set(params, '$.block_size', '1);\n#error')", "not of the form"},
        {"params = hex(zeroblob(100000))", "passed over"},
        {"algorithm = '../element/head'", "passed over"},
        {"count = -5", "no winner fits"},
        {"problem = x'ff00fe', shape = 7", "no winner fits"},
    };
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        char sql[200];
        make_database(NULL);
        snprintf(sql, sizeof sql, "UPDATE OR REPLACE winner SET %s", edits[i][0]);
        edit(sql);
        expect_default_because(edits[i][1]);
    }
}

static void bad_files_are_refused_and_left_alone(void **state)
{
    edit("PRAGMA user_version = 99");
    expect_refused("newer pscan");
    edit("PRAGMA application_id = 0; PRAGMA user_version = 0");
    expect_refused("another program's");
    make_database(NULL);
    assert_int_equal(truncate(path, 9000), 0);
    expect_refused("damaged");
    assert_int_equal(truncate(path, 1), 0);
    expect_refused("not a pscan database");
    FILE *file = fopen(path, "w");
    fputs("a shopping list, long enough to be taken for a database's header if nobody looked",
          file);
    fclose(file);
    expect_refused("not a pscan database");
}

static void odd_places_do_not_stall(void **state)
{
    edit("ALTER TABLE winner RENAME TO old; CREATE VIEW winner AS WITH RECURSIVE forever AS "
         "(SELECT * FROM old UNION ALL SELECT * FROM forever) SELECT * FROM forever");
    expect_default_because("if its tables were altered");
    remove(path);
    expect_default_because("No such file");
    assert_int_equal(access(path, F_OK), -1);
    assert_int_equal(mkfifo(path, 0600), 0);
    expect_default_because("not a regular file");
}

static void locks_and_permissions(void **state)
{
    db_file writer;
    assert_true(db_open_to_write(&writer, path) && sql_script(&writer, "BEGIN EXCLUSIVE"));
    expect_default_because("locked");
    assert_true(sql_script(&writer, "ROLLBACK; BEGIN IMMEDIATE; DELETE FROM winner"));
    expect("tuned", "inclusive:sum:i32", 3000, path);
    db_close(&writer);
    obey_permissions(true);
    chmod(path, 0444);
    expect("tuned", "inclusive:sum:i32", 3000, path);
    assert_false(db_open_to_write(&writer, path) && db_put_device(&writer, &ps->info.identity, 2));
    assert_contains(writer.message, "check the permissions");
    db_close(&writer);
    chmod(path, 0);
    expect_default_because("check the permissions");
}

static void a_lack_of_descriptors_is_named(void **state)
{
    db_file db;
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max});
    bool opened = db_open_to_read(&db, path, 0);
    setrlimit(RLIMIT_NOFILE, &usual);
    db_close(&db);
    assert_false(opened);
    assert_contains(db.message, "Too many open files");
}

static void an_old_sqlite_is_named(void **state)
{
    pretended_version = "3.9.2";
    expect_refused("needs SQLite 3.31.0 or later, and this program has 3.9.2");
    pretended_version = "3.30.1";
    expect_refused("this program has 3.30.1");
    pretended_version = "3.31.0";
    expect("tuned", "inclusive:sum:i32", 3000, path);
    pretended_version = "3.100.0";
    expect("tuned", "inclusive:sum:i32", 3000, path);

    pretended_version = NULL;
    edit("CREATE VIEW mine AS SELECT 1; PRAGMA writable_schema = ON; UPDATE sqlite_master "
         "SET sql = 'CREATE VIEW mine AS SELECT 1 IN A LATER SYNTAX' WHERE name = 'mine'");
    expect_refused("upgrade SQLite");
}

static int deny_json(void *data, int action, const char *table, const char *name,
                     const char *database, const char *within)
{
    return action == SQLITE_FUNCTION && strncmp(name, "json", 4) == 0 ? SQLITE_DENY : SQLITE_OK;
}

static int remove_json(sqlite3 *db, char **message, const void *api)
{
    return sqlite3_set_authorizer(db, deny_json, NULL);
}

static void an_sqlite_without_json_is_named(void **state)
{
    db_file db;
    sqlite3_auto_extension((void (*)(void))remove_json);
    expect_refused("JSON functions");

    remove(path);
    assert_false(db_open_to_write(&db, path));
    assert_contains(db.message, "JSON functions");
    assert_int_equal(access(path, F_OK), -1);
}

static void the_standard_places_are_searched(void **state)
{
    setenv("XDG_DATA_HOME", "/nonexistent", true);
    setenv("PSCAN_SYSTEM_DB", path, true);
    unsetenv("PSCAN_DB");
    assert_memory_equal(explain_with(NULL, "inclusive:sum:i32", 3000), "tuned", 5);
    assert_memory_equal(explain_with("", "inclusive:sum:i32", 3000), "default", 7);
    setenv("PSCAN_DB", "/nonexistent/named.db", true);
    assert_contains(explain_with(NULL, "inclusive:sum:i32", 3000), "named.db: No such file");
    unsetenv("PSCAN_DB");
}

#define WITH_DATABASE(test) cmocka_unit_test_setup_teardown(test, make_database, stop_pretending)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_DATABASE(winners_serve_their_class_and_their_kin),
        WITH_DATABASE(a_custom_type_borrows_a_winner_of_its_width),
        WITH_DATABASE(changes_make_a_winner_borrowed),
        WITH_DATABASE(absurd_rows_are_passed_over),
        WITH_DATABASE(bad_files_are_refused_and_left_alone),
        WITH_DATABASE(odd_places_do_not_stall),
        WITH_DATABASE(locks_and_permissions),
        WITH_DATABASE(a_lack_of_descriptors_is_named),
        WITH_DATABASE(an_old_sqlite_is_named),
        WITH_DATABASE(an_sqlite_without_json_is_named),
        WITH_DATABASE(the_standard_places_are_searched),
    };
    return RUN_ON_DEVICE(tests);
}
