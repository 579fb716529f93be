/* Running and total sums within each run of equal keys. */
#include "example.h"

int main(void)
{
    const uint32_t accounts[] = {7, 7, 7, 3, 9, 9};
    const int32_t amounts[] = {10, -4, 5, 8, 1, 2};
    start();
    pscan_args args = {.count = COUNT(amounts),
                       .input = on_device(amounts, sizeof amounts),
                       .segments = on_device(accounts, sizeof accounts),
                       .output = on_device(NULL, sizeof amounts),
                       .output_count = on_device(NULL, sizeof(uint64_t))};
    pscan_problem problem = {.input = PSCAN_I32, .layout = PSCAN_BY_KEYS};
    enqueue(plan_for(problem), args);
    print_ints("running", args.output, fetch_count(args.output_count));

    problem.kind = PSCAN_REDUCE;
    enqueue(plan_for(problem), args);
    print_ints("totals", args.output, fetch_count(args.output_count));
}

// Prints: running: 10 6 11 8 1 3
// Prints: totals: 11 8 3
