/* One call with sample data, on the device and on the host. */
#ifndef TUNER_CHECK_WORKLOAD_H
#define TUNER_CHECK_WORKLOAD_H

#include "runtime/arguments.h"
#include "runtime/plan.h"
#include "tuner/check/sample_data.h"

typedef enum { INIT_NONE, INIT_HOST, INIT_DEVICE, INIT_IS_TOTAL } init_kind;

/* What a problem cannot take (in place with widening, say) is left out. */
typedef struct {
    dimensions size; /* segments follow from `lengths` */
    uint64_t seed;
    segment_lengths lengths;
    init_kind init;
    bool offsets; /* arrays start at odd elements, and segment offsets leave margins */
    bool in_place, total, output_count, lower_count, special_values;
    uint64_t segment_grid; /* see segment_pattern */
    unsigned kept_percent; /* likewise */
    bool is_strided;
    pscan_strides strides; /* in place, the output's serve the input too */
} workload_options;

typedef struct {
    size_t element_bytes, bytes; /* bytes is the whole buffer's, guards included */
    unsigned char *initial, *expected;
} workload_array;

typedef struct {
    const pscan_problem *problem;
    cl_command_queue queue;
    workload_options options;
    pscan_args args;
    workload_array arrays[ARRAY_ROLES];
    _Alignas(MAX_VALUE_BYTES) unsigned char init[MAX_VALUE_BYTES];
    bool has_expected;
} workload;

/* The workload must stay where it is. Call workload_free whatever the outcome. */
pscan_status workload_create(workload *w, const pscan_context *ps, cl_command_queue queue,
                             const pscan_problem *problem, workload_options options);
void workload_free(workload *w);

pscan_array *workload_argument(workload *w, array_role role);

/* The host's copy of an array's elements, before the call or as expected after it. */
void *workload_initial(const workload *w, array_role role);
void *workload_expected(const workload *w, array_role role);

bool workload_writes(const workload *w, array_role role);

/* Puts the initial contents back into the buffers that a call writes. */
pscan_status workload_reset(workload *w);

pscan_status workload_enqueue(const workload *w, pscan_plan *plan);

/* The call on host arrays, each laid out as its buffer. memory[role] is where that starts, or NULL
 * where the call has none; the roles that share a buffer need it only for the one that is written.
 */
pscan_host_args workload_on_host(const workload *w, unsigned char *const memory[ARRAY_ROLES]);

/* Such memory: fresh copies of what the call writes, and the originals of the rest. End with
 * workload_free_written whatever the outcome. */
pscan_status workload_copy_written(const workload *w, unsigned char *memory[ARRAY_ROLES]);
void workload_free_written(const workload *w, unsigned char *memory[ARRAY_ROLES]);

/* The bytes that the call must read and write. Needs workload_expect if the problem compacts. */
uint64_t workload_traffic(const workload *w);

#endif
