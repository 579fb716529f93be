/* Stands between our code and the allocator and OpenCL, through the linker's --wrap. */
#ifndef TESTS_FAULTS_H
#define TESTS_FAULTS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum {
    FAULT_ALLOCATION,
    FAULT_REALLOCATION,
    FAULT_OPENCL,
    FAULT_COMMAND, /* it is accepted and never runs, which only its event tells */
    FAULT_KINDS
} fault_kind;

typedef struct {
    atomic_long calls[FAULT_KINDS];
    long fails_at[FAULT_KINDS];  /* the call with this number fails; 0 for none */
    atomic_long blocks, handles; /* made and not yet freed */
    atomic_long builds, buffers_made, launches;
    atomic_long buffers, buffer_bytes; /* made and not yet released */
    atomic_long null_arguments;        /* a bit for each kernel argument that was set to NULL */
    atomic_long wrapped_for_writing;   /* buffers on host memory that a driver may want to write */

    /* What the driver pretends; 0 for the truth. */
    size_t kernel_group_limit, kernel_local_bytes, sub_group_size;
    const char *refused_text; /* a source that holds it does not compile */
    const char *spoilt_text;  /* in one that holds it, pscan_scan does nothing */

    void (*before_waiting)(void);
} fault_state;

extern fault_state faults;

#endif
