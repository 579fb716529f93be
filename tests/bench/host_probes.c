#include "tests/bench/host_probes.h"

#include "runtime/opencl.h"
#include "tuner/check/comparison.h"
#include "tuner/measure/clock.h"
#include "tuner/measure/plan_runner.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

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
    return pscan_plan_create(ps, &(pscan_problem){.input = PSCAN_U32}, &c->plan);
}

pscan_status growth(void)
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

enum { TRIP_BYTES = 1 << 30 };
typedef struct {
    cl_mem pinned, buffer;
    void *mapped;
} trip;

static pscan_status round_trip(void *data)
{
    const trip *t = data;
    TRY(OPENCL(clEnqueueWriteBuffer, queue, t->buffer, CL_FALSE, 0, TRIP_BYTES, t->mapped, 0, NULL,
               NULL));
    return OPENCL(clEnqueueReadBuffer, queue, t->buffer, CL_TRUE, 0, TRIP_BYTES, t->mapped, 0, NULL,
                  NULL);
}

static pscan_status pin(trip *t)
{
    cl_int code;
    TRY(opencl_buffer(ps->context, CL_MEM_ALLOC_HOST_PTR, TRIP_BYTES, NULL, &t->pinned));
    TRY(context_buffer(ps, TRIP_BYTES, NULL, &t->buffer));
    t->mapped = clEnqueueMapBuffer(queue, t->pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                   TRIP_BYTES, 0, NULL, NULL, &code);
    return opencl_status(code, "clEnqueueMapBuffer");
}

pscan_status transfer(void)
{
    static host_caller c;
    static trip pinned;
    runner runners[] = {{.call = run_in_place, .data = &c}, {.call = round_trip, .data = &pinned}};
    if (ps->info.shares_host_memory) {
        puts("This device shares the host's memory, so pscan_run transfers nothing.");
        return PSCAN_OK;
    }
    TRY(make_host_call(&c, TRIP_BYTES));
    TRY(pin(&pinned));
    TRY(race(runners, 2, (race_rules){7, 7, 0, false}));
    printf("pscan_run of 1 GiB: %.2f of a pinned round trip\n",
           runners[1].microseconds / runners[0].microseconds);
    return PSCAN_OK;
}

typedef struct {
    pscan_plan *plan;
    pscan_host_args args;
} small_call;

static pscan_status run_small(void *data)
{
    const small_call *c = data;
    return pscan_run_args(c->plan, &c->args);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): types */
#define LOOP(name, In, Out, start, step)                                                           \
    static pscan_status name(void *data)                                                           \
    {                                                                                              \
        const pscan_host_args *a = &((const small_call *)data)->args;                              \
        const In *x = a->input, *gates = a->gates;                                                 \
        Out *out = a->output, y = start;                                                           \
        for (size_t i = 0, count = a->count; i < count; i++)                                       \
            step;                                                                                  \
        (void)gates;                                                                               \
        *(volatile Out *)out = y;                                                                  \
        return PSCAN_OK;                                                                           \
    }
LOOP(sum_u32, uint32_t, uint32_t, 0, out[i] = y += x[i])
LOOP(sum_i64, uint64_t, uint64_t, 0, out[i] = y += x[i])
LOOP(sum_back, uint32_t, uint32_t, 0, out[count - 1 - i] = y += x[count - 1 - i])
LOOP(offsets_u8, uint8_t, uint32_t, 0, (out[i] = y, y += x[i]))
LOOP(total_u32, uint32_t, uint32_t, 0, y += x[i])
LOOP(max_f32, float, float, -INFINITY, out[i] = y = x[i] > y ? x[i] : y)
LOOP(sum_f32, float, float, 0, out[i] = y += x[i])
LOOP(sum_f64, double, double, 0, out[i] = y += x[i])
LOOP(total_f32, float, float, 0, y += x[i])
LOOP(product_f32, float, float, 1, out[i] = y *= x[i])
LOOP(recurrence_f32, float, float, 0, out[i] = y = gates[i] * y + x[i])
/* NOLINTEND(bugprone-macro-parentheses) */

static pscan_status time_small(pscan_plan *plan, pscan_status (*loop)(void *), uint64_t count,
                               runner runners[2])
{
    static workload w;
    unsigned char *memory[ARRAY_ROLES];
    TRY(workload_create(&w, ps, queue, &plan->problem,
                        (workload_options){.size = {1, count, 1, 0}}));
    TRY(workload_copy_written(&w, memory));
    small_call call = {plan, workload_on_host(&w, memory)};
    runners[0] = (runner){.call = run_small, .data = &call};
    runners[1] = (runner){.call = loop, .data = &call};
    pscan_status status = race(runners, 2, (race_rules){21, 41, 0.05, false});
    runners[0].data = runners[1].data = NULL;
    workload_free_written(&w, memory);
    workload_free(&w);
    return status;
}

pscan_status small_arrays(void)
{
    static const struct {
        const char *problem;
        pscan_status (*loop)(void *);
    } cases[] = {{"inclusive:sum:u32", sum_u32},
                 {"inclusive:sum:i64", sum_i64},
                 {"inclusive:sum:u32:reverse", sum_back},
                 {"exclusive:sum:u8:u32", offsets_u8},
                 {"reduce:sum:u32", total_u32},
                 {"inclusive:max:f32", max_f32},
                 {"inclusive:sum:f32", sum_f32},
                 {"inclusive:sum:f64", sum_f64},
                 {"reduce:sum:f32", total_f32},
                 {"inclusive:product:f32", product_f32},
                 {"inclusive:recurrence:f32", recurrence_f32}};
    static const uint64_t counts[] = {5, 70, 1000, 17000, 70000, 270000, 1100000};
    printf("pscan_run_args: us for 5 elements, and then its time less 0.2 us over a loop's, "
           "for\n%-33s",
           "");
    for (size_t k = 1; k < COUNT_OF(counts); k++)
        printf(" %7d", (int)counts[k]);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pscan_problem problem;
        pscan_plan *plan;
        TRY(problem_parse_words(cases[i].problem, &problem));
        TRY(pscan_plan_create(ps, &problem, &plan));
        printf("\n%-25s", cases[i].problem);
        for (size_t k = 0; k < COUNT_OF(counts); k++) {
            runner r[2];
            TRY(time_small(plan, cases[i].loop, counts[k], r));
            printf(" %7.2f",
                   k ? fmax(r[0].microseconds - 0.2, 0) / r[1].microseconds : r[0].microseconds);
        }
        pscan_plan_destroy(plan);
    }
    putchar('\n');
    return PSCAN_OK;
}

