#include "runtime/launch.h"

#include "runtime/arguments.h"
#include "runtime/opencl.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Everything that a kernel may take; its recipe picks. */
typedef struct {
    cl_mem buffers[BUFFER_KINDS], placeholder;
    cl_ulong scalars[SCALAR_KINDS];
    cl_ulong init[MAX_VALUE_BYTES / sizeof(cl_ulong)];
    const pscan_extra *extra;
} kernel_arguments;

/* Commands that run one after another, on any kind of queue. Each waits for the event of the one
 * before, so that the last event also tells of an earlier failure. */
typedef struct {
    cl_command_queue queue;
    cl_uint wait_count; /* for the next command */
    const cl_event *wait_list;
    event_log *log;
    cl_event last, next;
    bool has_written; /* a command that writes the caller's arrays is enqueued */
} chain;

static void let_go_of_last(chain *commands)
{
    if (commands->log && commands->last)
        *event_log_next(commands->log) = commands->last;
    else
        release_event(&commands->last);
}

/* PoCL 3 never starts a command that waits for one which had failed already. */
static pscan_status check_chain(const chain *commands)
{
    return commands->last ? check_has_not_failed(commands->last) : PSCAN_OK;
}

static pscan_status advance(chain *commands, pscan_status enqueued)
{
    TRY(enqueued);
    let_go_of_last(commands);
    commands->last = commands->next;
    commands->next = NULL;
    commands->wait_count = 1;
    commands->wait_list = &commands->last;
    return PSCAN_OK;
}

#define ENQUEUE(commands, wanted, function, ...)                                                   \
    advance(commands, OPENCL(function, (commands)->queue, __VA_ARGS__, (commands)->wait_count,     \
                             (commands)->wait_list, (wanted) ? &(commands)->next : NULL))

/* An absent buffer that a kernel might read is a real one, unless that is a waste of time. */
static cl_mem placeholder_of(const pscan_context *ps)
{
    return ps->info.takes_null_buffers ? NULL : ps->placeholder;
}

static bool is_null_if_absent(unsigned buffer)
{
    return buffer == ARRAY_OUTPUT || buffer == ARRAY_TOTAL || buffer == ARRAY_OUTPUT_COUNT;
}

static pscan_status set_buffers(choice *c, unsigned index, const kernel_arguments *arguments)
{
    for (cl_uint i = 0; i < c->recipe.buffer_count; i++) {
        const cl_mem *buffer = &arguments->buffers[c->recipe.buffers[i]];
        bool absent = !*buffer;
        if (absent && c->absent_arguments[index] >> i & 1)
            continue;
        if (absent)
            buffer = is_null_if_absent(c->recipe.buffers[i]) || !arguments->placeholder
                         ? NULL
                         : &arguments->placeholder;
        c->absent_arguments[index] &= ~(1U << i);
        TRY(OPENCL(clSetKernelArg, c->kernels[index], i, sizeof(cl_mem), buffer));
        c->absent_arguments[index] |= (unsigned)absent << i;
    }
    return PSCAN_OK;
}

static pscan_status set_arguments(choice *c, unsigned index, const kernel_arguments *arguments)
{
    const recipe *r = &c->recipe;
    cl_ulong given[SCALAR_KINDS + COUNT_OF(arguments->init)];
    for (unsigned i = 0; i < r->scalar_count; i++)
        given[i] = arguments->scalars[r->scalars[i]];
    memcpy(given + r->scalar_count, arguments->init, r->init_words * sizeof *given);
    TRY(set_buffers(c, index, arguments));
    TRY(OPENCL(clSetKernelArg, c->kernels[index], r->buffer_count,
               (r->scalar_count + r->init_words) * sizeof *given, given));
    for (cl_uint i = 0; i < r->parameter_count; i++)
        TRY(OPENCL(clSetKernelArg, c->kernels[index], r->buffer_count + 1 + i,
                   arguments->extra[i].size, arguments->extra[i].value));
    return PSCAN_OK;
}

