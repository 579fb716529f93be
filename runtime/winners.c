#include "runtime/winners.h"

#include "gen/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Long enough to sit out a tuner's commit, short enough not to stall a program. */
enum { PATIENCE_MS = 250, MAX_WINNERS = 200000 };

static bool add_winner(void *data, const db_winner *row)
{
    winner_table *table = data;
    if (table->count == table->capacity) {
        size_t capacity = table->capacity * 2 + 64;
        winner *items = realloc(table->items, capacity * sizeof *items);
        table->out_of_memory = !items;
        if (!items)
            return false;
        table->items = items;
        table->capacity = capacity;
    }
    winner *w = &table->items[table->count++];
    *w = (winner){
        .problem = strndup(row->key.problem, PROBLEM_NAME_BYTES),
        .variant = strndup(row->variant, VARIANT_BYTES),
        .shape = shape_named(row->key.shape),
        .count = row->key.count,
        .source_hash = row->source_hash,
        .host_time = row->host_time,
        .device_time = row->time + row->transfer_time,
        .same_driver = row->same_driver,
        .restricted = row->restricted,
        .file = table->file_count,
    };
    table->out_of_memory = !w->problem || !w->variant;
    return !table->out_of_memory && table->count < MAX_WINNERS;
}

static void truncate_to(winner_table *table, size_t count)
{
    for (; table->count > count; table->count--) {
        free(table->items[table->count - 1].problem);
        free(table->items[table->count - 1].variant);
    }
}

static void remark(winner_table *table, const char *text)
{
    size_t used = strlen(table->remarks);
    snprintf(table->remarks + used, sizeof table->remarks - used, "%s%.480s", used ? "; " : "",
             text);
}

static void load_file(winner_table *table, const db_device *device, const char *path)
{
    db_file db;
    size_t before = table->count;
    if (table->out_of_memory)
        return;
    if (!db_open_to_read(&db, path, PATIENCE_MS) ||
        !db_each_winner(&db, device, add_winner, table)) {
        truncate_to(table, before);
        remark(table, db.message);
    }
    memcpy(table->paths[table->file_count++], db.path, sizeof db.path);
    db_close(&db);
}

pscan_status winners_load(winner_table *table, const db_device *device, const char *database)
{
    const char *named = database ? database : db_named_path();
    char user_path[PATH_MAX];
    *table = (winner_table){.named = named && *named};
    if (named && !*named) {
        remark(table, "no database was asked for");
    } else if (named) {
        load_file(table, device, named);
    } else {
        if (db_user_path(user_path))
            load_file(table, device, user_path);
        load_file(table, device, db_system_path());
    }
    return table->out_of_memory ? fail_no_memory() : PSCAN_OK;
}

void winners_free(winner_table *table)
{
    truncate_to(table, 0);
    free(table->items);
}

static bool same_widths(const pscan_problem *a, const pscan_problem *b)
{
    return type_bytes(a, a->input) == type_bytes(b, b->input) &&
           type_bytes(a, a->accumulator) == type_bytes(b, b->accumulator) &&
           type_bytes(a, a->output) == type_bytes(b, b->output);
}

static unsigned distance_between(const pscan_problem *ours, const pscan_problem *theirs)
{
    bool both_scan = problem_scans(ours) && problem_scans(theirs);
    bool other_order = problem_keeps_order(ours) != problem_keeps_order(theirs);
    if (!same_widths(ours, theirs) || ours->layout != theirs->layout ||
        (ours->kind != theirs->kind && !both_scan) ||
        op_table[ours->op].reads_gates != op_table[theirs->op].reads_gates ||
        (other_order && !op_table[ours->op].is_custom))
        return TOO_FAR;
    return 1 + (ours->input != theirs->input) + 2 * (ours->kind != theirs->kind) +
           2 * (ours->reverse != theirs->reverse) + 4 * (ours->hooks != theirs->hooks) +
           4 * (ours->op != theirs->op) + 8 * other_order +
           8 * (type_is_float(ours->input) != type_is_float(theirs->input));
}

unsigned problem_distance(const pscan_problem *ours, const char *name)
{
    pscan_problem theirs;
    if (problem_parse_words(name, &theirs) != PSCAN_OK)
        return TOO_FAR;
    problem_fill_defaults(&theirs);
    return distance_between(ours, &theirs);
}

static unsigned distance(const winner *w, const gen_request *request, const char *name)
{
    if (w->shape != request->shape)
        return TOO_FAR;
    unsigned tuned_class = size_class_of(request->problem, w->count);
    if (tuned_class > request->size_class ||
        (tuned_class < request->size_class && tuned_class < FIRST_LARGE_CLASS))
        return TOO_FAR;
    unsigned total = request->size_class - tuned_class + (w->same_driver ? 0 : 6);
    if (strcmp(w->problem, name) == 0)
        return total;
    return w->restricted ? TOO_FAR : total + 3 * problem_distance(request->problem, w->problem);
}

const winner *winners_own(const winner_table *table, const char *problem, shape which,
                          uint64_t count)
{
    for (const winner *w = table->items; w && w < table->items + table->count; w++)
        if (w->same_driver && w->shape == which && w->count == count &&
            strcmp(w->problem, problem) == 0)
            return w;
    return NULL;
}

const winner *winners_find(const winner_table *table, const gen_request *request)
{
    char name[PROBLEM_NAME_BYTES];
    problem_name(request->problem, name);
    const winner *best = NULL;
    unsigned best_distance = TOO_FAR;
    for (size_t i = 0; i < table->count && best_distance; i++) {
        unsigned d = distance(&table->items[i], request, name);
        if (d < best_distance) {
            best = &table->items[i];
            best_distance = d;
        }
    }
    return best;
}
