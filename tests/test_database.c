/* What the runtime makes of a database, good or bad, and what writers do to each other. */
#include "tests/support/support.h"

#include "db/sql.h"
#include "db/store.h"

#include <glob.h>
#include <linux/capability.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define WINNER                                                                                     \
    "algorithm=reduce_then_scan,block_size=1,items_per_thread=2,skeleton=walk,vector_width=2"

static char folder[PATH_MAX - 32], path[PATH_MAX - 16], journal[PATH_MAX], explanation[2048];

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
static const char *pretended_version;
const char *__real_sqlite3_libversion(void);
const char *__wrap_sqlite3_libversion(void);

const char *__wrap_sqlite3_libversion(void)
{
    return pretended_version ? pretended_version : __real_sqlite3_libversion();
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* Root may write anything, so this thread gives that right up. */
static void obey_permissions(bool obey)
{
    const unsigned overrides = 1U << CAP_DAC_OVERRIDE | 1U << CAP_DAC_READ_SEARCH;
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct rights[_LINUX_CAPABILITY_U32S_3] = {{0}};
    assert_int_equal(syscall(SYS_capget, &header, rights), 0);
    rights[0].effective = rights[0].permitted & (obey ? ~overrides : ~0U);
    assert_int_equal(syscall(SYS_capset, &header, rights), 0);
}

static void store_winner(db_file *db, const char *name, unsigned size_class)
{
    pscan_problem problem;
    char variant[VARIANT_BYTES];
    recipe r;
    assert_ok(problem_parse(name, NULL, NULL, &problem));
    gen_request request = {&problem, SHAPE_FLAT, size_class, &ps->info.limits, NULL};
    assert_ok(generator_complete(ps->generator, &request, WINNER, variant));
    assert_ok(generator_emit(ps->generator, &request, variant, &r));
    db_winner w = {{name, "flat", size_class_elements(&problem, size_class)},
                   variant,
                   r.source_hash,
                   .time = 1};
    assert_true(db_put_winner(db, &ps->info.identity, &w, r.source));
    recipe_free(&r);
}

static int make_database(void **state)
{
    db_file db;
    snprintf(folder, sizeof folder, "%.4000s", scratch_path("folder"));
    snprintf(path, sizeof path, "%s/tuning.db", folder);
    snprintf(journal, sizeof journal, "%s-journal", path);
    remove(path);
    remove(journal);
    assert_true(db_open_to_write(&db, path) && db_put_device(&db, &ps->info.identity, 1));
    store_winner(&db, "inclusive:sum:i32", 0);
    store_winner(&db, "inclusive:sum:i32", FIRST_LARGE_CLASS);
    db_close(&db);
    return 0;
}

static int stop_pretending(void **state)
{
    pretended_version = NULL;
    sqlite3_reset_auto_extension();
    obey_permissions(false);
    return chmod(folder, 0700);
}

static void edit(const char *sql)
{
    sqlite3 *db;
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

/* Whatever the database holds, a scan must work and be right. */
static const char *explain_with(const char *database, const char *name, size_t count)
{
    pscan_context *own = NULL;
    pscan_plan *plan = NULL;
    pscan_problem problem;
    assert_ok(problem_parse_words(name, &problem));
    assert_ok(pscan_open(ps->context, ps->device, database, &own));
    assert_ok(pscan_plan_create(own, &problem, &plan));
    assert_true(
        pscan_explain(plan, &(pscan_args){.count = count}, explanation, sizeof explanation) > 0);
    if (count < 10000)
        check_call(plan, NULL, (workload_options){.size = {1, count, 1, 0}});
    pscan_plan_destroy(plan);
    pscan_close(own);
    return explanation;
}

static void expect(const char *origin, const char *name, size_t count, const char *reason)
{
    explain_with(path, name, count);
    if (strncmp(explanation, origin, strlen(origin)) != 0)
        fail_msg("not %s: %s", origin, explanation);
    assert_contains(explanation, reason);
    /* These send a user to delete a file or to change its mode. */
    static const char *const blames[] = {"damaged", "permissions"};
    for (size_t i = 0; i < COUNT_OF(blames); i++)
        if (strstr(explanation, blames[i]) && !strstr(reason, blames[i]))
            fail_msg("not '%s': %s", reason, explanation);
}

static void expect_default_because(const char *reason)
{
    expect("default", "inclusive:sum:i32", 3000, reason);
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

static size_t read_file(const char *name, char *bytes, size_t capacity)
{
    FILE *file = fopen(name, "rb");
    assert_non_null(file);
    size_t length = fread(bytes, 1, capacity, file);
    fclose(file);
    return length;
}

static void expect_refused(const char *reason)
{
    static char before[1 << 18], after[sizeof before];
    db_file db;
    size_t length = read_file(path, before, sizeof before);
    expect_default_because(reason);
    assert_false(db_open_to_write(&db, path));
    assert_contains(db.message, path);
    assert_contains(db.message, reason);
    db_close(&db);
    assert_int_equal(read_file(path, after, sizeof after), length);
    assert_memory_equal(before, after, length);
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
                     const char *database, const char *view)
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

static bool copy_text(void *text, sqlite3_stmt *row)
{
    snprintf(text, VARIANT_BYTES, "%s", sql_text(row, 0));
    return false;
}

static void expect_answer(db_file *db, const char *query, const char *expected)
{
    char text[VARIANT_BYTES] = "";
    assert_true(sql_run(db, copy_text, text, query, NULL));
    assert_string_equal(text, expected);
}

static bool copy_variant(void *text, const db_trial *trial)
{
    snprintf(text, VARIANT_BYTES, "%s", trial->variant);
    return false;
}

static void variants_come_back_as_they_were_stored(void **state)
{
    static const char *const cases[][2] = {
        {"algorithm=a,size=32,tile=32x4,word=lanes",
         "{\"size\":32,\"tile\":\"32x4\",\"word\":\"lanes\"}"},
        {"algorithm=2pass,code=007,ratio=1:2", "{\"code\":\"007\",\"ratio\":\"1:2\"}"},
        {"algorithm=bare", "{}"}};
    const db_device *device = &ps->info.identity;
    const db_case key = {"inclusive:sum:i32", "flat", 1};
    db_file db;
    assert_true(db_open_to_write(&db, path));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char variant[VARIANT_BYTES] = "";
        db_trial trial = {cases[i][0], .status = "ok"};
        assert_true(db_forget_trials(&db, device, &key) &&
                    db_put_trials(&db, device, &key, &trial, 1));
        expect_answer(&db, "SELECT params FROM trial", cases[i][1]);
        assert_true(db_each_trial(&db, device, &key, copy_variant, variant));
        assert_string_equal(variant, cases[i][0]);
    }
    db_close(&db);
}

/* As between a later format and this one, each file has a column that the other lacks. */
static void columns_go_by_name(void **state)
{
    const db_case key = {"inclusive:sum:i32", "flat", 1};
    db_file db, other;
    unsigned winners = 0;
    assert_true(db_open_to_write(&other, path));
    assert_true(
        db_put_trials(&other, &ps->info.identity, &key, &(db_trial){WINNER, .status = "ok"}, 1));
    assert_true(sql_script(&other, "ALTER TABLE winner ADD theirs; DROP VIEW best; "
                                   "ALTER TABLE winner RENAME host_microseconds TO gone; "
                                   "UPDATE winner SET gone = 5, transfer_microseconds = 7"));
    assert_true(db_open_to_write(&db, scratch_path("wider.db")));
    assert_true(sql_script(&db, "ALTER TABLE device ADD ours; ALTER TABLE source ADD ours; "
                                "ALTER TABLE trial ADD ours; ALTER TABLE winner ADD ours"));
    assert_true(db_merge(&db, &other, &winners));
    assert_int_equal(winners, 2);
    store_winner(&db, "inclusive:sum:u32", 0);
    expect_answer(&db, "SELECT count(*) FROM trial", "1");
    expect_answer(&db,
                  "SELECT count(*) || ' ' || count(host_microseconds) || ' ' || "
                  "sum(transfer_microseconds) FROM winner",
                  "3 0 14.0");
    db_close(&db);
    db_close(&other);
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

static bool count_winner(void *data, const db_winner *row)
{
    ++*(unsigned *)data;
    return true;
}

static unsigned count_winners(void)
{
    db_file db;
    unsigned count = 0;
    if (!db_open_to_read(&db, path, 60000) || !db_check_whole(&db) ||
        !db_each_winner(&db, &ps->info.identity, count_winner, &count))
        fail_msg("%s", db.message);
    db_close(&db);
    return count;
}

/* In a child, which writes until it has done `count` or fails, and exits with how many it did. */
static pid_t start_writer(unsigned id, unsigned count, rlim_t file_limit)
{
    static char source[20000];
    pid_t child = fork();
    if (child)
        return child;
    db_file db;
    unsigned done = 0;
    memset(source, 'x', sizeof source - 1);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){file_limit, file_limit});
    bool ok = db_open_to_write(&db, path) && db_put_device(&db, &ps->info.identity, 1);
    while (ok && done < count) {
        db_winner w = {
            {"it's <a> \"name\"; --", "flat", id * 100 + done}, WINNER, id * 100 + done, .time = 1};
        ok = db_put_winner(&db, &ps->info.identity, &w, source);
        done += ok;
    }
    _exit(ok || strstr(db.message, "earlier results are kept") ? (int)done : 255);
}

static unsigned written_by(pid_t child)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return (unsigned)WEXITSTATUS(status);
}

