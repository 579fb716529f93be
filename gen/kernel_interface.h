/* All that a kernel may take. A recipe lists what its own kernels do take, in their order. */
#ifndef GEN_KERNEL_INTERFACE_H
#define GEN_KERNEL_INTERFACE_H

#include <stdint.h>

/* The caller's arrays. */
typedef enum {
    ARRAY_INPUT,
    ARRAY_OUTPUT,
    ARRAY_SEGMENTS,
    ARRAY_GATES,
    ARRAY_DEVICE_INIT,
    ARRAY_TOTAL,
    ARRAY_DEVICE_COUNT,
    ARRAY_OUTPUT_COUNT,
    ARRAY_ROLES
} array_role;

/* A kernel's buffers are those, and scratch. */
enum { BUFFER_STATUS = ARRAY_ROLES, BUFFER_WORK, BUFFER_KINDS };

enum { MAX_RUN_TIME_SETTINGS = 8 };

/* The members of the struct `launch`, each a u64. Any init follows them. */
enum {
    SCALAR_OUTER,
    SCALAR_COUNT,
    SCALAR_INNER,
    SCALAR_LINES, /* outer * inner; 0 in a launch that only warms a kernel up */
    SCALAR_SEGMENT_COUNT,
    SCALAR_FIRST_INDEX,  /* of a piece's input, as hooks see it, */
    SCALAR_FIRST_OUTPUT, /* and of its output, unless it scans */
    SCALAR_INDEX_STEP,   /* from one element's index to the next, in a strided flat array */
    SCALAR_LEVEL,
    SCALAR_EPOCH,
    SCALAR_POLL_LIMIT,
    SCALAR_INIT_COUNT,   /* 1 with an init; more when device_init lists earlier pieces */
    SCALAR_TOTAL_INITS,  /* how many of them the total includes */
    SCALAR_SCALED_INITS, /* device_init holds scaled_products */
    SCALAR_SCALED_TOTAL, /* and so does total */
    SCALAR_SETTING,      /* and on, from the recipe */
    SCALAR_OFFSET = SCALAR_SETTING + MAX_RUN_TIME_SETTINGS, /* plus an array_role */
    SCALAR_IS_GIVEN = SCALAR_OFFSET + ARRAY_ROLES,          /* likewise */
    SCALAR_STEP = SCALAR_IS_GIVEN + ARRAY_ROLES,            /* and on, as in pscan_strides */
    SCALAR_KINDS = SCALAR_STEP + 9
};

/* How a float product or recurrence passes between the pieces of one array. The product, of factors
 * or of gates, is mantissa * 2^exponent. */
typedef struct {
    union {
        float f32;
        double f64;
    } mantissa;
    int64_t exponent;
    unsigned char data[8]; /* a recurrence's accumulator */
} scaled_product;

/* As the templates and the error messages spell them. */
extern const char *const buffer_names[BUFFER_KINDS];

#endif
