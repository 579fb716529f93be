/* Run-length encoding: with the data as its own keys, a sum of ones gives each run's length, and
 * its maximum gives the value. */
#include "example.h"

int main(void)
{
    const uint32_t data[] = {4, 4, 4, 1, 8, 8, 4, 4};
    start();
    pscan_array keys = on_device(data, sizeof data);
    pscan_args args = {.count = COUNT(data),
                       .input = keys,
                       .segments = keys,
                       .output = on_device(NULL, sizeof data),
                       .output_count = on_device(NULL, sizeof(uint64_t))};
    pscan_problem problem = {
        .kind = PSCAN_REDUCE, .op = PSCAN_MAX, .input = PSCAN_U32, .layout = PSCAN_BY_KEYS};
    enqueue(plan_for(problem), args);
    print_ints("values", args.output, fetch_count(args.output_count));

    problem.op = PSCAN_SUM;
    problem.source = "uint pscan_load(uint x, ulong i, pscan_env e) { return 1; }";
    problem.hooks = PSCAN_HOOK_LOAD;
    enqueue(plan_for(problem), args);
    print_ints("lengths", args.output, fetch_count(args.output_count));
}

// Prints: values: 4 1 8 4
// Prints: lengths: 3 1 2 2
