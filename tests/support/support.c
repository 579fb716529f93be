#include "tests/support/support.h"

#include "gen/targets.h"

#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

pscan_context *ps;
cl_command_queue queue;
unsigned skipped_cases;
const char *const target_names[TARGET_COUNT] = {
    "cpu", "cpu-avx512", "nvidia", "amd", "gpu-sub-groups", "gpu", "minimal"};

void skip_case(const char *format, ...)
{
    char reason[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    printf("# skip: %.*s\n", (int)strcspn(reason, "\n"), reason);
    fflush(stdout);
    skipped_cases++;
}

unsigned setting(const char *name, unsigned otherwise)
{
    const char *text = getenv(name);
    return text && *text ? (unsigned)strtoul(text, NULL, 10) : otherwise;
}

uint64_t within_limit(uint64_t elements)
{
    uint64_t limit = setting("TEST_LIMIT", UINT32_MAX);
    return elements <= limit ? elements : limit - elements % (limit / 2);
}

int open_device(void **state)
{
    setenv("PSCAN_DEVICE_FROM", "0", false);
    if (pscan_open_device(setting("TEST_DEVICE", 0), "", &ps) ||
        opencl_queue(ps->context, ps->device, &queue)) {
        print_error("%s\n", pscan_error_message());
        return 1;
    }
    return 0;
}

int close_device(void **state)
{
    release_queue(&queue);
    pscan_close(ps);
    return 0;
}

pscan_plan *plan_named(const char *problem, const char *wish)
{
    pscan_problem given;
    pscan_plan *plan = NULL;
    assert_ok(problem_parse_words(problem, &given));
    assert_ok(plan_create_pinned(ps, &given, wish, &plan));
    return plan;
}

/* False if a rule or a need is not met. An error in a template fails the test. */
static bool complete(gen_request request, const char *wish, char variant[VARIANT_BYTES])
{
    pscan_status status = generator_complete(ps->generator, &request, wish, variant);
    if (status && status != PSCAN_ERROR_ARGUMENT && status != PSCAN_ERROR_UNSUPPORTED)
        fail_msg("%s", pscan_error_message());
    return !status;
}

where find_variant(const char *problem, const char *wish, shape which, unsigned size_class,
                   char variant[VARIANT_BYTES])
{
    pscan_problem resolved;
    char reason[400];
    assert_ok(problem_parse(problem, NULL, NULL, &resolved));
    gen_request request = {&resolved, which, size_class, &ps->info.limits, .only = NULL};
    if (complete(request, wish, variant))
        return RUNS_HERE;
    snprintf(reason, sizeof reason, "%s", pscan_error_message());
    for (size_t i = 0; i < TARGET_COUNT; i++) {
        request.limits = target_named(target_names[i]);
        if (complete(request, wish, variant)) {
            skip_case("this device cannot run %s (%s) with '%s': %s", problem, shape_name(which),
                      wish, reason);
            return RUNS_ELSEWHERE;
        }
    }
    set_error_message("%s", reason);
    return RUNS_NOWHERE;
}

pscan_plan *plan_if_possible(const char *problem, const char *wish, shape which)
{
    char variant[VARIANT_BYTES];
    where runs = find_variant(problem, wish, which, 0, variant);
    if (runs == RUNS_NOWHERE)
        fail_msg("no device can run %s with '%s': %s", problem, wish, pscan_error_message());
    return runs == RUNS_HERE ? plan_named(problem, variant) : NULL;
}

/* The generator lists them when it refuses an unknown one. */
algorithm_list all_algorithms(void)
{
    algorithm_list list = {0};
    pscan_problem problem;
    generator *gen = NULL;
    char variant[VARIANT_BYTES];
    assert_ok(problem_parse("inclusive:sum:u32", NULL, NULL, &problem));
    assert_ok(generator_open(&gen));
    gen_request request = {&problem, SHAPE_FLAT, 0, target_named("cpu"), .only = NULL};
    assert_refused(generator_complete(gen, &request, "algorithm=_", variant), PSCAN_ERROR_ARGUMENT,
                   "(one of ");
    const char *name = strstr(pscan_error_message(), "(one of ") + strlen("(one of ");
    for (size_t length; (length = strcspn(name, ",)"));
         name += length + strspn(name + length, ", ")) {
        assert_in_range(list.count, 0, MAX_ALGORITHMS - 1);
        snprintf(list.names[list.count++], sizeof *list.names, "%.*s", (int)length, name);
    }
    generator_close(gen);
    assert_int_not_equal(list.count, 0);
    return list;
}

uint64_t setting_of(const char *variant, const char *name)
{
    char key[64];
    snprintf(key, sizeof key, ",%s=", name);
    const char *found = strstr(variant, key);
    return found ? strtoull(found + strlen(key), NULL, 10) : 0;
}

void check_call(pscan_plan *plan, const pscan_problem *problem, workload_options options)
{
    workload w;
    bool wrong = false;
    char name[PROBLEM_NAME_BYTES];
    pscan_status status =
        workload_create(&w, ps, queue, problem ? problem : &plan->problem, options);
    if (!status)
        status = workload_verify(&w, plan, &wrong);
    workload_free(&w);
    problem_name(&plan->problem, name);
    if (status || wrong)
        fail_msg("%s with %s, seed %" PRIu64 ", init %d, lengths %d, grid %" PRIu64
                 ", lower_count %d, polls %u: %s",
                 name, plan->wish ? plan->wish : "its default", options.seed, options.init,
                 options.lengths, options.segment_grid, options.lower_count, plan->poll_limit,
                 pscan_error_message());
}

void check_impatient_call(pscan_plan *plan, workload_options options, bool impatient)
{
    /* A waiter that stands in reads ahead in place, which a race detector reports. */
    bool may_give_up = !options.in_place || !setting("TEST_RACE_DETECTOR", 0);
    plan->poll_limit = may_give_up ? impatient : UINT32_MAX;
    check_call(plan, NULL, options);
}

workload_options random_options(dimensions size, uint64_t *random)
{
    uint64_t bits = next_random(random);
    return (workload_options){
        .size = size,
        .seed = next_random(random) % 1000000,
        .lengths = (segment_lengths)random_below(random, LENGTHS_COUNT),
        .init = (init_kind)(bits & 3),
        .offsets = bits >> 2 & 1,
        .in_place = bits >> 3 & 1,
        .total = bits >> 4 & 1,
        .output_count = bits >> 5 & 1,
        .lower_count = (bits >> 6 & 7) == 0,
        .special_values = (bits >> 9 & 3) == 0,
    };
}

cl_command_queue new_queue(bool in_order)
{
    cl_int code;
    cl_command_queue made = clCreateCommandQueue(
        ps->context, ps->device, in_order ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &code);
    assert_int_equal(code, CL_SUCCESS);
    return made;
}

cl_mem buffer_with(const void *data, size_t bytes)
{
    cl_mem buffer = NULL;
    assert_ok(
        opencl_buffer(ps->context, data ? CL_MEM_COPY_HOST_PTR : 0, bytes, (void *)data, &buffer));
    return buffer;
}

void read_buffer(cl_mem buffer, void *data, size_t bytes)
{
    assert_ok(OPENCL(clEnqueueReadBuffer, queue, buffer, CL_TRUE, 0, bytes, data, 0, NULL, NULL));
}

static size_t bytes_of(const pscan_plan *plan, const pscan_args *args, array_role role)
{
    const pscan_problem *p = &plan->problem;
    array_need need = array_need_of(p, dimensions_of(p, args), role);
    return need.elements * type_bytes(p, need.type);
}

void enqueue_on(pscan_plan *plan, pscan_args args, const void *input, void *output)
{
    size_t input_bytes = bytes_of(plan, &args, ARRAY_INPUT);
    size_t output_bytes = bytes_of(plan, &args, ARRAY_OUTPUT);
    args.input.buffer = input && input_bytes ? buffer_with(input, input_bytes) : NULL;
    args.output.buffer = output ? buffer_with(output, output_bytes) : NULL;
    assert_ok(pscan_enqueue(plan, queue, &args, 0, NULL, NULL));
    if (output)
        read_buffer(args.output.buffer, output, output_bytes);
    release_buffer(&args.input.buffer);
    release_buffer(&args.output.buffer);
}

const char *scratch_path(const char *name)
{
    static char path[PATH_MAX];
    const char *folder = getenv("TEST_SCRATCH");
    snprintf(path, sizeof path, "%s/%d-%s", folder ? folder : P_tmpdir, (int)getpid(), name);
    return path;
}
