/* pscan: prefix sums, reductions and selection on OpenCL devices. See pscan(3).
 *
 * Enums only grow at the end, and structs only into their reserved space. A member left
 * zero takes its default, so callers name only what they need.
 */
#ifndef PSCAN_H
#define PSCAN_H

/* Spares a program with no OpenCL of its own the OpenCL headers' notice. */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif

#include <CL/cl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    PSCAN_OK,
    PSCAN_ERROR_ARGUMENT,    /* the call is wrong; nothing was enqueued */
    PSCAN_ERROR_UNSUPPORTED, /* e.g. f64 on a device without it */
    PSCAN_ERROR_BUILD,       /* the kernel did not compile */
    PSCAN_ERROR_MEMORY,
    PSCAN_ERROR_OPENCL,
    PSCAN_ERROR_INCOMPLETE /* failed part-way. No other error touches an output */
} pscan_status;

/* What went wrong in this thread's last failed call, with any compiler log. */
const char *pscan_error_message(void);
const char *pscan_version(void);

/* clang-format off */
typedef enum {
    PSCAN_TYPE_DEFAULT,
    PSCAN_I8, PSCAN_U8, PSCAN_I16, PSCAN_U16, PSCAN_I32, PSCAN_U32, PSCAN_I64, PSCAN_U64,
    PSCAN_F16, PSCAN_F32, PSCAN_F64,
    PSCAN_CUSTOM_TYPE /* pscan_value, defined in pscan_problem.source */
} pscan_type;

typedef enum {
    PSCAN_SUM, PSCAN_PRODUCT, PSCAN_MIN, PSCAN_MAX, PSCAN_AND, PSCAN_OR, PSCAN_XOR,
    PSCAN_RECURRENCE, /* y[i] = gates[i] * y[i - 1] + input[i] */
    PSCAN_CUSTOM_OP   /* pscan_combine, defined in pscan_problem.source */
} pscan_op;
/* clang-format on */

typedef enum {
    PSCAN_INCLUSIVE,
    PSCAN_EXCLUSIVE,
    PSCAN_REDUCE, /* one output for each line or segment */
    PSCAN_SELECT  /* keep, in order, the elements flagged or accepted by pscan_keep */
} pscan_kind;

typedef enum {
    PSCAN_FLAT,
    PSCAN_AXIS,       /* along the middle of a row-major [outer][count][inner] array */
    PSCAN_BY_FLAGS,   /* a nonzero u8 flag starts a segment */
    PSCAN_BY_OFFSETS, /* segment s is [offsets[s], offsets[s + 1]) */
    PSCAN_BY_KEYS     /* a run of equal keys is a segment; so are NaNs in a row */
} pscan_layout;

enum { PSCAN_HOOK_LOAD = 1, PSCAN_HOOK_STORE = 2, PSCAN_HOOK_KEEP = 4 };

/* What to compute. With the device, this decides the generated kernel. */
typedef struct {
    pscan_kind kind;
    pscan_op op;
    pscan_type input;
    pscan_type output;      /* default: the input type */
    pscan_type accumulator; /* default: the output type, or a wider input; f32 for f16 */
    pscan_layout layout;
    pscan_type segment_type; /* of offsets or keys; default u32 */
    bool reverse;            /* visit from the highest index down; segments stay put */
    bool reassociate;        /* give up the fixed order of operations for speed */
    const char *source;      /* OpenCL C: a custom type, operator or hooks */
    unsigned hooks;          /* which hooks source defines */
    size_t value_size;       /* sizeof(pscan_value) */
    const char *parameters;  /* the hooks' pscan_env: "global const float *dy; uint width;" */
    cl_ulong reserved[8];    /* zero */
} pscan_problem;

/* A position in a buffer; offset counts elements. */
typedef struct {
    cl_mem buffer;
    size_t offset;
} pscan_array;

/* One member of pscan_env, given as to clSetKernelArg. */
typedef struct {
    size_t size;
    const void *value;
} pscan_extra;

/* Elements from one index to the next, for each dimension of [outer][count][inner]. An array's
 * pointer or offset names its element [0][0][0], so steps may be negative; 0 repeats an element. */
