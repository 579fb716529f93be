#ifndef RUNTIME_CONTEXT_H
#define RUNTIME_CONTEXT_H

#include "runtime/winners.h"

#include <pthread.h>
#include <stdatomic.h>

enum { CACHED_PROGRAMS = 64 };
#define UNSET_TAKEOVER UINT64_MAX

struct pscan_context {
    atomic_uint references;
    cl_context context;
    cl_device_id device;
    device_info info;
    winner_table winners;
    bool logs;
    cl_mem placeholder; /* read-only zeros, for a kernel's absent inputs */

    pthread_mutex_t build_lock; /* for the generator and the programs */
    generator *generator;
    struct {
        char *source;
        cl_program program;
    } programs[CACHED_PROGRAMS];
    unsigned next_program;

    pthread_mutex_t host_lock; /* for the list below */
    struct depot *idle_depots;
    uint64_t device_from; /* $PSCAN_DEVICE_FROM, or UNSET_TAKEOVER */
};

pscan_context *context_retain(pscan_context *ps);

/* A buffer of pscan's own, filled from `contents` unless that is NULL. A lack of memory comes
 * back as a status, here or from the first command that uses the buffer. */
pscan_status context_buffer(const pscan_context *ps, size_t bytes, const void *contents,
                            cl_mem *out);

/* Builds the source, or finds it built; the caller holds build_lock and borrows the program. */
pscan_status context_program(pscan_context *ps, const char *source, cl_program *out);

#endif
