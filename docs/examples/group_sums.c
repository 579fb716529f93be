/* Running and total sums within each run of equal keys. */
#include "example.h"

int main(void)
{
    const uint32_t accounts[] = {7, 7, 7, 3, 9, 9};
    const int32_t amounts[] = {10, -4, 5, 8, 1, 2};
    int32_t sums[COUNT(amounts)];
    uint64_t how_many;
    const pscan_host_args args = {.count = COUNT(amounts),
                                  .input = amounts,
                                  .segments = accounts,
                                  .output = sums,
                                  .output_count = &how_many};
    pscan_problem problem = {.input = PSCAN_I32, .layout = PSCAN_BY_KEYS};
    run(problem, args);
    print_ints("running", sums, how_many);

    problem.kind = PSCAN_REDUCE;
    run(problem, args);
    print_ints("totals", sums, how_many);
}

// Prints: running: 10 6 11 8 1 3
// Prints: totals: 11 8 3
