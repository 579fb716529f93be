/* The benchmark: see docs/performance.md. */
#include "runtime/opencl.h"
#include "tests/bench/measure.h"
#include "tuner/measure/clock.h"
#include "tuner/measure/pages.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: bench [--quick] [--no-peers] [--only TEXT] [--device N] [--db FILE] [--seed N]\n"
    "             [--csv FILE] [--against FILE] [--problems]\n"
    "--only keeps the cases whose group or problem holds TEXT. --problems prints the\n"
    "arguments with which pscan-tune tunes the cases. --against gives the column `untuned`\n"
    "another database instead of none.\n";

typedef struct {
    bool quick, no_peers, lists_problems;
    const char *only, *db, *against, *csv;
    unsigned device;
    uint64_t seed;
} options;

static bool is_chosen(const options *o, const bench_case *c)
{
    return (!o->quick || c->quick) &&
           (strstr(c->group->name, o->only) || strstr(c->problem, o->only));
}

static double over_peers(const result *r)
{
    return r->peer_count ? over_peer(r, r->fastest_peer) : INFINITY;
}

static int worst_first(const void *first, const void *second)
{
    const result *a = first, *b = second;
    double x = over_peers(a), y = over_peers(b);
    if (x == y) {
        x = a->copy_time / a->time;
        y = b->copy_time / b->time;
    }
    return (x > y) - (x < y);
}

static goal goal_of(const bench *b, const bench_group *group)
{
    return b->tuned->info.limits.is_gpu ? group->on_gpu : group->on_cpu;
}

static void print_share(FILE *file, int width, double time, double other_time)
{
    if (other_time > 0)
        fprintf(file, "%*.2f ", width, time / other_time);
    else
        fprintf(file, "%*s ", width, "-");
}

static void print_row(FILE *file, const bench *b, const result *r)
{
    double of_copy = r->copy_time / r->time;
    fprintf(file, "%-56s %7.1f %6.2f%c ", r->drawn.label, gbps(r->bytes, r->time), of_copy,
            of_copy < goal_of(b, r->of->group).worst ? '!' : ' ');
    print_share(file, 7, r->time, r->untuned_time);
    print_share(file, 5, r->time, r->run_time);
    if (r->peer_count)
        fprintf(file, "%6.2fx %-15s ", over_peers(r), r->peer_names[r->fastest_peer]);
    else
        fprintf(file, "%7s %-15s ", "-", "");
    fprintf(file, "%s\n", r->origin);
}

static void print_group(const bench *b, const bench_group *group, const result *results,
                        size_t count)
{
    double log_sum = 0, worst = INFINITY, members = 0;
    for (const result *r = results; r < results + count; r++) {
        if (r->of->group != group)
            continue;
        log_sum += log(r->copy_time / r->time);
        worst = fmin(worst, r->copy_time / r->time);
        members++;
    }
    goal aim = goal_of(b, group);
    double mean = exp(log_sum / members);
    printf("%-26s %5.2f%c %5.2f%c\n", group->name, mean, mean < aim.mean ? '!' : ' ', worst,
           worst < aim.worst ? '!' : ' ');
}

static void print_groups(const bench *b, const result *results, size_t count)
{
    printf("\n%-26s %5s %6s\n", "of copy", "mean", "worst");
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (results[first].of->group != results[i].of->group)
            first++;
        if (first == i)
            print_group(b, results[i].of->group, results, count);
    }
}

static void print_table(const bench *b, result *results, size_t count)
{
    double log_sum = 0;
    size_t compared = 0;
    qsort(results, count, sizeof *results, worst_first);
    printf("\n%s (%s, driver %s)\n\n%-56s %7s %7s %7s %5s %7s %-15s %s\n",
           b->tuned->info.identity.name, b->tuned->info.identity.platform,
           b->tuned->info.identity.driver, "case", "GB/s", "of copy", "untuned", "run", "vs peer",
           "fastest peer", "kernel");
    for (const result *r = results; r < results + count; r++) {
        print_row(stdout, b, r);
        log_sum += r->peer_count ? log(over_peers(r)) : 0;
        compared += r->peer_count > 0;
    }
    print_groups(b, results, count);
    puts("\n! misses its goal. untuned and run (pscan_run_args) are speeds as shares of "
         "pscan_enqueue's.");
    if (compared)
        printf("Geometric mean over the fastest peer of %zu cases: %.2fx\n", compared,
               exp(log_sum / (double)compared));
}

