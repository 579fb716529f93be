#include "runtime/context.h"

#include "runtime/depot.h"
#include "runtime/opencl.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static pscan_status check_device_is_in(cl_context context, cl_device_id device)
{
    cl_device_id devices[MAX_DEVICES];
    size_t bytes;
    TRY(OPENCL(clGetContextInfo, context, CL_CONTEXT_DEVICES, sizeof devices, devices, &bytes));
    /* PoCL lists a sub-device's parent in its place. */
    for (cl_device_id d = device; d;) {
        for (size_t i = 0; i < bytes / sizeof(cl_device_id); i++)
            if (devices[i] == d)
                return PSCAN_OK;
        TRY(OPENCL(clGetDeviceInfo, d, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), &d, NULL));
    }
    return fail(PSCAN_ERROR_ARGUMENT, "device: it is not one of the context's");
}

static pscan_status fill_context(pscan_context *ps, cl_context context, const char *database)
{
    TRY(check_device_is_in(context, ps->device));
    TRY(OPENCL(clRetainContext, context));
    ps->context = context;
    TRY(device_describe(ps->device, &ps->info));
    TRY(device_check_usable(&ps->info));
    static const char zeros[16 * MAX_VALUE_BYTES];
    TRY(opencl_buffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof zeros, (void *)zeros,
                      &ps->placeholder));
    TRY(winners_load(&ps->winners, &ps->info.identity, database));
    return generator_open(&ps->generator);
}

static pscan_status start_opening(pscan_context **out)
{
    if (!out)
        return fail(PSCAN_ERROR_ARGUMENT, "out: is NULL");
    *out = NULL;
    return PSCAN_OK;
}

/* With no device, it serves only the host implementation. */
static pscan_status new_context(pscan_context **out)
{
    const char *log = getenv("PSCAN_LOG"), *from = getenv("PSCAN_DEVICE_FROM");
    char *end = NULL;
    uint64_t device_from = from && *from ? strtoull(from, &end, 10) : UNSET_TAKEOVER;
    if (end && (*end || !isdigit((unsigned char)*from)))
        return fail(PSCAN_ERROR_ARGUMENT, "PSCAN_DEVICE_FROM: '%.40s' is not a number of elements",
                    from);
    pscan_context *ps = *out = calloc(1, sizeof *ps);
    if (!ps)
        return fail_no_memory();
    atomic_init(&ps->references, 1);
    ps->logs = log && *log && strcmp(log, "0") != 0;
    ps->device_from = end ? MIN(device_from, MAX_ELEMENTS + 1) : UNSET_TAKEOVER;
    pthread_mutex_init(&ps->build_lock, NULL);
    pthread_mutex_init(&ps->host_lock, NULL);
    return PSCAN_OK;
}

pscan_status pscan_open(cl_context context, cl_device_id device, const char *database,
                        pscan_context **out)
{
    TRY(start_opening(out));
    TRY(check_not_forked());
    if (!context || !device)
        return fail(PSCAN_ERROR_ARGUMENT, "%s: is NULL", context ? "device" : "context");
    pscan_context *ps;
    TRY(new_context(&ps));
    ps->device = device;
    pscan_status status = fill_context(ps, context, database);
    if (status)
        pscan_close(ps);
    else
        *out = ps;
    return status;
}

pscan_status pscan_open_device(unsigned index, const char *database, pscan_context **out)
{
    cl_device_id device;
    cl_int code;
    TRY(start_opening(out));
    if (check_not_forked())
        return new_context(out);
    TRY(device_at(index, &device));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    TRY(opencl_status(code, "clCreateContext"));
    pscan_status status = pscan_open(context, device, database, out);
    clReleaseContext(context);
    return status;
}

pscan_status pscan_opencl_of(pscan_context *ps, cl_context *context, cl_device_id *device)
{
    if (!ps)
        return fail(PSCAN_ERROR_ARGUMENT, "ps: is NULL");
    TRY(check_not_forked());
    if (context)
        *context = ps->context;
    if (device)
        *device = ps->device;
    return PSCAN_OK;
}

pscan_context *context_retain(pscan_context *ps)
{
    atomic_fetch_add(&ps->references, 1);
    return ps;
}

static void forget_program(pscan_context *ps, unsigned slot)
{
    if (ps->programs[slot].source)
        clReleaseProgram(ps->programs[slot].program);
    free(ps->programs[slot].source);
}

void pscan_close(pscan_context *ps)
{
    /* What a child has from its parent must be left alone. */
    if (!ps || (is_forked_child() && ps->context) || atomic_fetch_sub(&ps->references, 1) > 1)
        return;
    depots_free(ps->idle_depots);
    for (unsigned slot = 0; slot < CACHED_PROGRAMS; slot++)
        forget_program(ps, slot);
    release_buffer(&ps->placeholder);
    generator_close(ps->generator);
    winners_free(&ps->winners);
    if (ps->context)
        clReleaseContext(ps->context);
    pthread_mutex_destroy(&ps->build_lock);
    pthread_mutex_destroy(&ps->host_lock);
    free(ps);
}

pscan_status context_buffer(const pscan_context *ps, size_t bytes, const void *contents,
                            cl_mem *out)
{
    /* Unless it is asked for host memory, PoCL allocates at first use, and aborts if it cannot. */
    cl_mem_flags flags = ps->info.type == CL_DEVICE_TYPE_CPU ? CL_MEM_ALLOC_HOST_PTR : 0;
    return opencl_buffer(ps->context, flags | (contents ? CL_MEM_COPY_HOST_PTR : 0), bytes,
                         (void *)contents, out);
}

pscan_status context_program(pscan_context *ps, const char *source, cl_program *out)
{
    for (unsigned slot = 0; slot < CACHED_PROGRAMS; slot++) {
        if (ps->programs[slot].source && strcmp(ps->programs[slot].source, source) == 0) {
            *out = ps->programs[slot].program;
            return PSCAN_OK;
        }
    }
    char *copy = strdup(source);
    /* Oclgrind's checks stop at instructions that only the optimiser makes. */
    bool optimise = !ps->info.limits.is_simulator;
    pscan_status status =
        copy ? opencl_program(ps->context, ps->device, source, optimise, out) : fail_no_memory();
    if (status) {
        free(copy);
        return status;
    }
    /* The oldest goes; kernels made from it keep it alive for their plans. */
    unsigned slot = ps->next_program++ % CACHED_PROGRAMS;
    forget_program(ps, slot);
    ps->programs[slot].source = copy;
    ps->programs[slot].program = *out;
    return PSCAN_OK;
}
