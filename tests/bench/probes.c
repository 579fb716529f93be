/* Measurements that are not cases of the benchmark's table: probes NAME [DEVICE] */
#include "runtime/host_setup.h"
#include "runtime/opencl.h"
#include "tuner/measure/ceiling.h"
#include "tuner/measure/clock.h"
#include "tuner/measure/plan_runner.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static pscan_context *ps;
static cl_command_queue queue;
static const pscan_problem sum = {.input = PSCAN_U32};

/* The linker sends these two here, so that the driver's share can be told from ours. */
static bool skips_launches;
static double build_seconds, launch_time;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
__typeof__(clEnqueueNDRangeKernel) __real_clEnqueueNDRangeKernel, __wrap_clEnqueueNDRangeKernel;
__typeof__(clBuildProgram) __real_clBuildProgram, __wrap_clBuildProgram;

cl_int __wrap_clEnqueueNDRangeKernel(cl_command_queue q, cl_kernel k, cl_uint n,
                                     const size_t *origin, const size_t *items, const size_t *group,
                                     cl_uint count, const cl_event *list, cl_event *event)
{
    if (launch_time == 0)
        launch_time = seconds_now();
    if (skips_launches && !event)
        return CL_SUCCESS;
    return __real_clEnqueueNDRangeKernel(q, k, n, origin, items, group, count, list, event);
}

cl_int __wrap_clBuildProgram(cl_program p, cl_uint n, const cl_device_id *devices,
                             const char *options, void (*notify)(cl_program, void *), void *data)
{
    double start = seconds_now();
    cl_int code = __real_clBuildProgram(p, n, devices, options, notify, data);
    build_seconds += seconds_now() - start;
    return code;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static pscan_status make_call(plan_call *c, const char *wish, uint64_t count)
{
    TRY(plan_create_pinned(ps, &sum, wish, &c->plan));
    if (c->w->problem)
        return PSCAN_OK;
    return workload_create(c->w, ps, queue, &c->plan->problem,
                           (workload_options){.size = {1, count, 1, 0}});
}

static pscan_status start_up(void)
{
    uint32_t x[1000] = {0};
    pscan_context *fresh;
    pscan_plan *plan;
    double start = seconds_now();
    TRY(pscan_open(ps->context, ps->device, NULL, &fresh));
    TRY(pscan_plan_create(fresh, &sum, &plan));
    TRY(pscan_run(plan, x, x, COUNT_OF(x), NULL, NULL));
    printf("pscan_open to the first result: %.1f ms, of which %.1f ms are pscan's own\n",
           (seconds_now() - start) * 1e3, (launch_time - start - build_seconds) * 1e3);
    return PSCAN_OK;
}

static pscan_status host_time(void)
{
    static workload w;
    plan_call c = {.w = &w};
    TRY(make_call(&c, NULL, 4096));
    runner r = plan_runner(&c);
    r.wait = NULL;
    skips_launches = true;
    TRY(race(&r, 1, (race_rules){MAX_ROUNDS, MAX_ROUNDS, 0, false}));
    printf("pscan_enqueue of 4096 elements, all but the launch: %.2f us\n", r.microseconds);
    return finish_queue(queue);
}

static pscan_status algorithms(void)
{
    static const char *const wishes[] = {"algorithm=chained",
                                         "algorithm=reduce_then_scan,skeleton=walk",
                                         "algorithm=global_sweep",
                                         "algorithm=single_pass,tile_scan=kogge_stone",
                                         "algorithm=single_pass,tile_scan=blelloch",
                                         "algorithm=single_pass,tile_scan=lanes",
                                         "algorithm=single_pass,tile_scan=sklansky",
                                         "algorithm=reduce_then_scan,skeleton=tile",
                                         "algorithm=hierarchical"};
    static workload w;
    static ceiling copy;
    plan_call calls[COUNT_OF(wishes)];
    runner runners[COUNT_OF(wishes) + 1];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(wishes); i++) {
        bool wrong = false;
        calls[count].w = &w;
        TRY(make_call(&calls[count], wishes[i], ps->info.limits.is_gpu ? 1 << 28 : 1 << 24));
        pscan_status status = workload_verify(&w, calls[count].plan, &wrong);
        if (wrong)
            return PSCAN_ERROR_BUILD;
        runners[count] = plan_runner(&calls[count]);
        count += !status;
    }
    TRY(ceiling_open(&copy, ps, queue));
    TRY(ceiling_tune(&copy, ceiling_task_of(&w), &runners[count]));
    TRY(race(runners, count + 1, (race_rules){11, 11, 0, false}));
    for (size_t i = 0; i <= count; i++)
        printf("%-46s %7.1f GB/s %5.2f of copy\n", i < count ? calls[i].plan->wish : "copy",
               gbps(workload_traffic(&w), runners[i].microseconds),
               runners[count].microseconds / runners[i].microseconds);
    return PSCAN_OK;
}

