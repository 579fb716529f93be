/* The device's fastest plain copy, or read-only pass, of a number of bytes. */
#ifndef TUNER_CEILING_H
#define TUNER_CEILING_H

#include "runtime/context.h"
#include "tuner/race.h"

typedef struct ceiling ceiling;

typedef struct {
    ceiling *owner;
    unsigned how;   /* the kernel's flags */
    size_t workers; /* for CPUs */
    bool by_driver; /* clEnqueueCopyBuffer */
} ceiling_method;

struct ceiling {
    pscan_context *ps;
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem from, to;
    uint64_t capacity, written_capacity, lines;
    ceiling_method best;
    struct {
        uint64_t lines;
        ceiling_method method;
    } known[64]; /* earlier winners */
    unsigned next_known;
};

/* The ceiling must stay where it is. Call ceiling_close whatever the outcome. */
pscan_status ceiling_open(ceiling *c, pscan_context *ps, cl_command_queue queue);
void ceiling_close(ceiling *c);

/* Races the ways of moving `traffic` bytes, reads and writes together, and gives the fastest. */
pscan_status ceiling_tune(ceiling *c, uint64_t traffic, bool reads_only, runner *best);

#endif