/* A recipe's last step always runs. */
static pscan_status enqueue_steps(chain *commands, choice *c, dimensions size,
                                  kernel_arguments *arguments, bool wants_event)
{
    for (unsigned i = 0; i < c->recipe.setting_count; i++)
        arguments->scalars[SCALAR_SETTING + i] = formula_value(&c->recipe.settings[i], size);
    for (unsigned i = 0; i < c->recipe.step_count; i++) {
        const recipe_step *step = &c->recipe.steps[i];
        size_t items = formula_value(&step->groups, size) * step->group_size;
        if (!items)
            continue;
        arguments->scalars[SCALAR_LEVEL] = step->level;
        TRY(set_arguments(c, step->kernel, arguments));
        TRY(check_chain(commands));
        TRY(ENQUEUE(commands, wants_event || i + 1 < c->recipe.step_count, clEnqueueNDRangeKernel,
                    c->kernels[step->kernel], 1, NULL, &items, &step->group_size));
        commands->has_written |= step->writes;
    }
    return PSCAN_OK;
}

static void fill_arguments(const pscan_plan *plan, const launch_request *request,
                           kernel_arguments *arguments)
{
    const pscan_args *args = request->args;
    const dimensions size = request->call->size;
    const pscan_strides *s = &request->call->strides;
    bool has_init = args->init || args->device_init.buffer;
    const piece_place *p = &request->piece;
    *arguments = (kernel_arguments){
        .scalars = {[SCALAR_OUTER] = size.outer,
                    [SCALAR_COUNT] = size.count,
                    [SCALAR_INNER] = size.inner,
                    [SCALAR_LINES] = size.outer * size.inner,
                    [SCALAR_SEGMENT_COUNT] = size.segments,
                    [SCALAR_FIRST_INDEX] = p->first_index,
                    [SCALAR_FIRST_OUTPUT] = p->first_output,
                    [SCALAR_INDEX_STEP] = MAX(p->index_step, 1),
                    [SCALAR_POLL_LIMIT] = plan->poll_limit,
                    [SCALAR_INIT_COUNT] = p->init_count ? p->init_count : has_init,
                    [SCALAR_TOTAL_INITS] = p->init_count ? p->total_inits : has_init,
                    [SCALAR_SCALED_INITS] = p->scaled_inits,
                    [SCALAR_SCALED_TOTAL] = p->scaled_total,
                    [SCALAR_STEP] = s->input.outer,
                    s->input.count,
                    s->input.inner,
                    s->output.outer,
                    s->output.count,
                    s->output.inner,
                    s->gates.outer,
                    s->gates.count,
                    s->gates.inner},
        .placeholder = placeholder_of(plan->ps),
        .extra = args->extra,
    };
    for (array_role role = 0; role < ARRAY_ROLES; role++) {
        const pscan_array *array = array_in(args, role);
        arguments->buffers[role] = array->buffer;
        arguments->scalars[SCALAR_OFFSET + role] = array->buffer ? array->offset : 0;
        arguments->scalars[SCALAR_IS_GIVEN + role] = array->buffer != NULL;
    }
    if (args->init)
        memcpy(arguments->init, args->init, type_bytes(&plan->problem, plan->problem.accumulator));
}

static pscan_status attach_scratch(chain *commands, scratch *block, kernel_arguments *arguments)
{
    cl_mem status = block->buffers[SCRATCH_STATUS];
    if (block->epoch == LAST_EPOCH) {
        const cl_uint zero = 0;
        if (status)
            TRY(ENQUEUE(commands, true, clEnqueueFillBuffer, status, &zero, sizeof zero, 0,
                        block->bytes[SCRATCH_STATUS]));
        block->epoch = 0;
    }
    arguments->scalars[SCALAR_EPOCH] = ++block->epoch;
    arguments->buffers[BUFFER_STATUS] = status;
    arguments->buffers[BUFFER_WORK] = block->buffers[SCRATCH_WORK];
    return PSCAN_OK;
}

/* The last tile may write total while others have yet to read device_init. */
static pscan_status copy_init(chain *commands, const scratch *block, size_t value_bytes,
                              size_t bytes, kernel_arguments *arguments)
{
    cl_mem original = arguments->buffers[ARRAY_DEVICE_INIT];
    size_t origin = arguments->scalars[SCALAR_OFFSET + ARRAY_DEVICE_INIT] * value_bytes;
    arguments->buffers[ARRAY_DEVICE_INIT] = block->buffers[SCRATCH_INIT_COPY];
    arguments->scalars[SCALAR_OFFSET + ARRAY_DEVICE_INIT] = 0;
    return ENQUEUE(commands, true, clEnqueueCopyBuffer, original, block->buffers[SCRATCH_INIT_COPY],
                   origin, 0, bytes);
}

