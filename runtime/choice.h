/* Choosing and building the kernels for one shape and size class of a plan. */
#ifndef RUNTIME_CHOICE_H
#define RUNTIME_CHOICE_H

#include "runtime/context.h"

enum { DETAIL_BYTES = 2048 };

typedef struct {
    recipe recipe;
    cl_kernel kernels[MAX_KERNELS];
    unsigned absent_arguments[MAX_KERNELS]; /* a bit for each buffer that is already set so */
    char variant[VARIANT_BYTES];
    char explanation[DETAIL_BYTES + 1024];
} choice;

/* `wish`, if not NULL, is used instead of any winner. The caller holds the context's build_lock. */
pscan_status choice_make(pscan_context *ps, gen_request request, const char *wish, choice **out);
void choice_free(choice *c);

#endif
