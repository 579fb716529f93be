#ifndef RUNTIME_PLAN_H
#define RUNTIME_PLAN_H

#include "host/host.h"
#include "runtime/arrange.h"
#include "runtime/choice.h"
#include "runtime/scratch.h"

/* Plans for parts of a call: a rank's total and the chain of those, and a line or a segment that is
 * too long for one piece. */
typedef enum { HELPER_REDUCER, HELPER_CHAINER, HELPER_FLAT, HELPER_AXIS, HELPER_KINDS } helper_kind;

struct pscan_plan {
    pscan_context *ps;
    pscan_problem problem;
    size_t value_alignment; /* of a custom type */
    _Atomic(choice *) choices[SHAPE_COUNT]
                             [SIZE_CLASS_COUNT]; /* each a list, with one for each form */

    host_problem host;                        /* its `problem` is NULL unless the host can run it */
    _Atomic(uint64_t) takeovers[SHAPE_COUNT]; /* for runtime/takeover.c; 0 until known */

    bool is_childs_own;  /* made after a fork, so it holds nothing of OpenCL */
    char *wish;          /* see plan_create_pinned */
    unsigned poll_limit; /* 0 for the templates' own; tests lower it */

    pthread_mutex_t launch_lock; /* for the kernels' arguments and the pool */
    scratch_pool pool;

    _Atomic(pscan_plan *) helpers[HELPER_KINDS];
};

/* The variant in which one work-item takes one element at a time. */
#define SERIAL_VARIANT "algorithm=serial"

/* A plan that uses the variant `wish`, with defaults for what it leaves open, and no winners. */
pscan_status plan_create_pinned(pscan_context *ps, const pscan_problem *problem, const char *wish,
                                pscan_plan **out);

/* Made on first use, and owned by the plan. */
pscan_status plan_helper(pscan_plan *plan, helper_kind which, pscan_plan **out);

/* How a call runs. It needs no buffers, but those that it has may rule some ways out. */
arrangement plan_arrange(const pscan_plan *plan, const pscan_args *args);

/* What the address of an element of this type must be a multiple of, on the device. */
size_t plan_alignment(const pscan_plan *plan, pscan_type type);

/* The first check of every call on a plan. */
pscan_status plan_check(const pscan_plan *plan);

#endif