/* Makes the first command wait for `after` as well; the caller frees *list. */
static pscan_status wait_also_for(chain *commands, cl_event after, cl_event **list)
{
    *list = malloc((commands->wait_count + 1) * sizeof(cl_event));
    if (!*list)
        return fail_no_memory();
    for (cl_uint i = 0; i < commands->wait_count; i++)
        (*list)[i] = commands->wait_list[i];
    (*list)[commands->wait_count++] = after;
    commands->wait_list = *list;
    return PSCAN_OK;
}

static pscan_status launch_with_scratch(pscan_plan *plan, choice *c, const launch_request *request,
                                        const scratch_request *need, chain *commands,
                                        kernel_arguments *arguments)
{
    const pscan_problem *p = &plan->problem;
    scratch *block;
    cl_event after, *longer_list = NULL;
    scratch_pool *pool = request->pool ? request->pool : &plan->pool;
    TRY(scratch_lease(pool, need, &block, &after));
    pscan_status status = after ? wait_also_for(commands, after, &longer_list) : PSCAN_OK;
    if (!status)
        status = attach_scratch(commands, block, arguments);
    if (!status && request->total_is_init)
        status = copy_init(commands, block, type_bytes(p, p->accumulator),
                           need->bytes[SCRATCH_INIT_COPY], arguments);
    if (!status)
        status = enqueue_steps(commands, c, request->call->size, arguments, true);
    free(longer_list);
    scratch_return(pool, need, block, commands->last);
    return status;
}

void scratch_needs(const recipe *r, dimensions size, uint64_t bytes[SCRATCH_KINDS])
{
    uint64_t status = formula_value(&r->status_bytes, size);
    uint64_t work = formula_value(&r->work_bytes, size);
    bytes[SCRATCH_STATUS] = MAX(bytes[SCRATCH_STATUS], status);
    bytes[SCRATCH_WORK] = MAX(bytes[SCRATCH_WORK], work);
}

pscan_status launch(pscan_plan *plan, choice *c, const launch_request *request, cl_event *event)
{
    const pscan_problem *p = &plan->problem;
    dimensions size = request->call->size;
    scratch_request need = {
        plan->ps, request->queue, request->in_order, request->wait_count, request->wait_list, {0}};
    scratch_needs(&c->recipe, size, need.bytes);
    if (request->total_is_init)
        need.bytes[SCRATCH_INIT_COPY] =
            array_need_of(p, size, ARRAY_TOTAL).elements * type_bytes(p, p->accumulator);
    kernel_arguments arguments;
    fill_arguments(plan, request, &arguments);
    chain commands = {request->queue, request->wait_count, request->wait_list, .log = request->log};

    pthread_mutex_lock(&plan->launch_lock);
    pscan_status status =
        need.bytes[SCRATCH_STATUS] || need.bytes[SCRATCH_WORK] || request->total_is_init
            ? launch_with_scratch(plan, c, request, &need, &commands, &arguments)
            : enqueue_steps(&commands, c, size, &arguments, event || request->log);
    pthread_mutex_unlock(&plan->launch_lock);

    if (event && !status)
        *event = commands.last;
    if (!event || status || request->log)
        let_go_of_last(&commands);
    return commands.has_written ? as_incomplete(status) : status;
}

pscan_status launch_warm_up(pscan_plan *plan, choice *c, cl_command_queue queue, dimensions size,
                            scratch *block)
{
    static const cl_ulong zeros[16];
    pscan_extra extra[MAX_HOOK_PARAMETERS];
    for (unsigned i = 0; i < c->recipe.parameter_count; i++)
        extra[i] = (pscan_extra){c->recipe.parameters[i].bytes, zeros};
    /* With no lines at all, no hook runs; an ordinary empty reduction would still store one. */
    kernel_arguments arguments = {.placeholder = placeholder_of(plan->ps), .extra = extra};
    event_log log = {0};
    chain commands = {.queue = queue, .log = &log};
    pthread_mutex_lock(&plan->launch_lock);
    pscan_status status = attach_scratch(&commands, block, &arguments);
    if (!status)
        status = enqueue_steps(&commands, c, size, &arguments, true);
    pthread_mutex_unlock(&plan->launch_lock);
    let_go_of_last(&commands);
    return event_log_finish(&log, status);
}
