/* Problems: their defaults, which of them have a meaning, and how they are spelled. */
#ifndef GEN_PROBLEM_H
#define GEN_PROBLEM_H

#include "gen/traits.h"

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

#endif
