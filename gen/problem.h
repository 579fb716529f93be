/* Problems: their defaults, which of them have a meaning, and how they are spelled. */
#ifndef GEN_PROBLEM_H
#define GEN_PROBLEM_H

#include "pscan.h"

enum {
    MAX_VALUE_BYTES = 128,
    MAX_SOURCE_BYTES = 256 * 1024,
    MAX_PARAMETERS_BYTES = 4096,
    PROBLEM_NAME_BYTES = 160
};

/* Checks `given` and copies it with every default filled in. All other internal functions take
 * such a resolved problem. It owns its source and parameters: end with problem_free. */
pscan_status problem_resolve(const pscan_problem *given, pscan_problem *resolved);
void problem_free(pscan_problem *problem);

/* Reads a name such as "exclusive:sum:i32:i64:reverse" into a resolved problem. source and
 * parameters may be NULL. */
pscan_status problem_parse(const char *name, const char *source, const char *parameters,
                           pscan_problem *resolved);

/* Reads the name of a problem without resolving it or needing its source. */
pscan_status problem_parse_words(const char *name, pscan_problem *given);
void problem_name(const pscan_problem *problem, char name[PROBLEM_NAME_BYTES]);

/* Fills in the default types, with no checks. */
void problem_fill_defaults(pscan_problem *problem);

const char *type_name(pscan_type type);
const char *op_name(pscan_op op);
const char *kind_name(pscan_kind kind);
const char *layout_name(pscan_layout layout);

size_t type_bytes(const pscan_problem *problem, pscan_type type);

static inline bool type_is_float(pscan_type type)
{
    return type >= PSCAN_F16 && type <= PSCAN_F64;
}

static inline bool type_is_signed(pscan_type type)
{
    return type == PSCAN_I8 || type == PSCAN_I16 || type == PSCAN_I32 || type == PSCAN_I64;
}

static inline bool problem_is_segmented(const pscan_problem *problem)
{
    return problem->layout >= PSCAN_BY_FLAGS;
}

/* Whether the data decides how many outputs there are. */
static inline bool problem_compacts(const pscan_problem *problem)
{
    return problem->kind == PSCAN_SELECT ||
           (problem->kind == PSCAN_REDUCE &&
            (problem->layout == PSCAN_BY_FLAGS || problem->layout == PSCAN_BY_KEYS));
}

/* Whether a call passes pscan_args.segments. */
static inline bool problem_reads_segments(const pscan_problem *problem)
{
    return problem_is_segmented(problem) ||
           (problem->kind == PSCAN_SELECT && !(problem->hooks & PSCAN_HOOK_KEEP));
}

#endif
