/* This folder holds the headers of 0.1.0 and programs written against them, which every later
 * libpscan.so.0 must run. Never edit it to suit a change. */
#ifndef RELEASED_CHECK_H
#define RELEASED_CHECK_H

#include <pscan.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, __FILE__, __LINE__, #condition)
#define INTS(...) ((const int32_t[]){__VA_ARGS__})

static inline void check(bool holds, const char *file, int line, const char *condition)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: %s (%s)\n", file, line, condition, pscan_error_message());
        exit(1);
    }
}

static inline pscan_plan *plan_for(pscan_context *ps, pscan_problem problem)
{
    pscan_plan *plan = NULL;
    CHECK(pscan_plan_create(ps, &problem, &plan) == PSCAN_OK);
    return plan;
}

static inline pscan_context *open_test_device(void)
{
    const char *index = getenv("TEST_DEVICE");
    pscan_context *ps = NULL;
    CHECK(pscan_open_device(index ? (unsigned)strtoul(index, NULL, 10) : 0, NULL, &ps) == PSCAN_OK);
    return ps;
}

#endif
