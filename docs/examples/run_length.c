/* Run-length encoding: with the data as its own keys, a sum of ones gives each run's length, and
 * its maximum gives the value. */
#include "example.h"

int main(void)
{
    const int32_t data[] = {4, 4, 4, 1, 8, 8, 4, 4}, one = 1;
    int32_t values[COUNT(data)], lengths[COUNT(data)];
    uint64_t runs;
    pscan_host_args args = {.count = COUNT(data),
                            .input = data,
                            .segments = data,
                            .output = values,
                            .output_count = &runs};
    pscan_problem problem = {
        .kind = PSCAN_REDUCE, .op = PSCAN_MAX, .input = PSCAN_I32, .layout = PSCAN_BY_KEYS};
    run(problem, args);
    print_ints("values", values, runs);

    problem.op = PSCAN_SUM;
    args.input = &one, args.output = lengths;
    args.strides = &(pscan_strides){.input.count = 0, .output.count = 1};
    run(problem, args);
    print_ints("lengths", lengths, runs);
}

// Prints: values: 4 1 8 4
// Prints: lengths: 3 1 2 2
