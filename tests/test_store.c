/* What a database keeps: through merges, rival writers, dead writers and released formats. */
#include "tests/support/database.h"

#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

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

#define WITH_DATABASE(test)                                                                        \
    cmocka_unit_test_setup_teardown(test, make_database, restore_permissions)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_DATABASE(variants_come_back_as_they_were_stored),
        WITH_DATABASE(columns_go_by_name),
        WITH_DATABASE(sixteen_writers_lose_nothing),
        WITH_DATABASE(a_full_disk_keeps_what_was_written),
        WITH_DATABASE(readers_roll_back_a_dead_writers_commit),
        WITH_DATABASE(readers_that_cannot_roll_back_say_so),
        WITH_DATABASE(another_programs_journal_is_left_alone),
        WITH_DATABASE(the_library_reads_each_released_format_whole),
    };
    return RUN_ON_DEVICE(tests);
}
