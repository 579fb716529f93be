/* Draws from a discrete distribution by searching its CDF. The search is sound because a running
 * sum of weights never decreases, and a weight of zero never moves it. */
#include "example.h"

int main(void)
{
    const float weights[] = {0.1F, 0, 0.4F, 0.2F, 0, 0.3F};
    enum { DRAWS = 10 };
    float cdf[COUNT(weights)], total;
    check(pscan_run(plan_for((pscan_problem){.input = PSCAN_F32}), weights, cdf, COUNT(weights),
                    NULL, &total));

    printf("drawn:");
    size_t index = 0;
    for (int draw = 0; draw < DRAWS; draw++) {
        while (cdf[index] <= ((float)draw + 0.5F) / DRAWS * total)
            index++;
        printf(" %zu", index);
    }
    putchar('\n');
}

// Prints: drawn: 0 2 2 2 2 3 3 5 5 5
