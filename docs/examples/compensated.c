/* A compensated sum: nearly twice the precision of f32, on devices with no f64 too. The operator is
 * in a file, so that it can be tuned:
 *   pscan-tune --source compensated.cl --problem reduce:custom:custom:size=8 */
#include "example.h"

int main(void)
{
    const float pairs[][2] = {{1e8F, 0}, {1, 0}, {1, 0}, {-1e8F, 0}, {0.5F, 0}};
    static char source[4096];
    FILE *file = fopen("compensated.cl", "r");
    if (!file || !fread(source, 1, sizeof source - 1, file))
        return perror("compensated.cl"), 1;
    fclose(file);

    float sum[2];
    pscan_plan *plan = plan_for((pscan_problem){.kind = PSCAN_REDUCE,
                                                .op = PSCAN_CUSTOM_OP,
                                                .input = PSCAN_CUSTOM_TYPE,
                                                .source = source,
                                                .value_size = sizeof sum});
    check(pscan_run(plan, pairs, sum, COUNT(pairs), NULL, NULL));
    printf("plain %g, compensated %g\n", sum[0], sum[0] + sum[1]);
}

// Prints: plain 0.5, compensated 2.5
