#include "tests/support/database.h"

#include <linux/capability.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

char folder[PATH_MAX - 32], path[PATH_MAX - 16], journal[PATH_MAX], explanation[2048];

void obey_permissions(bool obey)
{
    const unsigned overrides = 1U << CAP_DAC_OVERRIDE | 1U << CAP_DAC_READ_SEARCH;
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct rights[_LINUX_CAPABILITY_U32S_3] = {{0}};
    assert_int_equal(syscall(SYS_capget, &header, rights), 0);
    rights[0].effective = rights[0].permitted & (obey ? ~overrides : ~0U);
    assert_int_equal(syscall(SYS_capset, &header, rights), 0);
}

void store_winner(db_file *db, const char *name, unsigned size_class)
{
    pscan_problem problem;
    char variant[VARIANT_BYTES];
    recipe r;
    assert_ok(problem_parse(name, NULL, NULL, &problem));
    gen_request request = {&problem, SHAPE_FLAT, size_class, &ps->info.limits, .only = NULL};
    assert_ok(generator_complete(ps->generator, &request, WINNER, variant));
    assert_ok(generator_emit(ps->generator, &request, variant, &r));
    db_winner w = {{name, "flat", size_class_elements(&problem, size_class)},
                   variant,
                   r.source_hash,
                   .time = 1};
    assert_true(db_put_winner(db, &ps->info.identity, &w, r.source));
    recipe_free(&r);
}

int make_database(void **state)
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

int restore_permissions(void **state)
{
    obey_permissions(false);
    return chmod(folder, 0700);
}

void edit(const char *sql)
{
    sqlite3 *db;
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

const char *explain_with(const char *database, const char *name, size_t count)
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

void expect(const char *origin, const char *name, size_t count, const char *reason)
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

void expect_default_because(const char *reason)
{
    expect("default", "inclusive:sum:i32", 3000, reason);
}

size_t read_file(const char *name, char *bytes, size_t capacity)
{
    FILE *file = fopen(name, "rb");
    assert_non_null(file);
    size_t length = fread(bytes, 1, capacity, file);
    fclose(file);
    return length;
}

void expect_refused(const char *reason)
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