static void sixteen_writers_lose_nothing(void **state)
{
    pid_t writers[16];
    remove(path);
    for (unsigned id = 0; id < COUNT_OF(writers); id++)
        writers[id] = start_writer(id, 10, RLIM_INFINITY);
    for (unsigned id = 0; id < COUNT_OF(writers); id++) {
        assert_int_equal(written_by(writers[id]), 10);
        assert_in_range(count_winners(), 10 * (id + 1), 160);
    }
}

static void a_full_disk_keeps_what_was_written(void **state)
{
    unsigned written = written_by(start_writer(1, 99, 400000));
    assert_in_range(written, 1, 98);
    assert_int_equal(count_winners(), 2 + written);
    assert_int_equal(written_by(start_writer(2, 3, RLIM_INFINITY)), 3);
}

/* Leaves the file without its winners, and the journal that restores them. */
static void die_in_a_commit(void)
{
    pid_t child = fork();
    if (!child) {
        sqlite3 *db;
        _exit(sqlite3_open(path, &db) ||
              sqlite3_exec(db, "BEGIN; DELETE FROM winner", NULL, NULL, NULL) ||
              sqlite3_db_cacheflush(db));
    }
    assert_int_equal(written_by(child), 0);
    assert_int_equal(access(journal, F_OK), 0);
}

