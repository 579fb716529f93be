/* What the examples share. It exits on any error, and frees nothing. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <pscan.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static inline void check(pscan_status status)
{
    if (status != PSCAN_OK) {
        fprintf(stderr, "%s\n", pscan_error_message());
        exit(1);
    }
}

/* Device 0, opened on first use. */
static inline pscan_context *device(void)
{
    static pscan_context *ps;
    if (!ps)
        check(pscan_open_device(0, NULL, &ps));
    return ps;
}

static inline pscan_plan *plan_for(pscan_problem problem)
{
    pscan_plan *plan;
    check(pscan_plan_create(device(), &problem, &plan));
    return plan;
}

static inline void run(pscan_problem problem, pscan_host_args args)
{
    check(pscan_run_args(plan_for(problem), &args));
}

static inline void print_ints(const char *label, const int32_t *values, size_t count)
{
    printf("%s:", label);
    for (size_t i = 0; i < count; i++)
        printf(" %d", values[i]);
    putchar('\n');
}

static inline void print_floats(const char *label, const float *values, size_t count)
{
    printf("%s:", label);
    for (size_t i = 0; i < count; i++)
        printf(" %g", values[i]);
    putchar('\n');
}

#endif
