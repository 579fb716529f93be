#include "tuner/measure/worker.h"

#include "gen/source_file.h"
#include "runtime/arguments.h"
#include "runtime/opencl.h"
#include "tuner/check/comparison.h"
#include "tuner/check/oracle.h"
#include "tuner/check/sample_calls.h"
#include "tuner/measure/ceiling.h"
#include "tuner/measure/pages.h"
#include "tuner/measure/plan_runner.h"
#include "tuner/measure/protocol.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/socket.h>

enum { KEPT_PLANS = 2 * HEAT_SIZE, KEPT_SIZES = 3 };

typedef struct {
    pscan_context *ps;
    cl_command_queue queue;
    ceiling ceiling;
    char *source;

    char name[PROBLEM_NAME_BYTES]; /* all below belongs to this problem and shape */
    shape shape;
    pscan_problem problem;
    oracle oracle;
    pscan_plan *plans[KEPT_PLANS]; /* the last used first */
    workload awkward[AWKWARD_CALLS], timed[KEPT_SIZES];
    unsigned next_timed;
} worker;

static void drop_problem(worker *k)
{
    for (int i = 0; i < KEPT_PLANS; i++)
        pscan_plan_destroy(k->plans[i]);
    memset(k->plans, 0, sizeof k->plans);
    for (int i = 0; i < AWKWARD_CALLS; i++)
        workload_free(&k->awkward[i]);
    for (int i = 0; i < KEPT_SIZES; i++)
        workload_free(&k->timed[i]);
    oracle_close(&k->oracle);
    problem_free(&k->problem);
    k->name[0] = '\0';
}

static pscan_status make_workload(worker *k, workload *w, workload_options options)
{
    workload_free(w);
    pscan_status status = workload_create(w, k->ps, k->queue, &k->problem, options);
    if (status)
        workload_free(w);
    return status;
}

static pscan_status load_problem(worker *k, const request *r)
{
    if (strcmp(k->name, r->problem) == 0 && k->shape == r->shape)
        return PSCAN_OK;
    drop_problem(k);
    TRY(problem_parse(r->problem, k->source, NULL, &k->problem));
    TRY(oracle_open(&k->oracle, k->ps, k->queue, &k->problem, r->shape));
    for (unsigned i = 0; i < AWKWARD_CALLS; i++) {
        TRY(make_workload(k, &k->awkward[i], awkward_call(&k->problem, r->shape, i)));
        TRY(workload_expect(&k->awkward[i], oracle_for(&k->oracle, &k->awkward[i])));
    }
    memcpy(k->name, r->problem, sizeof k->name);
    k->shape = r->shape;
    return PSCAN_OK;
}

static pscan_status timed_workload(worker *k, uint64_t elements, workload **out)
{
    workload_options options = typical_call(k->shape, elements);
    for (*out = k->timed; *out < k->timed + KEPT_SIZES; ++*out)
        if ((*out)->problem && (*out)->options.seed == options.seed)
            return PSCAN_OK;
    *out = &k->timed[k->next_timed++ % KEPT_SIZES];
    return make_workload(k, *out, options);
}

static pscan_status plan_for(worker *k, const char *variant, pscan_plan **plan)
{
    int i = 0;
    while (i < KEPT_PLANS - 1 && k->plans[i] && strcmp(k->plans[i]->wish, variant) != 0)
        i++;
    *plan = k->plans[i];
    if (!*plan || strcmp((*plan)->wish, variant) != 0) {
        TRY(plan_create_pinned(k->ps, &k->problem, variant, plan));
        pscan_plan_destroy(k->plans[i]);
    }
    memmove(k->plans + 1, k->plans, i * sizeof(pscan_plan *));
    k->plans[0] = *plan;
    return PSCAN_OK;
}

static pscan_status verify(worker *k, const char *variant, workload *calls, size_t count,
                           reply *out)
{
    pscan_plan *plan;
    bool wrong = false;
    TRY(plan_for(k, variant, &plan));
    for (size_t i = 0; i < count && !wrong; i++)
        TRY(workload_verify(&calls[i], plan, &wrong));
    if (wrong)
        out->outcome = OUTCOME_WRONG;
    return PSCAN_OK;
}

typedef struct {
    pscan_plan *plan; /* it is pinned, so pscan_run_args takes it to the device */
    pscan_host_args args;
} host_call;

static pscan_status run_on_the_host(void *data)
{
    const host_call *c = data;
    host_arrays arrays;
    TRY(check_host_args(&c->plan->problem, &c->args, &arrays));
    host_run(&c->plan->host, &arrays);
    return PSCAN_OK;
}

static pscan_status run_through_the_device(void *data)
{
    const host_call *c = data;
    return pscan_run_args(c->plan, &c->args);
}

