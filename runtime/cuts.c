/* Whole lines and segments need nothing from each other, so cuts go between them wherever they can.
 * Only a single line that is too long is cut within, and its pieces hand totals on. */
#include "runtime/cuts.h"

#include "host/boundaries.h"
#include "runtime/courier.h"
#include "runtime/opencl.h"
#include "runtime/pipeline.h"
#include "runtime/wrapping.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { CACHE_LINE_BYTES = 64 };

static const pscan_problem *problem_of(const host_piece *p)
{
    return &p->plan->problem;
}

static bool is_wrapped(const host_piece *p)
{
    wrapping unused;
    return wrapping_find(&unused, p);
}

static bool is_handy(const host_piece *p)
{
    return piece_bytes(p) <= usual_array(&p->plan->ps->info) || is_wrapped(p);
}

static bool is_possible(const host_piece *p)
{
    return piece_bytes(p) <= largest_array(&p->plan->ps->info) || is_handy(p);
}

/* Moves an array on by this many indices in a dimension of `whole`. */
static void advance(host_piece *part, const host_piece *whole, array_role role, int dimension,
                    uint64_t indices)
{
    const view v = piece_view(whole, role);
    if (part->arrays.arrays[role])
        part->arrays.arrays[role] =
            (char *)part->arrays.arrays[role] +
            (int64_t)indices * v.steps[dimension] * (int64_t)v.element_bytes;
}

/* Each gives `count` units of a piece, from `first` on. */
typedef host_piece slicer(const host_piece *whole, uint64_t first, uint64_t count);

static host_piece lines_of(const host_piece *whole, int dimension, uint64_t first, uint64_t count)
{
    const dimensions size = whole->arrays.size;
    host_piece part = *whole;
    for (array_role role = 0; role < ARRAY_ROLES; role++)
        advance(&part, whole, role, dimension, first);
    *(dimension == DIM_OUTER ? &part.arrays.size.outer : &part.arrays.size.inner) = count;
    part.place.first_index += dimension == DIM_OUTER ? first * size.count * size.inner : first;
    part.place.first_output += dimension == DIM_OUTER ? first * size.inner : first;
    return part;
}

static host_piece matrices_of(const host_piece *whole, uint64_t first, uint64_t count)
{
    return lines_of(whole, DIM_OUTER, first, count);
}

/* Of a single matrix. */
static host_piece columns_of(const host_piece *whole, uint64_t first, uint64_t count)
{
    return lines_of(whole, DIM_INNER, first, count);
}

static host_piece rows_of(const host_piece *whole, uint64_t first, uint64_t count)
{
    const pscan_problem *p = problem_of(whole);
    host_piece part = *whole;
    advance(&part, whole, ARRAY_INPUT, DIM_COUNT, first);
    advance(&part, whole, ARRAY_GATES, DIM_COUNT, first);
    advance(&part, whole, ARRAY_OUTPUT, DIM_COUNT, problem_scans(p) ? first : 0);
    advance(&part, whole, ARRAY_SEGMENTS, DIM_COUNT,
            layout_table[p->layout].lists_segments ? 0 : first);
    part.arrays.size.count = count;
    part.place.first_index += first * whole->arrays.size.inner * MAX(whole->place.index_step, 1);
    return part;
}

static host_piece visited_rows_of(const host_piece *whole, uint64_t first, uint64_t count)
{
    return rows_of(whole,
                   problem_of(whole)->reverse ? whole->arrays.size.count - first - count : first,
                   count);
}

static uint64_t offset_of(const host_piece *whole, uint64_t segment, uint64_t least)
{
    return offset_within(problem_of(whole), whole->arrays.arrays[ARRAY_SEGMENTS], segment, least,
                         whole->arrays.size.count);
}

/* Its offsets still count from the whole's first row. */
static host_piece segments_of(const host_piece *whole, uint64_t first, uint64_t count)
{
    const uint64_t begin = offset_of(whole, first, 0);
    host_piece part = rows_of(whole, begin, offset_of(whole, first + count, begin) - begin);
    advance(&part, whole, ARRAY_OUTPUT, DIM_COUNT, problem_scans(problem_of(whole)) ? 0 : first);
    advance(&part, whole, ARRAY_SEGMENTS, DIM_COUNT, first);
    advance(&part, whole, ARRAY_DEVICE_INIT, DIM_COUNT, first);
    advance(&part, whole, ARRAY_TOTAL, DIM_COUNT, first);
    part.arrays.size.segments = count;
    part.place.first_output += first * whole->arrays.size.inner;
    return part;
}

/* The most units from `first` to `end` that pass a test; it may be 0. */
static uint64_t most_that(bool (*passes)(const host_piece *), slicer *slice,
                          const host_piece *whole, uint64_t first, uint64_t end)
{
    uint64_t good = 0, bad = end - first + 1;
    for (uint64_t count = end - first; count > good; count = good + (bad - good) / 2) {
        host_piece part = slice(whole, first, count);
        *(passes(&part) ? &good : &bad) = count;
    }
    return good;
}