typedef struct {
    const char *label, *problem, *packed_problem;
    dimensions size, packed_size; /* packed_size and packed_problem, where they are not the same */
    pscan_strides strides;
} strided_case;

static pscan_status make_strided_call(plan_call *call, const char *name, workload_options options)
{
    pscan_problem problem;
    bool wrong = false;
    TRY(problem_parse_words(name, &problem));
    TRY(pscan_plan_create(ps, &problem, &call->plan));
    TRY(workload_create(call->w, ps, queue, &call->plan->problem, options));
    TRY(workload_verify(call->w, call->plan, &wrong));
    return wrong ? PSCAN_ERROR_BUILD : PSCAN_OK;
}

static pscan_status time_strided(const strided_case *c)
{
    static workload w[2];
    plan_call calls[] = {{.w = &w[0]}, {.w = &w[1]}};
    workload_options options = {c->size, .lengths = LENGTHS_LONG, .is_strided = !c->packed_problem,
                                .strides = c->strides};
    TRY(make_strided_call(&calls[0], c->problem, options));
    TRY(make_strided_call(
        &calls[1], c->packed_problem ? c->packed_problem : c->problem,
        (workload_options){.size = c->packed_size.count ? c->packed_size : c->size}));
    runner r[] = {plan_runner(&calls[0]), plan_runner(&calls[1])};
    TRY(race(r, 2, (race_rules){15, 31, 0.5, false}));
    printf("%-44s %5.2f of packed, which runs at %.1f GB/s\n", c->label,
           r[1].microseconds / r[0].microseconds, gbps(workload_traffic(&w[1]), r[1].microseconds));
    for (int i = 0; i < 2; i++) {
        workload_free(&w[i]);
        pscan_plan_destroy(calls[i].plan);
    }
    return PSCAN_OK;
}

pscan_status strides(void)
{
    enum { WIDTH = 4000, PITCH = 4160, HEIGHT = 12000, COUNT = WIDTH * HEIGHT };
    const dimensions rows = {HEIGHT, WIDTH, 1, 0}, columns = {1, HEIGHT, WIDTH, 0},
                     flat = {1, COUNT, 1, 0};
    const pscan_steps along = {PITCH, 1, 0}, down = {0, PITCH, 1}, turned = {1, HEIGHT, 0};
    const pscan_steps packed_rows = {WIDTH, 1, 0}, forward = {0, 1, 0};
    const char *floats = "inclusive:sum:f32:axis", *integers = "inclusive:sum:u32:axis";
    const strided_case cases[] = {
        {"u8 rows with a pitch, into packed u32", "inclusive:sum:u8:u32:axis", .size = rows,
         .strides = {along, packed_rows}},
        {"u32 rows with a pitch", integers, .size = rows, .strides = {along, along}},
        {"f32 rows with a pitch", floats, .size = rows, .strides = {along, along}},
        {"f32 rows of 300 with a pitch", floats, .size = {COUNT / 300, 300, 1, 0},
         .strides = {{320, 1, 0}, {320, 1, 0}}},
        {"f32 rows of RGB with a pitch", floats, .size = {HEIGHT, 1300, 3, 0},
         .strides = {{PITCH, 3, 1}, {PITCH, 3, 1}}},
        {"u32 columns with a pitch", integers, .size = columns, .strides = {down, down}},
        {"f32 columns with a pitch", floats, .size = columns, .strides = {down, down}},
        {"f32 row sums with a pitch", "reduce:sum:f32:axis", .size = rows,
         .strides = {along, {1, 0, 0}}},
        {"f32 transposed, against packed columns", floats, .size = rows,
         .packed_size = {1, WIDTH, HEIGHT, 0}, .strides = {turned, turned}},
        {"f32 transposed into packed rows", floats, .size = rows, .strides = {turned, packed_rows}},
        {"u32 transposed into packed rows of 3,001", integers, .size = {15013, 3001, 1, 0},
         .strides = {{1, 15013, 0}, {3001, 1, 0}}},
        {"u32 reversed view", "inclusive:sum:u32", .size = flat, .strides = {{0, -1, 0}, forward}},
        {"u32 column of a table of 4", "inclusive:sum:u32", .size = flat,
         .strides = {{0, 4, 0}, forward}},
        {"f32 recurrence with one gate", "inclusive:recurrence:f32", .size = flat,
         .strides = {forward, forward}},
        {"f32 segments of 256 channels",
         "inclusive:recurrence:f32:offsets",
         "inclusive:recurrence:f32:axis",
         {1, 48 * 4096, 256, 0},
         .packed_size = {48, 4096, 256, 0}},
        {"f32 segments of 4 channels",
         "inclusive:sum:f32:offsets",
         floats,
         {1, 3000 * 4096, 4, 0},
         .packed_size = {3000, 4096, 4, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        TRY(time_strided(&cases[i]));
    return PSCAN_OK;
}
