/* "Summing 16M ints into a long overflows or is slow." Name the wider output: each int is widened
 * as it is loaded, so the sum is exact and the array is read once. */
#include "example.h"

enum { LENGTH = 1 << 24 };
static int32_t x[LENGTH];

int main(void)
{
    int64_t sum, by_loop = 0;
    for (int i = 0; i < LENGTH; i++)
        by_loop += x[i] = INT32_MAX - i % 3;
    pscan_problem problem = {.kind = PSCAN_REDUCE, .input = PSCAN_I32, .output = PSCAN_I64};
    check(pscan_run(plan_for(problem), x, &sum, LENGTH, NULL, NULL));
    printf("pscan %lld, a loop %lld\n", (long long)sum, (long long)by_loop);
}

// Prints: pscan 36028796985409537, a loop 36028796985409537
