/* The device's fastest plain copy, or read-only pass, of a number of bytes. */
#ifndef TUNER_MEASURE_CEILING_H
#define TUNER_MEASURE_CEILING_H

#include "runtime/context.h"
#include "tuner/check/workload.h"
#include "tuner/measure/race.h"

enum {
    CACHE_LINE_BYTES = 64,
    ONE_CORE_BYTES = 8 << 20,     /* up to here, one core may be faster than all */
    PAST_CACHES_BYTES = 128 << 20 /* from here on, one way of copying is best at every size */
};

/* For the race between the ways of doing a task. */
#define CEILING_RULES ((race_rules){3, 7, 0.1, false})

typedef struct {
    uint64_t cache_lines; /* an even number; each is read and, in a copy, written */
    bool reads_only;
    bool in_place; /* `to` may also be copied onto itself, if that is faster */
    /* Allocations differ in speed, so these should be the buffers of whatever is compared with the
     * ceiling. It uses one of its own for any that is NULL or too small. */
    cl_mem from, to;
} ceiling_task;

/* The copy that moves `traffic` bytes, reads and writes together. */
ceiling_task ceiling_copy(uint64_t traffic);

/* What a workload is measured against, on its buffers: a read for a reduction, else a copy. */
ceiling_task ceiling_task_of(const workload *w);

/* Whether one way of doing them is the fastest for both. */
bool is_same_work(const ceiling_task *a, const ceiling_task *b);

typedef struct ceiling ceiling;

typedef struct {
    ceiling *owner;
    unsigned how;   /* the kernel's flags */
    size_t workers; /* for CPUs */
    bool by_driver; /* clEnqueueCopyBuffer */
    bool in_place;
} ceiling_method;

struct ceiling {
    pscan_context *ps;
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem own_from, own_to;
    ceiling_task task;
    ceiling_method best;
    struct {
        ceiling_task task;
        ceiling_method method;
    } known[64]; /* earlier winners */
    unsigned next_known;
};

/* The ceiling must stay where it is. Call ceiling_close whatever the outcome. */
pscan_status ceiling_open(ceiling *c, pscan_context *ps, cl_command_queue queue);
void ceiling_close(ceiling *c);

/* Races the ways of doing the task, and gives the fastest. All of them overwrite task.to. */
pscan_status ceiling_tune(ceiling *c, ceiling_task task, runner *best);

#endif
