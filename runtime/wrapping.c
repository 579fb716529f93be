#include "runtime/wrapping.h"

#include "runtime/arguments.h"
#include "runtime/opencl.h"

#include <sys/param.h>

uint64_t largest_array(const device_info *info)
{
    return MIN(info->max_buffer_bytes, info->memory_bytes / 4);
}

static bool place_block(wrapping *w, const host_piece *p, array_role role)
{
    const view v = piece_view(p, role);
    const array_need need = array_need_of(&p->plan->problem, p->arrays.size, role);
    const uintptr_t origin = (uintptr_t)p->arrays.arrays[role];
    extent e;
    view_extent(&v, &e);
    if (!e.end)
        return true;
    w->blocks[role].start = origin + (uintptr_t)e.low * v.element_bytes;
    w->blocks[role].end = origin + (uintptr_t)e.end * v.element_bytes;
    w->blocks[role].written = need.written;
    /* A driver that works on a copy would put stale bytes back between the outputs. */
    bool has_gaps = need.written && (uint64_t)(e.end - e.low) != view_elements(&v);
    return origin % plan_alignment(p->plan, need.type) == 0 &&
           (!has_gaps || p->plan->ps->info.never_copies_host_memory);
}

static void join_blocks(wrapping *w, unsigned kept, unsigned joined)
{
    w->blocks[kept].start = MIN(w->blocks[kept].start, w->blocks[joined].start);
    w->blocks[kept].end = MAX(w->blocks[kept].end, w->blocks[joined].end);
    w->blocks[kept].written |= w->blocks[joined].written;
    w->blocks[joined].start = w->blocks[joined].end = 0;
    for (array_role role = 0; role < ARRAY_ROLES; role++)
        if (w->block_of[role] == joined)
            w->block_of[role] = (unsigned char)kept;
}

bool wrapping_find(wrapping *w, const host_piece *p)
{
    const device_info *info = &p->plan->ps->info;
    *w = (wrapping){0};
    for (array_role role = 0; role < ARRAY_ROLES; role++) {
        w->block_of[role] = (unsigned char)role;
        if (!info->shares_host_memory || (p->arrays.arrays[role] && !place_block(w, p, role)))
            return false;
        for (unsigned other = 0; other < role; other++)
            if (MAX(w->blocks[role].start, w->blocks[other].start) <
                MIN(w->blocks[role].end, w->blocks[other].end))
                join_blocks(w, role, other);
    }
    /* Each array must start a whole number of its elements into its buffer. Going back to a
     * multiple of the widest built-in element stays within the page. */
    for (int may_move = 1; may_move >= 0; may_move--) {
        for (array_role role = 0; role < ARRAY_ROLES; role++) {
            uintptr_t *start = &w->blocks[w->block_of[role]].start;
            uintptr_t end = w->blocks[w->block_of[role]].end;
            if (!p->arrays.arrays[role] || !end)
                continue;
            bool fits =
                ((uintptr_t)p->arrays.arrays[role] - *start) % piece_view(p, role).element_bytes ==
                0;
            if (end - *start > largest_array(info) || (!fits && !may_move))
                return false;
            if (!fits)
                *start -= *start % sizeof(uint64_t);
        }
    }
    return true;
}

pscan_status wrapping_attach(wrapping *w, const host_piece *p, pscan_args *args)
{
    for (array_role role = 0; role < ARRAY_ROLES; role++) {
        wrapped_block *block = &w->blocks[w->block_of[role]];
        if (!p->arrays.arrays[role] || !block->end)
            continue;
        /* Intel's GPUs take read-only pages only with both flags. */
        cl_mem_flags flags =
            block->written ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY;
        size_t before = (uintptr_t)p->arrays.arrays[role] - block->start;
        if (!block->buffer)
            TRY(opencl_buffer(p->plan->ps->context, flags | CL_MEM_USE_HOST_PTR,
                              block->end - block->start, (char *)p->arrays.arrays[role] - before,
                              &block->buffer));
        *(pscan_array *)array_in(args, role) =
            (pscan_array){block->buffer, before / piece_view(p, role).element_bytes};
    }
    return PSCAN_OK;
}

/* Reading a buffer into its own host memory makes that current, and copies nothing if it is. */
pscan_status wrapping_read_back(const wrapping *w, const host_piece *p, cl_command_queue queue,
                                event_log *log)
{
    if (p->plan->ps->info.never_copies_host_memory)
        return PSCAN_OK;
    for (array_role role = 0; role < ARRAY_ROLES; role++) {
        const view v = piece_view(p, role);
        extent e;
        view_extent(&v, &e);
        if (!p->arrays.arrays[role] || !e.end ||
            !array_need_of(&p->plan->problem, p->arrays.size, role).written)
            continue;
        char *first = (char *)p->arrays.arrays[role] + e.low * (int64_t)v.element_bytes;
        const wrapped_block *block = &w->blocks[w->block_of[role]];
        TRY(OPENCL(clEnqueueReadBuffer, queue, block->buffer, CL_FALSE,
                   (uintptr_t)first - block->start, (size_t)(e.end - e.low) * v.element_bytes,
                   first, 0, NULL, event_log_next(log)));
    }
    return PSCAN_OK;
}

void wrapping_release(wrapping *w)
{
    for (array_role role = 0; role < ARRAY_ROLES; role++)
        release_buffer(&w->blocks[role].buffer);
}