static pscan_status write_csv(const bench *b, const char *path, const result *results, size_t count)
{
    FILE *file = fopen(path, "w");
    if (!file)
        return fail(PSCAN_ERROR_ARGUMENT, "%s: %s", path, strerror(errno));
    fputs("group,case,bytes,goal,runner,microseconds,rival\n", file);
    for (const result *r = results; r < results + count; r++) {
        const char *const names[] = {"pscan", "pscan untuned", "pscan_run_args", "copy"};
        const double times[] = {r->time, r->untuned_time, r->run_time, r->copy_time};
        for (size_t i = 0; i < COUNT_OF(names) + r->peer_count; i++) {
            bool own = i < COUNT_OF(names);
            double time = own ? times[i] : r->peer_times[i - COUNT_OF(names)];
            if (time > 0)
                fprintf(file, "\"%s\",%s,%llu,%.2f,%s,%.3f,%s\n", r->of->group->name,
                        r->drawn.label, (unsigned long long)r->bytes, goal_of(b, r->of->group).mean,
                        own ? names[i] : r->peer_names[i - COUNT_OF(names)], time,
                        own ? "" : names[r->is_host_peer[i - COUNT_OF(names)] ? 2 : 0]);
        }
    }
    return fclose(file) ? fail(PSCAN_ERROR_ARGUMENT, "%s: %s", path, strerror(errno)) : PSCAN_OK;
}

static pscan_status run(const options *o, bench *b, result *results)
{
    TRY(pscan_open_device(o->device, o->db, &b->tuned));
    b->untuned = b->tuned;
    if (b->tuned->winners.count || *o->against)
        TRY(pscan_open(b->tuned->context, b->tuned->device, o->against, &b->untuned));
    TRY(opencl_queue(b->tuned->context, b->tuned->device, &b->queue));
    TRY(ceiling_open(&b->ceiling, b->tuned, b->queue));
    b->large_bytes = (uint64_t)(b->tuned->info.limits.is_gpu ? 1024 : 256) << (o->quick ? 18 : 20);

    size_t count = 0;
    for (const bench_case *c = bench_cases; c < bench_cases + bench_case_count; c++) {
        if (!is_chosen(o, c))
            continue;
        if (count && c->group != results[count - 1].of->group) /* so that no poor pick lasts */
            b->host_ceiling = (host_ceiling){0};
        pscan_status status = measure(b, c, &results[count]);
        if (status == PSCAN_ERROR_UNSUPPORTED || status == PSCAN_ERROR_MEMORY)
            fprintf(stderr, "%s is left out: %s\n", c->problem, pscan_error_message());
        else if (status)
            return fail(status, "%s: %s", results[count].drawn.label, pscan_error_message());
        else
            print_row(stderr, b, &results[count++]);
    }
    if (o->csv)
        TRY(write_csv(b, o->csv, results, count));
    print_table(b, results, count);
    return PSCAN_OK;
}

static bool parse_options(int argc, char **argv, options *o)
{
    static const struct option known[] = {
        {"quick", no_argument, NULL, 'q'},         {"no-peers", no_argument, NULL, 'n'},
        {"problems", no_argument, NULL, 'p'},      {"only", required_argument, NULL, 'o'},
        {"device", required_argument, NULL, 'd'},  {"db", required_argument, NULL, 'b'},
        {"seed", required_argument, NULL, 's'},    {"csv", required_argument, NULL, 'c'},
        {"against", required_argument, NULL, 'a'}, {0}};
    for (int key; (key = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        if (key == '?')
            return false;
        o->quick |= key == 'q';
        o->no_peers |= key == 'n';
        o->lists_problems |= key == 'p';
        o->only = key == 'o' ? optarg : o->only;
        o->db = key == 'b' ? optarg : o->db;
        o->against = key == 'a' ? optarg : o->against;
        o->csv = key == 'c' ? optarg : o->csv;
        o->device = key == 'd' ? (unsigned)strtoul(optarg, NULL, 10) : o->device;
        o->seed = key == 's' ? strtoull(optarg, NULL, 10) : o->seed;
    }
    return optind == argc;
}

int main(int argc, char **argv)
{
    options o = {.only = "", .against = "", .seed = 1};
    if (!parse_options(argc, argv, &o)) {
        fputs(usage, stderr);
        return 2;
    }
    drawn_case drawn;
    for (size_t i = 0; o.lists_problems && i < bench_case_count; i++)
        if (is_chosen(&o, &bench_cases[i]) && !case_draw(&bench_cases[i], 0, o.seed, &drawn))
            printf("--problem %s\n", drawn.problem);
    if (o.lists_problems)
        return 0;

    keep_freed_pages();
    static bench b;
    b = (bench){.seed = o.seed, .seconds = o.quick ? 0.3 : 0.6, .with_peers = !o.no_peers};
    result *results = calloc(bench_case_count, sizeof *results);
    pscan_status status = results ? run(&o, &b, results) : fail_no_memory();
    if (status)
        fprintf(stderr, "bench: %s\n", pscan_error_message());
    free(results);
    return status != PSCAN_OK;
}
