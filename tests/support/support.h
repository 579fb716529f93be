/* What the C tests share: one device, and checks against the host implementation. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include "runtime/opencl.h"
#include "tuner/check/comparison.h"
#include "tuner/check/numbers.h"
#include "tuner/check/random.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#undef fail /* cmocka has its own */
#include <cmocka.h>

/* Tells the analyser that these leave the test. */
#undef skip
#undef fail
#define skip() (_skip(__FILE__, __LINE__), abort())
#define fail() (_fail(__FILE__, __LINE__), abort())

/* Says which case of the running test is left out, and why. tests/run counts and names it. */
void skip_case(const char *format, ...) __attribute__((format(printf, 1, 2)));
extern unsigned skipped_cases;

/* Leaves the test. A bare skip() may follow only what has given the reason already. */
#define skip_test(...) (skip_case(__VA_ARGS__), skip())

/* The device $TEST_DEVICE (default 0), with no database. Set by open_device. Host arrays
 * always go to it, unless a test has set $PSCAN_DEVICE_FROM. */
extern pscan_context *ps;
extern cl_command_queue queue;

int open_device(void **state);
int close_device(void **state);
#define RUN_ON_DEVICE(tests) cmocka_run_group_tests_name(__FILE__, tests, open_device, close_device)

#define assert_ok(call)                                                                            \
    do {                                                                                           \
        if ((call) != PSCAN_OK)                                                                    \
            fail_msg("%s: %s", #call, pscan_error_message());                                      \
    } while (0)

#define assert_contains(text, excerpt)                                                             \
    do {                                                                                           \
        if (!strstr(text, excerpt))                                                                \
            fail_msg("'%s' is not in '%s'", excerpt, text);                                        \
    } while (0)

#define assert_refused(call, status, excerpt)                                                      \
    do {                                                                                           \
        assert_int_equal(call, status);                                                            \
        assert_contains(pscan_error_message(), excerpt);                                           \
    } while (0)

/* An integer from the environment. */
unsigned setting(const char *name, unsigned otherwise);

/* $TEST_LIMIT caps the elements of a call, for slow simulators. */
uint64_t within_limit(uint64_t elements);

/* A plan for a named problem; `wish` pins a variant, and NULL leaves the choice to the runtime. */
pscan_plan *plan_named(const char *problem, const char *wish);

/* The devices of gen/targets.h. */
enum { TARGET_COUNT = 7 };
extern const char *const target_names[TARGET_COUNT];

enum { MAX_ALGORITHMS = 32 };
typedef struct {
    size_t count;
    char names[MAX_ALGORITHMS][IDENTIFIER_BYTES];
} algorithm_list;

/* All that the generator has, whether or not it offers them. */
algorithm_list all_algorithms(void);

typedef enum { RUNS_HERE, RUNS_ELSEWHERE, RUNS_NOWHERE } where;

/* Completes a wish for this device. If only one of the targets can meet it, that is a skip_case. */
where find_variant(const char *problem, const char *wish, shape which, unsigned size_class,
                   char variant[VARIANT_BYTES]);

/* NULL, after a skip_case, if this device cannot run the variant but one of the targets can. A
 * wish that no target can meet, such as an unknown algorithm or parameter, fails the test. */
pscan_plan *plan_if_possible(const char *problem, const char *wish, shape which);

/* A numeric setting of a variant, or 0. */
uint64_t setting_of(const char *variant, const char *name);

/* Runs a workload for `problem` (NULL: the plan's own) and fails the test on any difference. */
void check_call(pscan_plan *plan, const pscan_problem *problem, workload_options options);

/* The same with the plan's own problem; if `impatient`, waiting groups give up at once. */
void check_impatient_call(pscan_plan *plan, workload_options options, bool impatient);

/* Options drawn from a seed. */
workload_options random_options(dimensions size, uint64_t *random);

/* A built-in problem, resolved. */
pscan_problem random_problem(pscan_layout layout, bool selects, uint64_t *random);

/* Of this shape, with about that many elements or fewer. */
dimensions random_dimensions(const pscan_problem *problem, shape which, uint64_t elements,
                             uint64_t *random);

/* A shape that the layout has; the seeds take turns. */
shape shape_for_seed(pscan_layout layout, unsigned seed);

/* An algorithm's default, moved a few random steps. */
void random_variant(const gen_request *request, uint64_t *random, char variant[VARIANT_BYTES]);

/* Gives the options strides. Those with the same `form` seed need the same kernels, unless a
 * dimension has only one index. */
void add_strides(const pscan_problem *problem, workload_options *o, uint64_t form,
                 uint64_t *random);

cl_command_queue new_queue(bool in_order);
cl_mem buffer_with(const void *data, size_t bytes);
void read_buffer(cl_mem buffer, void *data, size_t bytes);

/* Runs a plan on host arrays through pscan_enqueue. `args` gives all but input and output. */
void enqueue_on(pscan_plan *plan, pscan_args args, const void *input, void *output);

/* A folder that the test runner removes. The path lasts until the next call. */
const char *scratch_path(const char *name);

#endif