typedef struct {
    ptrdiff_t outer, count, inner;
} pscan_steps;

typedef struct {
    pscan_steps input, output, gates;
} pscan_strides;

/* The data of one call. */
typedef struct {
    size_t count;
    pscan_array input, output; /* may be the same array in a scan of equal widths */
    const void *init;          /* one accumulator value, copied by the call */
    pscan_array device_init;   /* or one on the device for each line */
    pscan_array total;         /* receives each line's reduction, init included */
    size_t outer, inner;       /* AXIS: both required. Segments: inner, where 0 means 1 */
    pscan_array segments;      /* flags, offsets or keys; SELECT: the flags */
    size_t segment_count;      /* BY_OFFSETS, which has one more offset than this */
    pscan_array gates;         /* RECURRENCE; typed and shaped as the input */
    const pscan_extra *extra;  /* one for each of pscan_problem.parameters */
    size_t extra_count;
    pscan_array device_count; /* a u64 that lowers count, read on the device */
    pscan_array output_count; /* receives the number of outputs written, as u64 */
    union {
        cl_ulong reserved[8];         /* zero, but for the member below */
        const pscan_strides *strides; /* copied by the call; NULL: every array is packed */
    };
} pscan_args;

/* The same for arrays in host memory. */
typedef struct {
    size_t count, outer, inner, segment_count;
    const void *input, *segments, *gates;
    const void *init, *line_inits; /* one for all lines, or one for each */
    void *output, *total;
    void *rejected, *keys_output; /* NULL; no problem takes these three yet */
    uint64_t *indices, *output_count;
    const pscan_strides *strides;
    const pscan_extra *extra;
    size_t extra_count;
    uint64_t reserved[8]; /* zero */
} pscan_host_args;

typedef struct pscan_context pscan_context;
typedef struct pscan_plan pscan_plan;

/* Reads this device's tuning. database: NULL for the standard places, "" for none.
 * A missing or unusable database is no error: built-in choices serve, and
 * pscan_explain says why. */
pscan_status pscan_open(cl_context context, cl_device_id device, const char *database,
                        pscan_context **out);

/* The same for a program with no OpenCL of its own; index is as in pscan-tune --list. */
pscan_status pscan_open_device(unsigned index, const char *database, pscan_context **out);
void pscan_close(pscan_context *ps);

/* The OpenCL objects behind a context, for buffers of one's own. They are lent, and last as long as
 * ps. Either pointer may be NULL. */
pscan_status pscan_opencl_of(pscan_context *ps, cl_context *context, cl_device_id *device);

/* Copies what it needs and keeps ps alive. A plan may be used from any number of
 * threads and queues at once, and destroyed while its work is in flight. */
pscan_status pscan_plan_create(pscan_context *ps, const pscan_problem *problem, pscan_plan **out);
void pscan_plan_destroy(pscan_plan *plan);

/* Optional. Afterwards, calls up to this size on this queue neither compile nor
 * allocate device memory, for up to 64 queues of a plan. The buffers in largest may be NULL.
 * It waits for the device. */
pscan_status pscan_prepare(pscan_plan *plan, cl_command_queue queue, const pscan_args *largest);

/* Enqueues the work and returns. Waiting and the event follow clEnqueueNDRangeKernel. A call that
 * builds a kernel first tries it on a queue of its own, and so waits for the device. */
pscan_status pscan_enqueue(pscan_plan *plan, cl_command_queue queue, const pscan_args *args,
                           cl_uint wait_count, const cl_event *wait_list, cl_event *event);

/* Runs any problem on arrays of any size in host memory, and returns when done. Small ones stay on
 * the calling thread, with the same bits. */
pscan_status pscan_run_args(pscan_plan *plan, const pscan_host_args *args);

/* Its short form, for a flat scan or reduction. init and total may be NULL. */
pscan_status pscan_run(pscan_plan *plan, const void *input, void *output, size_t count,
                       const void *init, void *total);

/* Writes, as snprintf does, which kernel serves this call and where the choice came
 * from. The text starts with "tuned", "borrowed" or "default". */
int pscan_explain(pscan_plan *plan, const pscan_args *args, char *text, size_t size);

#ifdef __cplusplus
}
#endif
#endif