static void readers_roll_back_a_dead_writers_commit(void **state)
{
    static char before[1 << 18], after[sizeof before];
    size_t length = read_file(path, before, sizeof before);
    die_in_a_commit();
    expect("tuned", "inclusive:sum:i32", 3000, path);
    assert_int_equal(access(journal, F_OK), -1);

    db_file open_before;
    unsigned count = 0;
    assert_true(db_open_to_read(&open_before, path, 0));
    die_in_a_commit();
    assert_true(db_each_winner(&open_before, &ps->info.identity, count_winner, &count));
    assert_int_equal(count, 2);
    assert_false(sql_script(&open_before, "DELETE FROM winner"));
    db_close(&open_before);
    assert_int_equal(read_file(path, after, sizeof after), length);
    assert_memory_equal(before, after, length);
}

static void readers_that_cannot_roll_back_say_so(void **state)
{
    const char *const needed[] = {path, journal, folder};
    die_in_a_commit();
    obey_permissions(true);
    for (size_t i = 0; i < COUNT_OF(needed); i++) {
        chmod(needed[i], 0500);
        expect_default_because("a writer died in the middle of a commit");
        if (needed[i] == path)
            expect_refused("a writer died in the middle of a commit");
        chmod(needed[i], 0700);
    }
    assert_int_equal(count_winners(), 2);
}

