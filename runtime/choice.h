/* Choosing and building the kernels for one shape and size class of a plan. */
#ifndef RUNTIME_CHOICE_H
#define RUNTIME_CHOICE_H

#include "runtime/context.h"

enum { DETAIL_BYTES = 2048 };

typedef struct choice {
    struct choice *next;
    stride_form form;
    recipe recipe;
    cl_kernel kernels[MAX_KERNELS];
    unsigned absent_arguments[MAX_KERNELS]; /* a bit for each buffer that is already set so */
    char variant[VARIANT_BYTES];
    char explanation[DETAIL_BYTES + 1024];
} choice;

/* Tries a kernel that nobody has verified. PSCAN_ERROR_BUILD says that it is wrong. */
typedef struct {
    pscan_status (*run)(pscan_plan *plan, const gen_request *request, choice *c); /* may be NULL */
    pscan_plan *plan;
} choice_check;

/* `wish`, if not NULL, is used instead of any winner, and is not checked. The caller holds the
 * context's build_lock. */
pscan_status choice_make(pscan_context *ps, gen_request request, const char *wish,
                         choice_check check, choice **out);

/* Frees the whole list. */
void choice_free(choice *c);

#endif
