#include "runtime/choice.h"

#include "runtime/kernel_fit.h"
#include "runtime/opencl.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void release_kernels(choice *c)
{
    for (unsigned i = 0; i < MAX_KERNELS; i++) {
        if (c->kernels[i])
            clReleaseKernel(c->kernels[i]);
        c->kernels[i] = NULL;
        c->absent_arguments[i] = 0;
    }
    recipe_free(&c->recipe);
}

void choice_free(choice *c)
{
    for (choice *next; c; c = next) {
        next = c->next;
        release_kernels(c);
        free(c);
    }
}

static pscan_status build(pscan_context *ps, const gen_request *request, choice *c,
                          device_limits *learnt)
{
    cl_program program;
    release_kernels(c);
    TRY(generator_emit(ps->generator, request, c->variant, &c->recipe));
    TRY(context_program(ps, c->recipe.code, &program));
    for (unsigned i = 0; i < c->recipe.kernel_count; i++) {
        cl_int code;
        c->kernels[i] = clCreateKernel(program, c->recipe.kernels[i], &code);
        TRY(opencl_status(code, "clCreateKernel"));
    }
    for (const recipe_step *s = c->recipe.steps; s < c->recipe.steps + c->recipe.step_count; s++)
        TRY(check_kernel_fits(ps, c->kernels[s->kernel], s, learnt));
    return PSCAN_OK;
}

static pscan_status build_wish(pscan_context *ps, gen_request request, const char *wish, choice *c)
{
    device_limits limits = *request.limits;
    request.limits = &limits;
    for (;;) {
        const device_limits before = limits;
        TRY(generator_complete(ps->generator, &request, wish, c->variant));
        pscan_status status = build(ps, &request, c, &limits);
        if (!status ||
            (limits.max_group_size >= before.max_group_size &&
             limits.sub_groups == before.sub_groups && limits.shuffles == before.shuffles))
            return status;
    }
}

static pscan_status try_out(choice_check check, const gen_request *request, choice *c)
{
    return check.run ? check.run(check.plan, request, c) : PSCAN_OK;
}

static void explain(choice *c, const gen_request *request, const char *origin, const char *detail)
{
    char name[PROBLEM_NAME_BYTES];
    problem_name(request->problem, name);
    snprintf(c->explanation, sizeof c->explanation,
             "%s: %s for %s (%s%s, around %" PRIu64 " elements); %s", origin, c->variant, name,
             shape_name(request->shape), request->form.is_strided ? ", strided" : "",
             size_class_elements(request->problem, request->size_class), detail);
}

static pscan_status build_winner(pscan_context *ps, const gen_request *request, const winner *w,
                                 choice_check check, choice *c)
{
    char name[PROBLEM_NAME_BYTES], detail[DETAIL_BYTES];
    device_limits unused;
    problem_name(request->problem, name);
    bool own = strcmp(w->problem, name) == 0 && !request->form.is_strided;
    TRY((own ? generator_complete : generator_adapt)(ps->generator, request, w->variant,
                                                     c->variant));
    TRY(build(ps, request, c, &unused));

    bool same_source = c->recipe.source_hash == w->source_hash;
    if (!same_source || !w->same_driver)
        TRY(try_out(check, request, c));
    const char *caveat = request->form.is_strided ? ", tuned on packed arrays" : "";
    if (!w->same_driver)
        caveat = ", tuned under another driver";
    else if (own && !same_source)
        caveat = ", whose kernel has changed since it was tuned";
    snprintf(detail, sizeof detail, "the winner of %s in %.1000s%s", w->problem,
             ps->winners.paths[w->file], caveat);
    explain(c, request, same_source && w->same_driver ? "tuned" : "borrowed", detail);
    return PSCAN_OK;
}

/* Whether another variant could do better. A passing fault must not cost a plan its best one. */
static bool is_fault_of_variant(pscan_status status)
{
    return status && status != PSCAN_ERROR_MEMORY && status != PSCAN_ERROR_OPENCL;
}

/* Tries each other algorithm in order of preference, and then its other forms. If all fail, the
 * error is the default's. */
static pscan_status build_fallback(pscan_context *ps, const gen_request *request,
                                   pscan_status failure, choice_check check, choice *c,
                                   char *reason, size_t room)
{
    char failed[VARIANT_BYTES], cause[ERROR_MESSAGE_BYTES];
    variant_list others;
    memcpy(failed, c->variant, sizeof failed);
    snprintf(cause, sizeof cause, "%s", pscan_error_message());
    TRY(generator_starts(ps->generator, request, &others));
    pscan_status status = failure;
    for (size_t i = 1; i < others.count && is_fault_of_variant(status); i++) {
        device_limits unused;
        memcpy(c->variant, others.items[i], VARIANT_BYTES);
        status = build(ps, request, c, &unused);
        if (!status)
            status = try_out(check, request, c);
    }
    free(others.items);
    if (is_fault_of_variant(status))
        return fail(failure, "%s", cause);
    size_t used = strlen(reason);
    snprintf(reason + used, room - used, "; a fallback, since %s failed: %.300s", failed, cause);
    return status;
}

static pscan_status build_best(pscan_context *ps, const gen_request *request, choice_check check,
                               choice *c)
{
    const winner_table *table = &ps->winners;
    const winner *w = winners_find(table, request);
    char reason[DETAIL_BYTES];
    snprintf(reason, sizeof reason, "no winner fits%s%s", table->remarks[0] ? ": " : "",
             table->remarks);
    if (w) {
        pscan_status status = build_winner(ps, request, w, check, c);
        if (!is_fault_of_variant(status))
            return status;
        snprintf(reason, sizeof reason, "the winner in %.600s was passed over: %.600s",
                 table->paths[w->file], pscan_error_message());
    }
    pscan_status status = build_wish(ps, *request, "", c);
    if (!status)
        status = try_out(check, request, c);
    if (is_fault_of_variant(status))
        status = build_fallback(ps, request, status, check, c, reason, sizeof reason);
    TRY(status);
    explain(c, request, "default", reason);
    return PSCAN_OK;
}

static void log_choice(const pscan_context *ps, const gen_request *request, const choice *c)
{
    cl_device_id devices[MAX_DEVICES];
    unsigned count = 0, index = 0;
    device_list(devices, &count);
    while (index + 1 < count && devices[index] != ps->device)
        index++;
    char name[PROBLEM_NAME_BYTES];
    pscan_problem p = *request->problem;
    /* The tuner cannot make up hook parameters, so such a problem borrows a plain one's winner. */
    if (p.parameters) {
        p.hooks = 0;
        if (p.op != PSCAN_CUSTOM_OP && !p.value_size)
            p.source = NULL;
    }
    problem_name(&p, name);
    bool named = ps->winners.named;
    fprintf(stderr, "pscan: %s\npscan: to tune it: pscan-tune --device %u --problem %s%s%s%s%s\n",
            c->explanation, index, name, p.source ? " --source FILE" : "", named ? " --db '" : "",
            named ? ps->winners.paths[0] : "", named ? "'" : "");
}

pscan_status choice_make(pscan_context *ps, gen_request request, const char *wish,
                         choice_check check, choice **out)
{
    choice *c = calloc(1, sizeof *c);
    if (!c)
        return fail_no_memory();
    c->form = request.form;
    pscan_status status =
        wish ? build_wish(ps, request, wish, c) : build_best(ps, &request, check, c);
    if (status) {
        choice_free(c);
        return status;
    }
    if (wish)
        explain(c, &request, "default", "set by the caller");
    else if (ps->logs)
        log_choice(ps, &request, c);
    *out = c;
    return PSCAN_OK;
}
