/* pscan-tune: the command line. */
#include "gen/error.h"
#include "tuner/report.h"
#include "tuner/session.h"
#include "tuner/table.h"

#include <ctype.h>
#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char usage[] =
    "Usage: pscan-tune [OPTION]...\n"
    "Times scan kernels on an OpenCL device and stores the fastest for libpscan.\n"
    "\n"
    "  --device N          the device to tune (default 0)\n"
    "  --problem NAME      tune this problem, such as exclusive:sum:i32:i64; repeatable\n"
    "                      (default: the common ones)\n"
    "  --all               tune every built-in kind, operator, type and layout\n"
    "  --source FILE       OpenCL C for the custom type, operator or hooks of --problem\n"
    "  --algorithm NAME    try only this algorithm or tile_scan\n"
    "  --largest ELEMENTS  leave out the size classes above this\n"
    "  --budget SECONDS    end within this time (default: 170 on a CPU, 110 on a GPU)\n"
    "  --exhaustive        time every variant instead of searching\n"
    "  --force             start over instead of resuming\n"
    "  --deadline SECONDS  give up on a candidate after this long (default 30)\n"
    "\n"
    "  --db FILE           the database (default: $PSCAN_DB, else\n"
    "                      $XDG_DATA_HOME/pscan/tuning.db)\n"
    "  --system            the machine-wide database, " PSCAN_SYSTEM_DB "\n"
    "\n"
    "Instead of tuning:\n"
    "  --list              list the devices\n"
    "  --show              print the winners\n"
    "  --report FILE.html  write a page about them\n"
    "  --merge FILE        bring in another database's results\n"
    "  --help, --version\n";

enum { USAGE_STATUS = 2, INTERRUPTED_STATUS = 130, READER_PATIENCE_MS = 60000 };

typedef struct {
    tune_options tune;
    bool list, show, system, tuning_was_asked_for;
    const char *report, *merge;
    char user_path[PATH_MAX];
} command;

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

static pscan_status parse_seconds(const char *option, double *seconds)
{
    char *end;
    *seconds = strtod(optarg, &end);
    if (*end || !(*seconds > 0 && *seconds <= 1e7))
        return fail(PSCAN_ERROR_ARGUMENT, "--%s: '%s' is not a positive number of seconds", option,
                    optarg);
    return PSCAN_OK;
}

static pscan_status parse_whole(const char *option, uint64_t most, uint64_t *number)
{
    char *end;
    *number = strtoull(optarg, &end, 10);
    if (!isdigit((unsigned char)*optarg) || *end || *number > most)
        return fail(PSCAN_ERROR_ARGUMENT, "--%s: '%s' is not a whole number up to %" PRIu64, option,
                    optarg, most);
    return PSCAN_OK;
}

/* The options in lower case are about tuning. */
static const struct option known[] = {{"device", required_argument, NULL, 'D'},
                                      {"problem", required_argument, NULL, 'p'},
                                      {"all", no_argument, NULL, 'a'},
                                      {"source", required_argument, NULL, 's'},
                                      {"algorithm", required_argument, NULL, 'g'},
                                      {"budget", required_argument, NULL, 'b'},
                                      {"exhaustive", no_argument, NULL, 'e'},
                                      {"force", no_argument, NULL, 'f'},
                                      {"deadline", required_argument, NULL, 't'},
                                      {"db", required_argument, NULL, 'B'},
                                      {"system", no_argument, NULL, 'Y'},
                                      {"list", no_argument, NULL, 'L'},
                                      {"show", no_argument, NULL, 'S'},
                                      {"report", required_argument, NULL, 'R'},
                                      {"merge", required_argument, NULL, 'M'},
                                      {"help", no_argument, NULL, 'h'},
                                      {"version", no_argument, NULL, 'V'},
                                      {"largest", required_argument, NULL, 'l'},
                                      {0}};

static pscan_status take_once(const char **slot, const char *option)
{
    if (*slot || !*optarg)
        return fail(PSCAN_ERROR_ARGUMENT, "--%s %s", option, *slot ? "is given twice" : "is empty");
    *slot = optarg;
    return PSCAN_OK;
}

