/* What a template emits: source, and plain data that says how to launch it. */
#ifndef GEN_RECIPE_H
#define GEN_RECIPE_H

#include "gen/kernel_interface.h"
#include "gen/shape.h"

typedef enum {
    TERM_CONSTANT,
    TERM_OUTER,
    TERM_COUNT,
    TERM_INNER,
    TERM_SEGMENTS,
    TERM_ADD,
    TERM_MULTIPLY,
    TERM_DIVIDE_UP,
    TERM_DIVIDE,
    TERM_POWER_SHARE,
    TERM_MIN,
    TERM_MAX,
    TERM_ABOVE
} term_kind;

enum {
    MAX_TERMS = 128,
    MAX_KERNELS = 8,
    MAX_STEPS = 256,
    MAX_HOOK_PARAMETERS = 32,
    IDENTIFIER_BYTES = 64
};

/* A function of a call's dimensions, in postfix order. */
typedef struct {
    unsigned length;
    unsigned char kinds[MAX_TERMS];
    uint64_t constants[MAX_TERMS];
} formula;

typedef struct {
    unsigned kernel; /* index into recipe.kernels */
    size_t group_size;
    size_t sub_group_size; /* the kernel needs a multiple of it; 0 for any */
    bool writes;           /* to the caller's arrays, although it is not the last step */
    uint64_t level;        /* handed to the kernel */
    formula groups;        /* 0 skips the step */
} recipe_step;

typedef struct {
    char name[IDENTIFIER_BYTES];
    size_t bytes;
} hook_parameter;

typedef struct {
    char *source;         /* for people */
    char *code;           /* the same without our comments, for the driver */
    uint64_t source_hash; /* of the code */
    unsigned kernel_count, step_count, parameter_count;
    char kernels[MAX_KERNELS][IDENTIFIER_BYTES];
    recipe_step *steps;
    unsigned buffer_count, scalar_count, init_words;
    uint32_t buffers[BUFFER_KINDS], scalars[SCALAR_KINDS]; /* what each kernel takes, in order */
    unsigned setting_count;
    formula settings[MAX_RUN_TIME_SETTINGS]; /* handed to every kernel, and need no rebuild */
    formula status_bytes; /* epoch-tagged words; both sizes never fall as a dimension grows */
    formula work_bytes;   /* anything else */
    hook_parameter parameters[MAX_HOOK_PARAMETERS];
} recipe;

/* Saturates instead of overflowing. */
uint64_t formula_value(const formula *f, dimensions size);
void recipe_free(recipe *r);

#endif
