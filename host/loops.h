/* The host's arithmetic: typed loops over the accumulators of one line, or of a strip of lines side
 * by side. On x86 they are compiled twice, the second time for AVX2. */
#ifndef HOST_LOOPS_H
#define HOST_LOOPS_H

#include "gen/shape.h"
#include "host/convert.h"

enum {
    STRIP_BYTES = 128, /* a strip always has this many bytes of lanes */
    WHOLE_ROWS = 32,   /* each stretch but a line's last has a multiple of this many rows */
    MOST_CARRIES = MAX_ELEMENTS_LOG2 + 2
};

/* The next rows of a line or strip, and what the loops keep from one stretch to the next. */
typedef struct {
    const char *data, *gates;
    char *results; /* inclusive, inits included; may be `data`, or NULL if only `last` counts */
    ptrdiff_t data_pitch, gates_pitch, results_pitch; /* bytes from row to row, except for `line` */
    size_t rows;
    uint64_t done; /* rows before these */
    bool has_init, ends_line, is_exclusive;

    /* It starts as the init or the identity, and ends as the last row's result. Before the end of a
     * line, that holds only with `results`. */
    _Alignas(32) unsigned char last[STRIP_BYTES];
    _Alignas(32) unsigned char carries[MOST_CARRIES][STRIP_BYTES];
} stretch;

typedef struct {
    void (*line)(stretch *s);
    void (*strip)(stretch *s);    /* may be NULL, and so may the next */
    void (*stepwise)(stretch *s); /* a line at any pitch; it heeds `is_exclusive` */
} host_loops;

#ifdef FOR_AVX2
#define VERSIONED(name) name##_avx2
#else
#define VERSIONED(name) name
#endif

/* For operators whose order does not show, and for those on floats where it does. */
host_loops exact_loops(pscan_op op, pscan_type type);
host_loops exact_loops_avx2(pscan_op op, pscan_type type);
host_loops ordered_loops(pscan_op op, pscan_type type);
host_loops ordered_loops_avx2(pscan_op op, pscan_type type);

/* So that a loop's bound is a constant wherever it is used. */
#define UNROLLED static inline __attribute__((always_inline))

#endif
