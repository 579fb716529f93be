#include "tuner/report/report.h"

#include "gen/error.h"
#include "gen/shape.h"
#include "runtime/takeover.h"
#include "tuner/measure/clock.h"
#include "tuner/report/chart.h"
#include "tuner/report/html.h"
#include "tuner/stored/db_status.h"
#include "tuner/stored/winner_list.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char style[] = {
#include "tuner/report/report.css.inc"
};

static void write_head(FILE *page)
{
    fprintf(page,
            "<!doctype html>\n<html lang='en'><meta charset='utf-8'>"
            "<meta name='viewport' content='width=device-width'>"
            "<title>pscan tuning report</title>\n<style>\n%s</style><h1>pscan tuning report</h1>\n"
            "<p>GB/s counts each byte read or written once. <em>Copy</em> is the device's fastest "
            "plain copy of as many bytes, or a read-only pass for reductions, timed in the same "
            "race.</p>\n",
            style);
}

typedef struct {
    db_file *db;
    FILE *page;
    pscan_status status;
    unsigned devices;
    const char *heading; /* of the scores, until their first row is written */
    char last_name[64];
} reporter;

static void write_title(FILE *page, const db_case *key)
{
    write_text(page, key->problem);
    if (shape_named(key->shape) == SHAPE_FLAT)
        return;
    fputs(", ", page);
    write_text(page, key->shape);
}

static bool write_score(void *data, const db_score *score)
{
    reporter *r = data;
    if (r->heading) {
        fprintf(r->page, "<h4>%s, at ", r->heading);
        write_count(r->page, score->count);
        fputs(" elements</h4><table>", r->page);
        r->heading = NULL;
    }
    fputs("<tr><td>", r->page);
    if (strcmp(r->last_name, score->name) != 0)
        write_text(r->page, score->name);
    snprintf(r->last_name, sizeof r->last_name, "%s", score->name);
    fputs("<td>", r->page);
    write_text(r->page, score->value);
    fprintf(r->page, "<td class='bar'><i style='width:%.0f%%'></i><td class='number'>%.0f%%\n",
            100 * score->share_of_best, 100 * score->share_of_best);
    return true;
}

static pscan_status write_scores(reporter *r, const db_device *device, const db_case *key)
{
    static const char *const headings[] = {"The algorithms' best speeds",
                                           "The best speed with each setting"};
    for (int i = 0; i < 2; i++) {
        r->heading = headings[i];
        r->last_name[0] = '\0';
        TRY(db_status(r->db, (i ? db_parameter_scores : db_algorithm_scores)(r->db, device, key,
                                                                             write_score, r)));
        if (!r->heading)
            fputs("</table>\n", r->page);
    }
    return PSCAN_OK;
}

static void write_takeover(FILE *page, const db_winner *winners, size_t count)
{
    timing timings[SIZE_CLASS_COUNT];
    size_t measured = 0;
    for (const db_winner *w = winners; w < winners + count && measured < SIZE_CLASS_COUNT; w++)
        if (w->host_time > 0)
            timings[measured++] = (timing){w->key.count, w->host_time, w->time + w->transfer_time};
    if (!measured)
        return;
    const uint64_t from = takeover_between(timings, measured);
    fputs("<p>On host arrays, the device beats the host <b>", page);
    fputs(from == NO_TAKEOVER ? "at no size measured" : "from ", page);
    if (from != NO_TAKEOVER) {
        write_count(page, from);
        fputs(" elements", page);
    }
    fputs("</b>.</p>\n", page);
}

static void write_winners(FILE *page, const db_winner *winners, size_t count)
{
    fputs("<details><summary>Winners</summary><table><tr><th class='number'>elements"
          "<th class='number'>GB/s<th class='number'>of copy<th class='number'>gain<th>variant\n",
          page);
    for (const db_winner *w = winners; w < winners + count; w++) {
        fputs("<tr><td class='number'>", page);
        write_count(page, w->key.count);
        fprintf(
            page,
            "<td class='number'>%.1f<td class='number'>%.0f%%<td class='number'>%.2f&times;<td>",
            gbps(w->bytes, w->time), 100 * w->copy_time / w->time, w->default_time / w->time);
        write_text(page, w->variant);
    }
    fputs("</table></details>\n", page);
}

static pscan_status write_problem(reporter *r, const db_device *device, const db_winner *winners,
                                  size_t count, size_t number)
{
    FILE *page = r->page;
    fprintf(page, "<section id='p%u-%zu'><h3>", r->devices, number);
    write_title(page, &winners->key);
    fputs("</h3><div class='columns'><div>\n", page);
    chart_write(page, winners, count);
    write_takeover(page, winners, count);
    fputs("</div><div>", page);
    TRY(write_scores(r, device, &winners[count - 1].key));
    fputs("</div></div>", page);
    write_winners(page, winners, count);
    fputs("</section>\n", page);
    return PSCAN_OK;
}

static bool write_device(void *data, const db_device *device, double copy_gbps)
{
    reporter *r = data;
    winner_list list = {0};
    r->devices++;
    fputs("<h2>", r->page);
    write_text(r->page, device->name);
    fputs("</h2><p>", r->page);
    write_text(r->page, device->platform);
    fputs(", driver ", r->page);
    write_text(r->page, device->driver);
    fprintf(r->page, ", %u compute units. Past the caches it copies %.1f GB/s.</p><nav>\n",
            device->compute_units, copy_gbps);
    r->status = winner_list_read(&list, r->db, device);
    for (size_t i = 0; !r->status && i < list.count; i += winner_list_run(&list, i)) {
        fprintf(r->page, "<a href='#p%u-%zu'>", r->devices, i);
        write_title(r->page, &list.items[i].key);
        fputs("</a>\n", r->page);
    }
    fputs("</nav>\n", r->page);
    for (size_t i = 0; !r->status && i < list.count; i += winner_list_run(&list, i))
        r->status = write_problem(r, device, &list.items[i], winner_list_run(&list, i), i);
    winner_list_free(&list);
    return !r->status;
}

static pscan_status save(const char *path, const char *text, size_t length)
{
    FILE *file = fopen(path, "w");
    bool written = file && fwrite(text, 1, length, file) == length;
    if (!file || fclose(file) != 0 || !written)
        return fail(PSCAN_ERROR_ARGUMENT, "%s: %s", path, strerror(errno));
    return PSCAN_OK;
}

static bool is_database(const char *path)
{
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic] = "";
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    bool matches =
        file && fread(start, sizeof start, 1, file) == 1 && !memcmp(start, magic, sizeof magic);
    if (file)
        fclose(file);
    return matches;
}

pscan_status report_write(db_file *db, const char *path)
{
    char *text = NULL;
    size_t length;
    if (is_database(path))
        return fail(PSCAN_ERROR_ARGUMENT, "%s: is a database, which the report would overwrite",
                    path);
    reporter r = {.db = db, .page = open_memstream(&text, &length)};
    if (!r.page)
        return fail_no_memory();
    write_head(r.page);
    pscan_status status = db_status(db, db_each_device(db, write_device, &r));
    fputs("</html>\n", r.page);
    if (fclose(r.page) != 0)
        status = fail_no_memory();
    if (!status)
        status = r.status ? r.status : save(path, text, length);
    free(text);
    return status;
}
