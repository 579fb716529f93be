/* pscan-tune: does what the command line asks. */
#include "tuner/command.h"
#include "tuner/measure/interrupts.h"
#include "tuner/measure/worker.h"
#include "tuner/report/report.h"
#include "tuner/report/table.h"
#include "tuner/stored/db_status.h"
#include "tuner/tune.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { USAGE_STATUS = 2, INTERRUPTED_STATUS = 130, READER_PATIENCE_MS = 60000 };

static pscan_status list_devices(void)
{
    cl_device_id devices[MAX_DEVICES];
    unsigned count;
    TRY(device_list(devices, &count));
    for (unsigned i = 0; i < count; i++) {
        device_info d;
        TRY(device_describe(devices[i], &d));
        printf("%u  %s  %s (%s, driver %s, %u compute units, %.1f GiB)%s%s\n", i,
               d.type == CL_DEVICE_TYPE_GPU   ? "GPU"
               : d.type == CL_DEVICE_TYPE_CPU ? "CPU"
                                              : "other",
               d.identity.name, d.identity.platform, d.identity.driver, d.identity.compute_units,
               (double)d.memory_bytes / (1 << 30), d.defect ? ", unusable: " : "",
               d.defect ? d.defect : "");
    }
    return PSCAN_OK;
}

static pscan_status open_whole(db_file *db, const char *path)
{
    return db_status(db, db_open_to_read(db, path, READER_PATIENCE_MS) && db_check_whole(db));
}

static pscan_status merge(const char *into, const char *from)
{
    db_file db = {0}, other;
    unsigned winners = 0;
    pscan_status status = open_whole(&other, from);
    if (!status)
        status = db_status(&db, db_open_to_write(&db, into) && db_merge(&db, &other, &winners));
    if (!status)
        printf("Merged %u winners from %s into %s\n", winners, from, into);
    db_close(&other);
    db_close(&db);
    return status;
}

static pscan_status present(const command *c)
{
    db_file db;
    pscan_status status = open_whole(&db, c->tune.db_path);
    if (!status && c->show)
        status = table_show(&db);
    if (!status && c->report)
        status = report_write(&db, c->report);
    db_close(&db);
    return status;
}

static pscan_status run(const command *c)
{
    bool presents = c->show || c->report;
    if (c->list)
        return list_devices();
    if (c->merge)
        TRY(merge(c->tune.db_path, c->merge));
    if (c->tuning_was_asked_for || (!presents && !c->merge))
        TRY(tune(&c->tune));
    return presents ? present(c) : PSCAN_OK;
}

static int complain(int exit_status)
{
    fprintf(stderr, "pscan-tune: %s\n", pscan_error_message());
    return exit_status;
}

static int run_command(command *c, int argc, char **argv)
{
    if (command_parse(c, argc, argv) != PSCAN_OK)
        return complain(USAGE_STATUS);
    if (c->text)
        return fputs(c->text, stdout) < 0;
    signal(SIGXFSZ, SIG_IGN); /* so that a quota gives an error, and SQLite rolls back */
    if (run(c) != PSCAN_OK)
        return complain(EXIT_FAILURE);
    return was_interrupted() ? INTERRUPTED_STATUS : fflush(stdout) != 0;
}

int main(int argc, char **argv)
{
    if (argc > 2 && strcmp(argv[1], WORKER_OPTION) == 0)
        return worker_main((unsigned)strtoul(argv[2], NULL, 10), argv[3]);
    command c;
    int status = run_command(&c, argc, argv);
    command_free(&c);
    return status;
}
