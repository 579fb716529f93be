#ifndef RUNTIME_PLAN_H
#define RUNTIME_PLAN_H

#include "runtime/choice.h"
#include "runtime/scratch.h"

struct pscan_plan {
    pscan_context *ps;
    pscan_problem problem;
    size_t value_alignment; /* of a custom type */
    _Atomic(choice *) choices[SHAPE_COUNT][SIZE_CLASS_COUNT];

    char *wish;          /* see plan_create_pinned */
    unsigned poll_limit; /* 0 for the templates' own; tests lower it */

    pthread_mutex_t launch_lock; /* for the kernels' arguments and the pool */
    scratch_pool pool;

    _Atomic(pscan_plan *) helpers[2]; /* made by runtime/distributed.c */
};

/* The variant in which one work-item takes one element at a time. */
#define SERIAL_VARIANT "algorithm=serial"

/* A plan that uses the variant `wish`, with defaults for what it leaves open, and no winners. */
pscan_status plan_create_pinned(pscan_context *ps, const pscan_problem *problem, const char *wish,
                                pscan_plan **out);

/* The kernels for one shape and size class, built on first use. */
pscan_status plan_choice(pscan_plan *plan, shape which, unsigned size_class, choice **out);
pscan_status plan_choice_for(pscan_plan *plan, dimensions size, choice **out);

/* Lines of one element lie the same way along any axis, and as rows they fill whole vectors. A
 * pinned plan keeps its arguments, since its variant may serve one shape alone. */
pscan_args plan_collapse(const pscan_plan *plan, const pscan_args *args);

/* What the address of an element of this type must be a multiple of, on the device. */
size_t plan_alignment(const pscan_plan *plan, pscan_type type);

/* The first check of every call on a plan. */
pscan_status plan_check(const pscan_plan *plan);

#endif
