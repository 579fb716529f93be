#include "runtime/choice.h"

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
    }
    recipe_free(&c->recipe);
}

void choice_free(choice *c)
{
    if (c)
        release_kernels(c);
    free(c);
}

/* Only a built kernel knows its largest group. Lowers *max_group_size if one is too small. */
static pscan_status check_group_sizes(pscan_context *ps, const choice *c, uint64_t *max_group_size)
{
    for (unsigned i = 0; i < c->recipe.step_count; i++) {
        const recipe_step *step = &c->recipe.steps[i];
        size_t allowed;
        /* NVIDIA compiles for reqd_work_group_size, whatever it answers here. */
        if (ps->info.limits.ptx)
            break;
        TRY(OPENCL(clGetKernelWorkGroupInfo, c->kernels[step->kernel], ps->device,
                   CL_KERNEL_WORK_GROUP_SIZE, sizeof allowed, &allowed, NULL));
        if (allowed < step->group_size) {
            *max_group_size = allowed;
            return fail(PSCAN_ERROR_UNSUPPORTED,
                        "the kernel runs in groups of at most %zu, not %zu", allowed,
                        step->group_size);
        }
    }
    return PSCAN_OK;
}

static pscan_status build(pscan_context *ps, const gen_request *request, choice *c,
                          uint64_t *max_group_size)
{
    cl_program program;
    release_kernels(c);
    TRY(generator_emit(ps->generator, request, c->variant, &c->recipe));
    TRY(context_program(ps, c->recipe.source, &program));
    for (unsigned i = 0; i < c->recipe.kernel_count; i++) {
        cl_int code;
        c->kernels[i] = clCreateKernel(program, c->recipe.kernels[i], &code);
        TRY(opencl_status(code, "clCreateKernel"));
    }
    return check_group_sizes(ps, c, max_group_size);
}

static pscan_status build_wish(pscan_context *ps, gen_request request, const char *wish, choice *c)
{
    device_limits limits = *request.limits;
    request.limits = &limits;
    for (;;) {
        uint64_t tried_size = limits.max_group_size;
        TRY(generator_complete(ps->generator, &request, wish, c->variant));
        pscan_status status = build(ps, &request, c, &limits.max_group_size);
        if (!status || limits.max_group_size >= tried_size)
            return status;
    }
}

static void explain(choice *c, const gen_request *request, const char *origin, const char *detail)
{
    char name[PROBLEM_NAME_BYTES];
    problem_name(request->problem, name);
    snprintf(c->explanation, sizeof c->explanation,
             "%s: %s for %s (%s, around %" PRIu64 " elements); %.1400s", origin, c->variant, name,
             shape_name(request->shape), size_class_elements(request->problem, request->size_class),
             detail);
}

static pscan_status build_winner(pscan_context *ps, const gen_request *request, const winner *w,
                                 choice *c)
{
    char name[PROBLEM_NAME_BYTES], detail[1400];
    uint64_t unused;
    problem_name(request->problem, name);
    bool own = strcmp(w->problem, name) == 0;
    TRY((own ? generator_complete : generator_adapt)(ps->generator, request, w->variant,
                                                     c->variant));
    TRY(build(ps, request, c, &unused));

    bool same_source = c->recipe.source_hash == w->source_hash;
    const char *caveat = "";
    if (!w->same_driver)
        caveat = ", tuned under another driver";
    else if (own && !same_source)
        caveat = ", whose kernel has changed since it was tuned";
    snprintf(detail, sizeof detail, "the winner of %s in %.1000s%s", w->problem,
             ps->winners.paths[w->file], caveat);
    explain(c, request, same_source && w->same_driver ? "tuned" : "borrowed", detail);
    return PSCAN_OK;
}

static pscan_status build_best(pscan_context *ps, const gen_request *request, choice *c)
{
    const winner_table *table = &ps->winners;
    const winner *w = winners_find(table, request);
    char reason[1400];
    snprintf(reason, sizeof reason, "no winner fits%s%s", table->remarks[0] ? ": " : "",
             table->remarks);
    if (w) {
        pscan_status status = build_winner(ps, request, w, c);
        /* A passing fault must not cost the plan its winner for good. */
        if (!status || status == PSCAN_ERROR_MEMORY || status == PSCAN_ERROR_OPENCL)
            return status;
        snprintf(reason, sizeof reason, "the winner in %.600s was passed over: %.600s",
                 table->paths[w->file], pscan_error_message());
    }
    TRY(build_wish(ps, *request, "", c));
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

pscan_status choice_make(pscan_context *ps, gen_request request, const char *wish, choice **out)
{
    choice *c = calloc(1, sizeof *c);
    if (!c)
        return fail_no_memory();
    pscan_status status = wish ? build_wish(ps, request, wish, c) : build_best(ps, &request, c);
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