/* The line's own init serves as the call's, since its total is written only by the last piece. */
static pscan_status cut_flat(pipeline *line, host_piece *whole)
{
    if (whole->arrays.arrays[ARRAY_DEVICE_INIT])
        whole->arrays.init = whole->arrays.arrays[ARRAY_DEVICE_INIT];
    whole->arrays.arrays[ARRAY_DEVICE_INIT] = NULL;
    const uint64_t count = whole->arrays.size.count;
    uint64_t length = most_that(is_handy, visited_rows_of, whole, 0, count);
    length = length == count ? count : UINT64_C(1) << (63 - __builtin_clzll(MAX(length, 1)));
    for (uint64_t number = 0, done = 0; !number || done < count; number++, done += length) {
        host_piece part = visited_rows_of(whole, done, MIN(length, count - done));
        part.number = number, part.has_more = done + length < count;
        if (part.has_more)
            part.arrays.arrays[ARRAY_TOTAL] = NULL;
        if (part.has_more && kind_table[problem_of(whole)->kind].reduces) {
            /* Only the last piece's result is the call's, so no store hook may see the others. */
            part.arrays.arrays[ARRAY_OUTPUT] = NULL;
            if (problem_of(whole)->hooks & PSCAN_HOOK_STORE)
                TRY(plan_helper(whole->plan, HELPER_REDUCER, &part.plan));
        }
        TRY(pipeline_submit(line, &part, !part.has_more));
    }
    return PSCAN_OK;
}

static pscan_status cut_line(pipeline *line, host_piece part, uint64_t index_step)
{
    TRY(plan_helper(part.plan, HELPER_FLAT, &part.plan));
    part.place.index_step = index_step;
    return cut_flat(line, &part);
}

/* Columns go together for as long as they can, since each alone would use little of a cache line.
 * Hooks could not tell their indices then. */
static pscan_status cut_matrix(pipeline *line, const host_piece *whole)
{
    const uint64_t inner = whole->arrays.size.inner;
    const uint64_t fewest = howmany(CACHE_LINE_BYTES, piece_view(whole, ARRAY_INPUT).element_bytes);
    const bool may_group = !problem_of(whole)->hooks || whole->arrays.size.count <= 1;
    if (inner > 1 && !may_group && is_possible(whole))
        return pipeline_submit(line, whole, false);
    for (uint64_t first = 0, count; first < inner; first += count) {
        count = may_group ? most_that(is_handy, columns_of, whole, first, inner) : 0;
        if (may_group && count < MIN(fewest, inner - first) && inner > 1)
            count = most_that(is_possible, columns_of, whole, first, MIN(first + fewest, inner));
        host_piece part = columns_of(whole, first, MAX(count, 1));
        TRY(count ? pipeline_submit(line, &part, false) : cut_line(line, part, inner));
        count = MAX(count, 1);
    }
    return PSCAN_OK;
}

static pscan_status cut_axis(pipeline *line, const host_piece *whole)
{
    const uint64_t outer = whole->arrays.size.outer;
    for (uint64_t first = 0, count; first < outer; first += MAX(count, 1)) {
        count = most_that(is_handy, matrices_of, whole, first, outer);
        host_piece part = matrices_of(whole, first, MAX(count, 1));
        TRY(count ? pipeline_submit(line, &part, first + count == outer) : cut_matrix(line, &part));
    }
    return PSCAN_OK;
}

static pscan_status cut_segment(pipeline *line, host_piece part)
{
    TRY(plan_helper(part.plan, HELPER_AXIS, &part.plan));
    part.arrays.arrays[ARRAY_SEGMENTS] = NULL;
    part.arrays.size.segments = 0;
    part.appends = false;
    return cut_matrix(line, &part);
}

static pscan_status rebase_offsets(host_piece *part, uint64_t begin)
{
    const pscan_problem *p = problem_of(part);
    const dimensions size = part->arrays.size;
    const size_t bytes = type_bytes(p, p->segment_type);
    part->own_offsets = malloc((size.segments + 1) * bytes);
    if (!part->own_offsets)
        return fail_no_memory();
    for (uint64_t i = 0, offset = begin; i <= size.segments; i++) {
        offset =
            offset_within(p, part->arrays.arrays[ARRAY_SEGMENTS], i, offset, begin + size.count);
        if (bytes == sizeof(uint32_t))
            ((uint32_t *)part->own_offsets)[i] = (uint32_t)(offset - begin);
        else
            ((uint64_t *)part->own_offsets)[i] = offset - begin;
    }
    part->arrays.arrays[ARRAY_SEGMENTS] = part->own_offsets;
    return PSCAN_OK;
}

/* A copy must leave out the rows that are in no segment, or it would overwrite their outputs. */
static pscan_status cut_by_offsets(pipeline *line, const host_piece *whole)
{
    const uint64_t segments = whole->arrays.size.segments;
    if (is_wrapped(whole))
        return pipeline_submit(line, whole, true);
    for (uint64_t first = 0, count; first < segments; first += MAX(count, 1)) {
        count = most_that(is_handy, segments_of, whole, first, segments);
        host_piece part = segments_of(whole, first, MAX(count, 1));
        if (count)
            TRY(rebase_offsets(&part, offset_of(whole, first, 0)));
        TRY(count ? pipeline_submit(line, &part, first + count == segments)
                  : cut_segment(line, part));
    }
    return PSCAN_OK;
}

