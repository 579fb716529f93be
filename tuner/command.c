#include "tuner/command.h"

#include "gen/error.h"

#include <ctype.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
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

/* The others have no short form, and so are numbered past the letters. */
enum {
    OPTION_HELP = 'h',
    OPTION_DEVICE = 256,
    OPTION_PROBLEM,
    OPTION_ALL,
    OPTION_SOURCE,
    OPTION_ALGORITHM,
    OPTION_LARGEST,
    OPTION_BUDGET,
    OPTION_EXHAUSTIVE,
    OPTION_FORCE,
    OPTION_DEADLINE,
    OPTION_DB,
    OPTION_SYSTEM,
    OPTION_LIST,
    OPTION_SHOW,
    OPTION_REPORT,
    OPTION_MERGE,
    OPTION_VERSION
};

static const struct option known[] = {{"device", required_argument, NULL, OPTION_DEVICE},
                                      {"problem", required_argument, NULL, OPTION_PROBLEM},
                                      {"all", no_argument, NULL, OPTION_ALL},
                                      {"source", required_argument, NULL, OPTION_SOURCE},
                                      {"algorithm", required_argument, NULL, OPTION_ALGORITHM},
                                      {"largest", required_argument, NULL, OPTION_LARGEST},
                                      {"budget", required_argument, NULL, OPTION_BUDGET},
                                      {"exhaustive", no_argument, NULL, OPTION_EXHAUSTIVE},
                                      {"force", no_argument, NULL, OPTION_FORCE},
                                      {"deadline", required_argument, NULL, OPTION_DEADLINE},
                                      {"db", required_argument, NULL, OPTION_DB},
                                      {"system", no_argument, NULL, OPTION_SYSTEM},
                                      {"list", no_argument, NULL, OPTION_LIST},
                                      {"show", no_argument, NULL, OPTION_SHOW},
                                      {"report", required_argument, NULL, OPTION_REPORT},
                                      {"merge", required_argument, NULL, OPTION_MERGE},
                                      {"help", no_argument, NULL, OPTION_HELP},
                                      {"version", no_argument, NULL, OPTION_VERSION},
                                      {0}};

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

static pscan_status take_once(const char **slot, const char *option)
{
    if (*slot || !*optarg)
        return fail(PSCAN_ERROR_ARGUMENT, "--%s %s", option, *slot ? "is given twice" : "is empty");
    *slot = optarg;
    return PSCAN_OK;
}

static pscan_status take_flag(bool *flag)
{
    *flag = true;
    return PSCAN_OK;
}

static pscan_status take_tuning_option(tune_options *t, int key, const char *name)
{
    switch (key) {
    case OPTION_PROBLEM:
        t->problems[t->problem_count++] = optarg;
        return PSCAN_OK;
    case OPTION_ALL:
        return take_flag(&t->all);
    case OPTION_SOURCE:
        return take_once(&t->source_path, name);
    case OPTION_ALGORITHM:
        return take_once(&t->algorithm, name);
    case OPTION_LARGEST:
        return parse_whole(name, MAX_ELEMENTS, &t->largest);
    case OPTION_BUDGET:
        return parse_seconds(name, &t->budget);
    case OPTION_EXHAUSTIVE:
        return take_flag(&t->exhaustive);
    case OPTION_FORCE:
        return take_flag(&t->force);
    case OPTION_DEADLINE:
        return parse_seconds(name, &t->deadline);
    default:
        return fail(PSCAN_ERROR_ARGUMENT, "--%s is not an option", name);
    }
}

static pscan_status take_option(command *c, int key, const char *name)
{
    uint64_t device;
    switch (key) {
    case OPTION_DEVICE:
        TRY(parse_whole(name, UINT_MAX, &device));
        c->tune.device = (unsigned)device;
        return PSCAN_OK;
    case OPTION_DB:
        return take_once(&c->tune.db_path, name);
    case OPTION_SYSTEM:
        return take_flag(&c->system);
    case OPTION_LIST:
        return take_flag(&c->list);
    case OPTION_SHOW:
        return take_flag(&c->show);
    case OPTION_REPORT:
        return take_once(&c->report, name);
    case OPTION_MERGE:
        return take_once(&c->merge, name);
    case OPTION_HELP:
        c->text = usage;
        return PSCAN_OK;
    case OPTION_VERSION:
        c->text = "pscan-tune " PSCAN_VERSION "\n";
        return PSCAN_OK;
    default:
        c->tuning_was_asked_for = true;
        return take_tuning_option(&c->tune, key, name);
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

static pscan_status parse(command *c, int argc, char **argv)
{
    for (int key, index = 0; (key = getopt_long(argc, argv, "h", known, &index)) != -1;) {
        if (key == '?') /* getopt has said what is wrong */
            return fail(PSCAN_ERROR_ARGUMENT, "try 'pscan-tune --help'");
        TRY(take_option(c, key, known[index].name));
        if (c->text)
            return PSCAN_OK;
    }
    if (optind < argc)
        return fail(PSCAN_ERROR_ARGUMENT, "unexpected '%s'; name a problem with --problem",
                    argv[optind]);
    return settle(c);
}

pscan_status command_parse(command *c, int argc, char **argv)
{
    *c = (command){.tune = {.problems = calloc((size_t)argc, sizeof(char *)),
                            .deadline = 30,
                            .largest = MAX_ELEMENTS}};
    return c->tune.problems ? parse(c, argc, argv) : fail_no_memory();
}

void command_free(command *c)
{
    free(c->tune.problems);
}
