#include <pscan.h>
#include <stdio.h>

int main(void)
{
    int x[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    pscan_context *ps;
    pscan_plan *plan;
    if (pscan_open_device(0, NULL, &ps) ||
        pscan_plan_create(ps, &(pscan_problem){.input = PSCAN_I32}, &plan) ||
        pscan_run(plan, x, x, 8, NULL, NULL))
        return puts(pscan_error_message()), 1;
    printf("%d %d %d ... %d\n", x[0], x[1], x[2], x[7]);
}

// Prints: 1 3 6 ... 36
