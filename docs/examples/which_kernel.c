/* Scans a large array, and says which kernel did it and where that choice came from. */
#include <pscan.h>
#include <stdio.h>

enum { LENGTH = 1 << 24 };
static int x[LENGTH];

int main(void)
{
    pscan_context *ps;
    pscan_plan *plan;
    char kernel[1024];
    for (int i = 0; i < LENGTH; i++)
        x[i] = 1;
    if (pscan_open_device(0, NULL, &ps) ||
        pscan_plan_create(ps, &(pscan_problem){.input = PSCAN_I32}, &plan) ||
        pscan_run(plan, x, x, LENGTH, NULL, NULL) ||
        pscan_explain(plan, &(pscan_args){.count = LENGTH}, kernel, sizeof kernel) < 0) {
        fprintf(stderr, "%s\n", pscan_error_message());
        return 1;
    }
    printf("running sums: %d %d %d ... %d\n%s\n", x[0], x[1], x[2], x[LENGTH - 1], kernel);
    pscan_plan_destroy(plan);
    pscan_close(ps);
}

// Prints: running sums: 1 2 3 ... 16777216
// Prints: *: algorithm=* for inclusive:sum:i32 *
