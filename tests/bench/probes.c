/* Measurements that are not cases of the benchmark's table: probes NAME [DEVICE] */
#include "runtime/opencl.h"
#include "runtime/plan_kernels.h"
#include "runtime/self_check.h"
#include "tests/bench/host_probes.h"
#include "tuner/measure/ceiling.h"
#include "tuner/measure/clock.h"
#include "tuner/measure/plan_runner.h"

#include "tuner/check/comparison.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

pscan_context *ps;
cl_command_queue queue;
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

static pscan_status first_result(uint64_t device_from, double *seconds)
{
    static uint32_t x[1 << 15];
    pscan_context *fresh;
    pscan_plan *plan;
    double start = seconds_now();
    build_seconds = launch_time = 0;
    TRY(pscan_open(ps->context, ps->device, "", &fresh));
    fresh->device_from = device_from;
    TRY(pscan_plan_create(fresh, &sum, &plan));
    TRY(pscan_run(plan, x, x, COUNT_OF(x), NULL, NULL));
    *seconds = seconds_now() - start;
    launch_time -= start;
    return PSCAN_OK;
}

static pscan_status start_up(void)
{
    double on_device, on_host;
    TRY(first_result(0, &on_device));
    double own = launch_time - build_seconds;
    TRY(first_result(UNSET_TAKEOVER, &on_host));
    printf("pscan_open to the first result: %.1f ms, of which %.1f ms are pscan's own; %.1f ms for "
           "a small host array\n",
           on_device * 1e3, own * 1e3, on_host * 1e3);
    return PSCAN_OK;
}

/* Of a kernel that has been launched before, so that none of the driver's own start counts. */
static pscan_status check_time(void)
{
    double times[21];
    pscan_plan *plan;
    choice *c;
    TRY(pscan_plan_create(ps, &sum, &plan));
    gen_request request = {&plan->problem, SHAPE_FLAT, FIRST_LARGE_CLASS, &ps->info.limits,
                           .only = NULL};
    TRY(plan_choice(plan, SHAPE_FLAT, FIRST_LARGE_CLASS, request.form, &c));
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        double start = seconds_now();
        TRY(self_check(plan, &request, c));
        times[i] = seconds_now() - start;
    }
    printf("the known-answer check: %.2f ms\n", median_of(times, COUNT_OF(times)) * 1e3);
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
                                         "algorithm=reduce_then_scan,tile_scan=kogge_stone",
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

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        pscan_status (*run)(void);
    } probes[] = {{"start-up", start_up},     {"host-time", host_time}, {"algorithms", algorithms},
                  {"check-time", check_time}, {"small", small_arrays},  {"strides", strides},
                  {"growth", growth},         {"transfer", transfer}};
    for (size_t i = 0; argc > 1 && i < COUNT_OF(probes); i++) {
        if (strcmp(argv[1], probes[i].name) != 0)
            continue;
        if (pscan_open_device(argc > 2 ? (unsigned)strtoul(argv[2], NULL, 10) : 0, NULL, &ps) ||
            opencl_queue(ps->context, ps->device, &queue) || probes[i].run())
            return fprintf(stderr, "probes: %s\n", pscan_error_message()), 1;
        return 0;
    }
    fputs("Usage: probes start-up|host-time|check-time|algorithms|small|strides|growth|transfer "
          "[DEVICE]\n",
          stderr);
    return 2;
}
