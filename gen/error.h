/* The per-thread message behind pscan_error_message. */
#ifndef GEN_ERROR_H
#define GEN_ERROR_H

#include "pscan.h"

enum { ERROR_MESSAGE_BYTES = 8192 };

/* The arguments may include pscan_error_message() itself, to add context to it. */
void set_error_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Records the message and yields the status: `return fail(PSCAN_ERROR_ARGUMENT, "...")`. */
#define fail(status, ...) (set_error_message(__VA_ARGS__), (status))
#define fail_no_memory() fail(PSCAN_ERROR_MEMORY, "out of host memory")

/* Returns from the caller if the call fails. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        pscan_status tried = (call);                                                               \
        if (tried != PSCAN_OK)                                                                     \
            return tried;                                                                          \
    } while (0)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
