#include "runtime/courier.h"

#include "runtime/arguments.h"
#include "runtime/opencl.h"

#include <sys/param.h>

enum { USUAL_BYTES = 8 << 20 };

uint64_t usual_array(const device_info *info)
{
    return MIN(MIN(USUAL_BYTES, info->max_buffer_bytes), info->memory_bytes / 8 / MAX_COURIERS);
}

static uint64_t bytes_of(const host_piece *p, array_role role)
{
    const view v = piece_view(p, role);
    return p->arrays.arrays[role] ? view_elements(&v) * v.element_bytes : 0;
}

uint64_t piece_bytes(const host_piece *p)
{
    uint64_t most = 0;
    for (array_role role = 0; role < ARRAY_ROLES; role++)
        most = MAX(most, bytes_of(p, role));
    return most;
}

static pscan_status reserve_pinned(const pscan_context *ps, courier *c, size_t bytes)
{
    if (!c->queue)
        TRY(opencl_queue(ps->context, ps->device, &c->queue));
    if (c->pinned_bytes >= bytes)
        return PSCAN_OK;
    courier_release(c);
    TRY(opencl_buffer(ps->context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &c->pinned));
    cl_int code;
    c->mapped = clEnqueueMapBuffer(c->queue, c->pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                   bytes, 0, NULL, NULL, &code);
    TRY(opencl_status(code, "clEnqueueMapBuffer"));
    c->pinned_bytes = bytes;
    return PSCAN_OK;
}

static pscan_status reserve(courier *c, const host_piece *p)
{
    const pscan_context *ps = p->plan->ps;
    TRY(reserve_pinned(ps, c, MAX(MIN(piece_bytes(p), USUAL_BYTES), MAX_VALUE_BYTES)));
    for (array_role role = 0; role < ARRAY_ROLES; role++) {
        const uint64_t bytes = bytes_of(p, role);
        if (bytes <= c->bytes[role])
            continue;
        release_buffer(&c->buffers[role]);
        c->bytes[role] = 0;
        TRY(context_buffer(ps, bytes, NULL, &c->buffers[role]));
        c->bytes[role] = bytes;
    }
    return PSCAN_OK;
}

pscan_status courier_reserve(courier *c, const host_piece *p)
{
    pscan_status status = reserve(c, p);
    if (status)
        courier_release(c);
    return status;
}

/* Moves elements from `first` on between the pinned memory and an array's buffer. */
static pscan_status transfer(courier *c, array_role role, size_t first, size_t bytes, bool uploads)
{
    event_log log = {0};
    pscan_status status = uploads
                              ? OPENCL(clEnqueueWriteBuffer, c->queue, c->buffers[role], CL_FALSE,
                                       first, bytes, c->mapped, 0, NULL, event_log_next(&log))
                              : OPENCL(clEnqueueReadBuffer, c->queue, c->buffers[role], CL_FALSE,
                                       first, bytes, c->mapped, 0, NULL, event_log_next(&log));
    status = event_log_finish(&log, status);
    if (status) /* in case it was the wait that failed */
        clFinish(c->queue);
    return status;
}

pscan_status courier_upload(courier *c, const host_piece *p, pscan_args *args)
{
    for (array_role role = 0; role < ARRAY_ROLES; role++) {
        if (!bytes_of(p, role))
            continue;
        *(pscan_array *)array_in(args, role) = (pscan_array){c->buffers[role], 0};
        if (array_need_of(&p->plan->problem, p->arrays.size, role).written)
            continue;
        const view v = piece_view(p, role);
        for (uint64_t first = 0, count; first < view_elements(&v); first += count) {
            count = MIN(view_elements(&v) - first, c->pinned_bytes / v.element_bytes);
            view_gather(c->mapped, &v, p->arrays.arrays[role], first, count);
            TRY(transfer(c, role, first * v.element_bytes, count * v.element_bytes, true));
        }
    }
    return PSCAN_OK;
}

pscan_status courier_download(courier *c, const host_piece *p, array_role role, uint64_t elements,
                              atomic_bool *has_written)
{
    const view v = piece_view(p, role);
    elements = p->arrays.arrays[role] ? MIN(elements, view_elements(&v)) : 0;
    for (uint64_t first = 0, count; first < elements; first += count) {
        count = MIN(elements - first, c->pinned_bytes / v.element_bytes);
        TRY(transfer(c, role, first * v.element_bytes, count * v.element_bytes, false));
        if (has_written)
            *has_written = true;
        view_scatter(&v, p->arrays.arrays[role], c->mapped, first, count);
    }
    return PSCAN_OK;
}