static void another_programs_journal_is_left_alone(void **state)
{
    edit("PRAGMA application_id = 0");
    die_in_a_commit();
    expect_default_because("another program's");
    assert_int_equal(access(journal, F_OK), 0);
}

/* Makes the database from a dump, as if it had been tuned on this device. */
static void restore(const char *dump)
{
    static char sql[1 << 18];
    const db_device *own = &ps->info.identity;
    sql[read_file(dump, sql, sizeof sql - 1)] = '\0';
    remove(path);
    edit(sql);
    sqlite3_snprintf(sizeof sql, sql,
                     "UPDATE device SET name = %Q, platform = %Q, driver = %Q, compute_units = %u",
                     own->name, own->platform, own->driver, own->compute_units);
    edit(sql);
}

static bool expect_loaded(void *data, sqlite3_stmt *row)
{
    const winner_table *table = data;
    unsigned found = 0;
    assert_int_equal(table->count, sqlite3_column_int(row, 0));
    for (const winner *w = table->items; w < table->items + table->count; w++)
        found += strcmp(w->problem, sql_text(row, 1)) == 0 &&
                 w->shape == shape_named(sql_text(row, 2)) &&
                 w->count == (uint64_t)sqlite3_column_int64(row, 3) &&
                 strstr(w->variant, sql_text(row, 4)) && strstr(w->variant, sql_text(row, 5));
    assert_int_equal(found, 1);
    return true;
}

static void the_library_reads_each_released_format_whole(void **state)
{
    glob_t dumps;
    assert_int_equal(glob("tests/format_*.sql", 0, NULL, &dumps), 0);
    for (size_t i = 0; i < dumps.gl_pathc; i++) {
        pscan_context *own = NULL;
        db_file db = {0};
        restore(dumps.gl_pathv[i]);
        assert_ok(pscan_open(ps->context, ps->device, path, &own));
        assert_string_equal(own->winners.remarks, "");
        assert_int_not_equal(own->winners.count, 0);
        assert_int_equal(sqlite3_open(path, &db.sqlite), SQLITE_OK);
        assert_true(sql_run(&db, expect_loaded, &own->winners,
                            "SELECT (SELECT count(*) FROM best), problem, shape, count, algorithm, "
                            "key || '=' || value FROM best, json_each(params)",
                            NULL));
        db_close(&db);
        pscan_close(own);
        /* The winner is found, though a GPU or later templates may have to pass it over. */
        explain_with(path, "inclusive:sum:i32", 4096);
        assert_contains(explanation, "the winner");
        assert_contains(explanation, path);
    }
    globfree(&dumps);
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
        WITH_DATABASE(variants_come_back_as_they_were_stored),
        WITH_DATABASE(columns_go_by_name),
        WITH_DATABASE(the_standard_places_are_searched),
        WITH_DATABASE(sixteen_writers_lose_nothing),
        WITH_DATABASE(a_full_disk_keeps_what_was_written),
        WITH_DATABASE(readers_roll_back_a_dead_writers_commit),
        WITH_DATABASE(readers_that_cannot_roll_back_say_so),
        WITH_DATABASE(another_programs_journal_is_left_alone),
        WITH_DATABASE(the_library_reads_each_released_format_whole),
    };
    return RUN_ON_DEVICE(tests);
}