typedef struct {
    pscan_plan *plan;
    uint32_t *array;
    size_t count;
} host_caller;

static pscan_status run_in_place(void *data)
{
    const host_caller *c = data;
    return pscan_run(c->plan, c->array, c->array, c->count, NULL, NULL);
}

static pscan_status make_host_call(host_caller *c, size_t bytes)
{
    *c = (host_caller){.array = malloc(bytes), .count = bytes / sizeof *c->array};
    if (!c->array)
        return fail_no_memory();
    memset(c->array, 1, bytes);
    return pscan_plan_create(ps, &sum, &c->plan);
}

static pscan_status growth(void)
{
    for (size_t mib = 256; mib <= 2560; mib *= 10) {
        host_caller c;
        runner r = {.call = run_in_place, .data = &c};
        struct rusage usage;
        pscan_status status = make_host_call(&c, mib << 20);
        if (!status)
            status = race(&r, 1, (race_rules){7, 7, 0, false});
        free(c.array);
        TRY(status);
        getrusage(RUSAGE_SELF, &usage);
        printf("pscan_run of %zu MiB, largest buffer %llu MiB: %.1f ms, %ld MiB of memory beside "
               "the array\n",
               mib, (unsigned long long)ps->info.max_buffer_bytes >> 20, r.microseconds / 1000,
               usage.ru_maxrss / 1024 - (long)mib);
    }
    return PSCAN_OK;
}

static pscan_status round_trip(void *data)
{
    const courier *c = data;
    TRY(OPENCL(clEnqueueWriteBuffer, c->queue, c->input, CL_FALSE, 0, c->bytes, c->mapped, 0, NULL,
               NULL));
    return OPENCL(clEnqueueReadBuffer, c->queue, c->input, CL_TRUE, 0, c->bytes, c->mapped, 0, NULL,
                  NULL);
}

static pscan_status transfer(void)
{
    static host_caller c;
    static courier pinned;
    runner runners[] = {{.call = run_in_place, .data = &c}, {.call = round_trip, .data = &pinned}};
    if (ps->info.shares_host_memory) {
        puts("This device shares the host's memory, so pscan_run transfers nothing.");
        return PSCAN_OK;
    }
    TRY(make_host_call(&c, 1 << 30));
    TRY(courier_reserve(ps, &pinned, 1 << 30));
    TRY(race(runners, 2, (race_rules){7, 7, 0, false}));
    printf("pscan_run of 1 GiB: %.2f of a pinned round trip\n",
           runners[1].microseconds / runners[0].microseconds);
    return PSCAN_OK;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        pscan_status (*run)(void);
    } probes[] = {{"start-up", start_up},
                  {"host-time", host_time},
                  {"algorithms", algorithms},
                  {"growth", growth},
                  {"transfer", transfer}};
    for (size_t i = 0; argc > 1 && i < COUNT_OF(probes); i++) {
        if (strcmp(argv[1], probes[i].name) != 0)
            continue;
        if (pscan_open_device(argc > 2 ? (unsigned)strtoul(argv[2], NULL, 10) : 0, NULL, &ps) ||
            opencl_queue(ps->context, ps->device, &queue) || probes[i].run())
            return fprintf(stderr, "probes: %s\n", pscan_error_message()), 1;
        return 0;
    }
    fputs("Usage: probes start-up|host-time|algorithms|growth|transfer [DEVICE]\n", stderr);
    return 2;
}