/* Both ways with host arrays, for the size at which the device takes over. */
static pscan_status time_host_arrays(workload *w, pscan_plan *plan, double kernel_time, reply *out)
{
    unsigned char *memory[ARRAY_ROLES];
    if (!plan->host.problem)
        return PSCAN_OK;
    pscan_status status = workload_copy_written(w, memory);
    if (!status) {
        host_call call = {plan, workload_on_host(w, memory)};
        runner runners[] = {{.call = run_on_the_host, .data = &call},
                            {.call = run_through_the_device, .data = &call}};
        status = race(runners, 2, (race_rules){2, 9, 0.01, false});
        out->host_time = runners[0].microseconds;
        out->transfer_time = MAX(runners[1].microseconds - kernel_time, 0.001);
    }
    workload_free_written(w, memory);
    return status;
}

static pscan_status run_race(worker *k, const request *r, workload *w, reply *out)
{
    plan_call calls[HEAT_SIZE];
    runner runners[HEAT_SIZE + 1];
    bool is_final = r->kind == ASK_FINAL;
    for (unsigned i = 0; i < r->variant_count; i++) {
        calls[i].w = w;
        TRY(plan_for(k, r->variants[i], &calls[i].plan));
        runners[i] = plan_runner(&calls[i]);
    }
    out->bytes = workload_traffic(w);
    if (is_final)
        TRY(ceiling_tune(&k->ceiling, ceiling_task_of(w), &runners[r->variant_count]));
    TRY(race(runners, r->variant_count + is_final, r->rules));
    for (unsigned i = 0; i < r->variant_count; i++)
        out->times[i] = runners[i].microseconds;
    if (!is_final)
        return PSCAN_OK;
    out->copy_time = runners[r->variant_count].microseconds;
    size_t fastest = fastest_of(runners, r->variant_count);
    return time_host_arrays(w, calls[fastest].plan, out->times[fastest], out);
}

static pscan_status time_copy(worker *k, const request *r, reply *out)
{
    runner copy;
    out->bytes = 2 * r->elements;
    TRY(ceiling_tune(&k->ceiling, ceiling_copy(out->bytes), &copy));
    TRY(race(&copy, 1, r->rules));
    out->copy_time = copy.microseconds;
    return PSCAN_OK;
}

/* What can fail through no fault of a candidate. */
static pscan_status set_up(worker *k, const request *r, workload **w, reply *out)
{
    if (r->kind == ASK_COPY)
        return time_copy(k, r, out);
    TRY(load_problem(k, r));
    if (r->kind != ASK_VERIFY)
        TRY(timed_workload(k, r->elements, w));
    if (r->kind == ASK_CHECK || (r->kind == ASK_FINAL && problem_compacts(&k->problem)))
        TRY(workload_expect(*w, oracle_for(&k->oracle, *w)));
    return PSCAN_OK;
}

static void serve(worker *k, const request *r, reply *out)
{
    workload *w = NULL;
    pscan_status status = PSCAN_OK;
    if (set_up(k, r, &w, out) != PSCAN_OK)
        out->outcome = OUTCOME_BROKEN;
    else if (r->kind == ASK_VERIFY)
        status = verify(k, r->variants[0], k->awkward, AWKWARD_CALLS, out);
    else if (r->kind == ASK_CHECK)
        status = verify(k, r->variants[0], w, 1, out);
    else if (r->kind != ASK_COPY)
        status = run_race(k, r, w, out);
    if (status)
        out->outcome = status == PSCAN_ERROR_OPENCL || status == PSCAN_ERROR_MEMORY
                           ? OUTCOME_CRASHED
                           : OUTCOME_BUILD_FAILED;
}

static pscan_status start(worker *k, unsigned device, const char *source_path)
{
    TRY(pscan_open_device(device, "", &k->ps));
    TRY(opencl_queue(k->ps->context, k->ps->device, &k->queue));
    if (source_path)
        TRY(source_file_read(source_path, &k->source));
    return ceiling_open(&k->ceiling, k->ps, k->queue);
}

int worker_main(unsigned device, const char *source_path)
{
    static worker k;
    request r;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGINT, SIG_IGN);
    keep_freed_pages();

    bool started = start(&k, device, source_path) == PSCAN_OK;
    while (recv(WORKER_SOCKET, &r, sizeof r, MSG_WAITALL) == sizeof r) {
        reply out = {.outcome = started ? OUTCOME_OK : OUTCOME_BROKEN};
        if (started)
            serve(&k, &r, &out);
        if (out.outcome)
            snprintf(out.message, sizeof out.message, "%s", pscan_error_message());
        if (send(WORKER_SOCKET, &out, sizeof out, MSG_NOSIGNAL) != sizeof out)
            break;
    }
    return 0;
}
