#include "tests/bench/arrays.h"

#include "runtime/opencl.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Some drivers copy a wrapped array unless it is whole pages. */
enum { PAGE_BYTES = 4096 };

static size_t bytes_for_ceiling(const ceiling_task *task, array_role role)
{
    bool is_used = role == ARRAY_INPUT || (role == ARRAY_OUTPUT && !task->reads_only);
    return is_used ? task->cache_lines * CACHE_LINE_BYTES : 0;
}

static pscan_status make_array(case_arrays *a, const pscan_context *ps, array_role role,
                               const workload_array *contents, cl_mem *buffer)
{
    size_t bytes = roundup(MAX(contents->bytes, bytes_for_ceiling(&a->ceiling, role)), PAGE_BYTES);
    a->host[role] = aligned_alloc(PAGE_BYTES, bytes);
    if (!a->host[role])
        return fail_no_memory();
    memcpy(a->host[role], contents->initial, contents->bytes);
    /* Untouched pages would all be the same page of zeros. */
    memset(a->host[role] + contents->bytes, 1, bytes - contents->bytes);
    if (!ps->info.shares_host_memory)
        return PSCAN_OK;
    release_buffer(buffer);
    return opencl_buffer(ps->context, CL_MEM_USE_HOST_PTR, bytes, a->host[role], buffer);
}

pscan_status arrays_create(case_arrays *a, const pscan_context *ps, workload *w)
{
    *a = (case_arrays){.ceiling = ceiling_task_of(w)};
    pscan_args *args = &w->args;
    for (array_role role = 0; role < ARRAY_ROLES; role++)
        if (w->arrays[role].initial)
            TRY(make_array(a, ps, role, &w->arrays[role], &workload_argument(w, role)->buffer));
    if (w->options.in_place) {
        args->input = args->output;
        TRY(make_array(a, ps, ARRAY_INPUT, &w->arrays[ARRAY_OUTPUT], &a->spare_input));
    }
    a->ceiling.from = w->options.in_place ? a->spare_input : args->input.buffer;
    a->ceiling.to = args->output.buffer;
    return PSCAN_OK;
}

void arrays_free(case_arrays *a)
{
    release_buffer(&a->spare_input);
    for (array_role role = 0; role < ARRAY_ROLES; role++)
        free(a->host[role]);
}

void *arrays_elements(const case_arrays *a, const workload *w, array_role role)
{
    if (role == ARRAY_INPUT && w->options.in_place)
        role = ARRAY_OUTPUT;
    size_t skipped = array_in(&w->args, role)->offset * w->arrays[role].element_bytes;
    return a->host[role] ? a->host[role] + skipped : NULL;
}
