/* Sorts calls into the shapes and size classes that each get a kernel of their own. */
#ifndef GEN_SHAPE_H
#define GEN_SHAPE_H

#include "pscan.h"

#include <stdint.h>

/* The most in a call. Carry lists have an entry for each bit of it. */
enum { MAX_ELEMENTS_LOG2 = 40 };
#define MAX_ELEMENTS (UINT64_C(1) << MAX_ELEMENTS_LOG2)

/* outer is 1 unless the layout is PSCAN_AXIS, and so is inner unless it has that or segments. */
typedef struct {
    uint64_t outer, count, inner, segments;
} dimensions;

typedef enum {
    SHAPE_FLAT,   /* one array, or its segments */
    SHAPE_TINY,   /* rows of up to TINY_COUNT */
    SHAPE_SHORT,  /* rows of up to SHORT_COUNT */
    SHAPE_LONG,   /* longer rows */
    SHAPE_NARROW, /* up to NARROW_INNER columns */
    SHAPE_WIDE,   /* more columns */
    SHAPE_COUNT
} shape;

enum { TINY_COUNT = 32, SHORT_COUNT = 2048, NARROW_INNER = 32 };

/* How an array's innermost dimension lies in memory. Only a scan's output of wide columns may be
 * turned: each column is one run. */
typedef enum {
    STEP_FORWARD,
    STEP_BACKWARD,
    STEP_NONE,
    STEP_ANY,
    STEP_TURNED,
    STEP_KINDS
} step_kind;

/* All that a kernel knows of a call's strides when it is built; all zero for packed arrays. A
 * reduction's output is packed if its kind is STEP_FORWARD. */
typedef struct {
    bool is_strided;
    bool rows_adjoin; /* narrow columns: in each array, a matrix is one run of elements */
    unsigned char input, output, gates; /* each a step_kind */
} stride_form;

extern const char *const step_names[STEP_KINDS];

/* Class k is centred on 16 KiB * 4^k of the wider of input and output. From FIRST_LARGE_CLASS
 * (64 MiB) on, data is past the caches, so a winner also serves the classes above its own. */
enum { SIZE_CLASS_COUNT = 9, FIRST_LARGE_CLASS = 6 };

static inline uint64_t element_count(dimensions size)
{
    return size.outer * size.count * size.inner;
}

/* From dimensions as a caller gives them, with 0 for those that the layout lacks. */
dimensions dimensions_in_full(const pscan_problem *problem, dimensions given);
dimensions dimensions_of(const pscan_problem *problem, const pscan_args *args);

/* What output_count receives, unless the data decides. With segments it counts rows. */
uint64_t known_output_count(const pscan_problem *problem, dimensions size);

shape shape_of(const pscan_problem *problem, dimensions size);

/* The largest dimensions of this shape within `size`; false if no call within it has the shape. */
bool shape_clamp(const pscan_problem *problem, shape which, dimensions *size);

const char *shape_name(shape which);

/* SHAPE_COUNT for an unknown name. */
shape shape_named(const char *name);

unsigned size_class_of(const pscan_problem *problem, uint64_t elements);

/* The number of elements at the centre of a class. */
uint64_t size_class_elements(const pscan_problem *problem, unsigned size_class);

#endif