static pscan_status take_option(command *c, int key, const char *name)
{
    tune_options *t = &c->tune;
    uint64_t device;
    c->tuning_was_asked_for |= key >= 'a';
    t->all |= key == 'a';
    t->exhaustive |= key == 'e';
    t->force |= key == 'f';
    c->system |= key == 'Y';
    c->list |= key == 'L';
    c->show |= key == 'S';
    switch (key) {
    case 'D':
        TRY(parse_whole(name, UINT_MAX, &device));
        t->device = (unsigned)device;
        return PSCAN_OK;
    case 'p':
        t->problems[t->problem_count++] = optarg;
        return PSCAN_OK;
    case 'b':
    case 't':
        return parse_seconds(name, key == 'b' ? &t->budget : &t->deadline);
    case 'l':
        return parse_whole(name, MAX_ELEMENTS, &t->largest);
    case 's':
    case 'g':
        return take_once(key == 's' ? &t->source_path : &t->algorithm, name);
    case 'B':
        return take_once(&t->db_path, name);
    case 'R':
    case 'M':
        return take_once(key == 'R' ? &c->report : &c->merge, name);
    default:
        return PSCAN_OK;
    }
}

static pscan_status settle(command *c)
{
    tune_options *t = &c->tune;
    if (c->system && t->db_path)
        return fail(PSCAN_ERROR_ARGUMENT, "--system and --db each name a database; give one");
    if (t->source_path && (!t->problem_count || t->all))
        return fail(PSCAN_ERROR_ARGUMENT, "--source goes with --problem, such as "
                                          "inclusive:custom:i32 or inclusive:custom:custom:size=8");
    if (c->system) {
        t->db_path = db_system_path();
        umask(022); /* every user's programs must be able to read it */
    }
    if (!t->db_path)
        t->db_path = db_named_path();
    if (!t->db_path && db_user_path(c->user_path))
        t->db_path = c->user_path;
    if (!t->db_path && !c->list)
        return fail(PSCAN_ERROR_ARGUMENT, "HOME is not set, so name a database with --db");
    return PSCAN_OK;
}

static int complain(int exit_status)
{
    fprintf(stderr, "pscan-tune: %s\n", pscan_error_message());
    return exit_status;
}

static int run_command(command *c, int argc, char **argv)
{
    for (int key, index = 0; (key = getopt_long(argc, argv, "h", known, &index)) != -1;) {
        if (key == 'h' || key == 'V')
            return fputs(key == 'h' ? usage : "pscan-tune " PSCAN_VERSION "\n", stdout) < 0;
        if (key == '?') {
            fputs("Try 'pscan-tune --help'.\n", stderr);
            return USAGE_STATUS;
        }
        if (take_option(c, key, known[index].name) != PSCAN_OK)
            return complain(USAGE_STATUS);
    }
    if (optind < argc) {
        set_error_message("unexpected '%s'; name a problem with --problem", argv[optind]);
        return complain(USAGE_STATUS);
    }
    if (settle(c) != PSCAN_OK)
        return complain(USAGE_STATUS);
    signal(SIGXFSZ, SIG_IGN); /* so that a quota gives an error, and SQLite rolls back */
    if (run(c) != PSCAN_OK)
        return complain(EXIT_FAILURE);
    return was_interrupted() ? INTERRUPTED_STATUS : fflush(stdout) != 0;
}

int main(int argc, char **argv)
{
    if (argc > 2 && strcmp(argv[1], WORKER_OPTION) == 0)
        return worker_main((unsigned)strtoul(argv[2], NULL, 10), argv[3]);
    command c = {.tune = {.problems = calloc((size_t)argc, sizeof(char *)),
                          .deadline = 30,
                          .largest = MAX_ELEMENTS}};
    int status = c.tune.problems ? run_command(&c, argc, argv) : EXIT_FAILURE;
    free(c.tune.problems);
    return status;
}
