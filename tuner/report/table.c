#include "tuner/report/table.h"

#include "gen/error.h"
#include "tuner/measure/clock.h"
#include "tuner/stored/db_status.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void print_variant(const char *variant)
{
    const char *first = strchr(variant, '=');
    for (const char *c = first ? first + 1 : variant; *c; c++)
        putchar(*c == ',' ? ' ' : *c);
    putchar('\n');
}

void table_print(const db_winner *winners, size_t count)
{
    printf("\n%s (%s)\n%11s %9s %8s %7s  %s\n", winners->key.problem, winners->key.shape,
           "elements", "GB/s", "of copy", "gain", "winner");
    for (const db_winner *w = winners; w < winners + count; w++) {
        printf("%11" PRIu64 " %9.1f %7.0f%% ", w->key.count, gbps(w->bytes, w->time),
               100 * w->copy_time / w->time);
        if (w->default_time > 0)
            printf("%6.2fx  ", w->default_time / w->time);
        else
            printf("%7s  ", "-");
        print_variant(w->variant);
    }
}

typedef struct {
    db_file *db;
    pscan_status status;
} shower;

static bool show_device(void *data, const db_device *device, double copy_gbps)
{
    shower *s = data;
    winner_list list = {0};
    printf("%s (%s, driver %s): copies %.1f GB/s\n", device->name, device->platform, device->driver,
           copy_gbps);
    s->status = winner_list_read(&list, s->db, device);
    for (size_t i = 0; !s->status && i < list.count; i += winner_list_run(&list, i))
        table_print(&list.items[i], winner_list_run(&list, i));
    putchar('\n');
    winner_list_free(&list);
    return !s->status;
}

pscan_status table_show(db_file *db)
{
    shower s = {db, PSCAN_OK};
    TRY(db_status(db, db_each_device(db, show_device, &s)));
    return s.status;
}
