/* What each type, operator, kind and layout is. C and the templates both ask these tables, and
 * nothing is told from the order of an enum. */
#ifndef GEN_TRAITS_H
#define GEN_TRAITS_H

#include "pscan.h"

/* One more than each enum's last value. gen/traits.c has a row for every value below. */
enum {
    TYPE_COUNT = PSCAN_CUSTOM_TYPE + 1,
    OP_COUNT = PSCAN_CUSTOM_OP + 1,
    KIND_COUNT = PSCAN_SELECT + 1,
    LAYOUT_COUNT = PSCAN_BY_KEYS + 1
};

typedef struct {
    const char *name;
    unsigned bytes; /* 0 for the default and the custom type */
    bool is_integer, is_signed, is_float;
    pscan_type computed_as; /* for a type that is only stored; else PSCAN_TYPE_DEFAULT */
} type_traits;

typedef struct {
    const char *name;
    bool is_bitwise;    /* it has no meaning on floats */
    bool compares;      /* its result is one of its operands */
    bool rounds_floats; /* on floats, the order of operations shows */
    bool multiplies;    /* on floats, a run's product may leave the range */
    bool reads_gates;
    bool is_custom;
} op_traits;

typedef struct {
    const char *name;
    bool scans; /* one output for each input */
    bool is_exclusive;
    bool reduces;
    bool selects; /* it combines nothing */
} kind_traits;

typedef struct {
    const char *name;
    bool has_axis;
    bool has_segments;
    bool lists_segments;     /* by offsets, so the host knows how many there are */
    bool chooses_type;       /* of its segments array */
    pscan_type segment_type; /* the default */
} layout_traits;

extern const type_traits type_table[TYPE_COUNT];
extern const op_traits op_table[OP_COUNT];
extern const kind_traits kind_table[KIND_COUNT];
extern const layout_traits layout_table[LAYOUT_COUNT];

static inline const char *type_name(pscan_type type)
{
    return type_table[type].name;
}

static inline const char *op_name(pscan_op op)
{
    return op_table[op].name;
}

static inline const char *kind_name(pscan_kind kind)
{
    return kind_table[kind].name;
}

static inline const char *layout_name(pscan_layout layout)
{
    return layout_table[layout].name;
}

static inline bool type_is_float(pscan_type type)
{
    return type_table[type].is_float;
}

static inline bool type_is_signed(pscan_type type)
{
    return type_table[type].is_signed;
}

static inline size_t type_bytes(const pscan_problem *problem, pscan_type type)
{
    return type == PSCAN_CUSTOM_TYPE ? problem->value_size : type_table[type].bytes;
}

/* What follows for a whole problem, once its defaults are filled in. */

static inline bool problem_scans(const pscan_problem *problem)
{
    return kind_table[problem->kind].scans;
}

static inline bool problem_is_segmented(const pscan_problem *problem)
{
    return layout_table[problem->layout].has_segments;
}

/* Whether the data decides how many outputs there are. */
bool problem_compacts(const pscan_problem *problem);

/* Whether a call passes pscan_args.segments. */
bool problem_reads_segments(const pscan_problem *problem);

/* Whether it gives one result for each whole line, and so hardly writes. */
bool problem_gives_totals_only(const pscan_problem *problem);

/* Whether the order of operations may show in its results. */
bool problem_rounds(const pscan_problem *problem);

/* Whether its products keep their exponent apart. */
bool problem_scales(const pscan_problem *problem);

/* Whether its results are defined by the fixed order. */
bool problem_keeps_order(const pscan_problem *problem);

#endif
