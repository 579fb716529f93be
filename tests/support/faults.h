/* Stands between our code and the allocator and OpenCL, through the linker's --wrap. */
#ifndef TESTS_FAULTS_H
#define TESTS_FAULTS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum { FAULT_ALLOCATION, FAULT_REALLOCATION, FAULT_OPENCL, FAULT_KINDS } fault_kind;

typedef struct {
    atomic_long calls[FAULT_KINDS];
    long fails_at[FAULT_KINDS];  /* the call with this number fails; 0 for none */
    atomic_long blocks, handles; /* made and not yet freed */
    atomic_long builds, buffers_made, launches;
    size_t kernel_group_limit; /* what kernels say of their largest group; 0 for the truth */
} fault_state;

extern fault_state faults;

#endif
