#include "tuner/check/comparison.h"

#include "runtime/opencl.h"
#include "tuner/check/numbers.h"

#include <inttypes.h>
#include <string.h>

static pscan_status run(workload *w, pscan_plan *plan)
{
    TRY(workload_reset(w));
    TRY(workload_enqueue(w, plan));
    return OPENCL(clFinish, w->queue);
}

static pscan_status run_host_implementation(const workload *w, unsigned char *const *memory)
{
    const pscan_host_args args = workload_on_host(w, memory);
    host_problem h;
    host_arrays call;
    if (!host_problem_init(&h, w->problem))
        return fail(PSCAN_ERROR_UNSUPPORTED, "the host cannot run a problem with a source");
    TRY(check_host_args(w->problem, &args, &call));
    host_run(&h, &call);
    return PSCAN_OK;
}

static pscan_status run_oracle(workload *w, pscan_plan *oracle, unsigned char *const *memory)
{
    TRY(run(w, oracle));
    for (array_role role = 0; role < ARRAY_ROLES; role++)
        if (workload_writes(w, role))
            TRY(OPENCL(clEnqueueReadBuffer, w->queue, workload_argument(w, role)->buffer, CL_TRUE,
                       0, w->arrays[role].bytes, memory[role], 0, NULL, NULL));
    return PSCAN_OK;
}

pscan_status workload_expect(workload *w, pscan_plan *oracle)
{
    unsigned char *memory[ARRAY_ROLES];
    if (w->has_expected)
        return PSCAN_OK;
    pscan_status status = workload_copy_written(w, memory);
    if (!status)
        status = oracle ? run_oracle(w, oracle, memory) : run_host_implementation(w, memory);
    if (status)
        workload_free_written(w, memory);
    for (array_role role = 0; role < ARRAY_ROLES && !status; role++)
        w->arrays[role].expected = workload_writes(w, role) ? memory[role] : NULL;
    w->has_expected = !status;
    return status;
}

/* NaN payloads are not defined, nor is the sign of a zero in a free order. */
static bool floats_agree(const workload *w, pscan_type type, const void *a, const void *b, size_t i)
{
    double x = number_read(a, type, i).real, y = number_read(b, type, i).real;
    return (isnan(x) && isnan(y)) || (w->problem->reassociate && x == y);
}

static bool find_difference(const workload *w, array_role role, const unsigned char *got)
{
    const workload_array *array = &w->arrays[role];
    array_need need = array_need_of(w->problem, w->options.size, role);
    size_t width = array->element_bytes;
    if (memcmp(got, array->expected, array->bytes) == 0)
        return false;
    for (size_t i = 0; i < array->bytes / width; i++) {
        if (memcmp(got + i * width, array->expected + i * width, width) == 0 ||
            (type_is_float(need.type) && floats_agree(w, need.type, got, array->expected, i)))
            continue;
        uint64_t ours = 0, theirs = 0;
        memcpy(&ours, got + i * width, width < 8 ? width : 8);
        memcpy(&theirs, array->expected + i * width, width < 8 ? width : 8);
        const workload_options *o = &w->options;
        set_error_message("%s[%" PRId64 "] has the bits %#" PRIx64 ", not %#" PRIx64 " (%" PRIu64
                          " x %" PRIu64 " x %" PRIu64 " elements%s%s%s)",
                          need.name, (int64_t)(i - array_in(&w->args, role)->offset), ours, theirs,
                          o->size.outer, o->size.count, o->size.inner,
                          o->offsets ? ", with offsets" : "", o->in_place ? ", in place" : "",
                          w->args.strides ? ", strided" : "");
        return true;
    }
    return false;
}

pscan_status workload_compare(workload *w, bool *wrong)
{
    *wrong = false;
    TRY(workload_expect(w, NULL));
    for (array_role role = 0; role < ARRAY_ROLES && !*wrong; role++) {
        if (!workload_writes(w, role))
            continue;
        cl_int code;
        cl_mem buffer = workload_argument(w, role)->buffer;
        void *got = clEnqueueMapBuffer(w->queue, buffer, CL_TRUE, CL_MAP_READ, 0,
                                       w->arrays[role].bytes, 0, NULL, NULL, &code);
        TRY(opencl_status(code, "clEnqueueMapBuffer"));
        *wrong = find_difference(w, role, got);
        TRY(OPENCL(clEnqueueUnmapMemObject, w->queue, buffer, got, 0, NULL, NULL));
    }
    return OPENCL(clFinish, w->queue);
}

pscan_status workload_verify(workload *w, pscan_plan *plan, bool *wrong)
{
    TRY(run(w, plan));
    return workload_compare(w, wrong);
}

bool workload_differs(const workload *w, unsigned char *const memory[ARRAY_ROLES])
{
    for (array_role role = 0; role < ARRAY_ROLES; role++)
        if (workload_writes(w, role) && find_difference(w, role, memory[role]))
            return true;
    return false;
}

pscan_status workload_verify_on_host(workload *w, pscan_plan *plan, bool *wrong)
{
    unsigned char *memory[ARRAY_ROLES];
    *wrong = false;
    TRY(workload_expect(w, NULL));
    pscan_status status = workload_copy_written(w, memory);
    if (!status) {
        const pscan_host_args args = workload_on_host(w, memory);
        status = pscan_run_args(plan, &args);
    }
    *wrong = !status && workload_differs(w, memory);
    workload_free_written(w, memory);
    return status;
}