/* Where the last segment that starts after `begin`, and by `limit`, does so; else `begin`. */
static uint64_t last_head(const host_piece *whole, uint64_t begin, uint64_t limit)
{
    const void *markers = whole->arrays.arrays[ARRAY_SEGMENTS];
    for (uint64_t back = 64, end = limit + 1; end > begin + 1; back *= 2) {
        uint64_t from = end - MIN(back, end - begin - 1), found = begin;
        for (uint64_t row = from; (row = next_head(problem_of(whole), markers, row, end)) < end;)
            found = row++;
        if (found > begin)
            return found;
        end = from;
    }
    return begin;
}

static pscan_status cut_long_run(pipeline *line, const host_piece *whole, host_piece part)
{
    if (part.appends) {
        TRY(pipeline_drain(line));
        advance(&part, whole, ARRAY_OUTPUT, DIM_COUNT, line->outputs);
        part.place.first_output = line->outputs++ * part.arrays.size.inner;
    }
    return cut_segment(line, part);
}

static pscan_status cut_runs(pipeline *line, const host_piece *whole)
{
    const pscan_problem *p = problem_of(whole);
    const uint64_t count = whole->arrays.size.count;
    if (!count) {
        host_piece empty = *whole;
        empty.appends = false, empty.arrays.arrays[ARRAY_OUTPUT] = NULL;
        if (kind_table[p->kind].reduces) /* there is a total, but no output to store */
            TRY(plan_helper(whole->plan, HELPER_REDUCER, &empty.plan));
        return cut_segment(line, empty);
    }
    for (uint64_t begin = 0, end; begin < count; begin = end) {
        end = begin + most_that(is_handy, rows_of, whole, begin, count);
        end = end < count ? last_head(whole, begin, end) : end;
        const bool is_long = end == begin;
        if (is_long)
            end = next_head(p, whole->arrays.arrays[ARRAY_SEGMENTS], begin + 1, count);
        host_piece part = rows_of(whole, begin, end - begin);
        if (p->reverse ? begin > 0 : end < count)
            part.arrays.arrays[ARRAY_TOTAL] = NULL;
        TRY(is_long ? cut_long_run(line, whole, part) : pipeline_submit(line, &part, end == count));
    }
    return PSCAN_OK;
}

/* All pieces read the same inits, so the total must not replace those. */
static pscan_status cut_by_markers(pipeline *line, const host_piece *given)
{
    host_piece whole = *given;
    void **inits = &whole.arrays.arrays[ARRAY_DEVICE_INIT];
    if (is_handy(&whole))
        return pipeline_submit(line, &whole, true);
    if (!*inits || *inits != whole.arrays.arrays[ARRAY_TOTAL])
        return cut_runs(line, &whole);
    const size_t bytes = whole.arrays.size.inner * piece_view(&whole, ARRAY_TOTAL).element_bytes;
    void *copy = aligned_alloc(MAX_VALUE_BYTES, roundup(bytes, MAX_VALUE_BYTES));
    if (!copy)
        return fail_no_memory();
    *inits = memcpy(copy, *inits, bytes);
    pscan_status status = cut_runs(line, &whole);
    pscan_status of_pieces = pipeline_drain(line);
    free(copy);
    return status ? status : of_pieces;
}

static pscan_status cut(pipeline *line, host_piece *whole)
{
    const pscan_problem *p = problem_of(whole);
    const layout_traits *layout = &layout_table[p->layout];
    host_arrays *a = &whole->arrays;
    if (layout->has_axis) { /* so that cuts follow the order of memory */
        const arrangement simplest = piece_arrange(whole, &a->strides);
        a->size = simplest.size, a->strides = simplest.strides;
        return cut_axis(line, whole);
    }
    if (layout->has_segments)
        return layout->lists_segments ? cut_by_offsets(line, whole) : cut_by_markers(line, whole);
    return cut_flat(line, whole);
}

pscan_status run_on_device(device_call *call, size_t extra_count)
{
    host_piece whole = {call->whole.plan, call->whole.arrays, call->whole.place,
                        .scaled_init = call->scaled_init};
    const pscan_problem *p = problem_of(&whole);
    const dimensions size = whole.arrays.size;
    u64 *output_count = whole.arrays.arrays[ARRAY_OUTPUT_COUNT];
    whole.arrays.arrays[ARRAY_OUTPUT_COUNT] = NULL;
    whole.appends = problem_compacts(p);

    pipeline line;
    pscan_status status = pipeline_open(&line, whole.plan->ps, call->extra, extra_count);
    status = pipeline_close(&line, status ? status : cut(&line, &whole));
    call->has_written = line.has_written;
    if (!status && output_count)
        *output_count = whole.appends ? line.outputs : known_output_count(p, size);
    return status;
}
