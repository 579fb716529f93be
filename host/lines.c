#include "host/lines.h"

#include "gen/traits.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

/* A stretch that is not in the accumulator's type, or not packed, passes through these. */
enum { BUFFER_BYTES = WHOLE_ROWS * STRIP_BYTES, FEWEST_LANES = 6 };
typedef struct {
    _Alignas(32) char data[BUFFER_BYTES], gates[BUFFER_BYTES], spare[BUFFER_BYTES];
    _Alignas(32) char results[STRIP_BYTES + BUFFER_BYTES]; /* after the result before them */
} buffers;

/* The lanes that go through the loops together: one, or a strip. */
typedef struct {
    const host_problem *h;
    size_t lanes, row_bytes;
    bool is_strip;
    buffers *room;
} passage;

static char *element_at(grid g, size_t row, size_t lane)
{
    return g.start + (ptrdiff_t)row * g.row_step + (ptrdiff_t)lane * g.lane_step;
}

static void read_row(const passage *p, char *to, const char *from, ptrdiff_t step, size_t count)
{
    const host_problem *h = p->h;
    ptrdiff_t bytes = (ptrdiff_t)h->input_bytes;
    if (!h->widen || step != bytes)
        move_elements(h->widen ? p->room->spare : to, bytes, from, step, count, h->input_bytes);
    if (h->widen)
        h->widen(to, step == bytes ? from : p->room->spare, count);
}

static void write_row(const passage *p, char *to, ptrdiff_t step, const char *from, size_t count)
{
    const host_problem *h = p->h;
    ptrdiff_t bytes = (ptrdiff_t)h->output_bytes;
    if (h->narrow)
        h->narrow(step == bytes ? to : p->room->spare, from, count);
    if (!h->narrow || step != bytes)
        move_elements(to, step, h->narrow ? p->room->spare : from, bytes, count, h->output_bytes);
}

/* Whether the loops can work on the caller's own memory. */
static bool is_direct(const passage *p, grid g, converter *conversion)
{
    ptrdiff_t bytes = (ptrdiff_t)p->h->accumulator_bytes;
    return !conversion && (p->is_strip ? g.lane_step == bytes && p->lanes * bytes == STRIP_BYTES
                                       : g.row_step == bytes);
}

static const char *fetch(const passage *p, grid g, size_t first, size_t rows, char *room,
                         ptrdiff_t *pitch)
{
    const char *from = element_at(g, first, 0);
    *pitch = g.row_step;
    if (is_direct(p, g, p->h->widen))
        return from;
    *pitch = STRIP_BYTES;
    if (!p->is_strip)
        read_row(p, room, from, g.row_step, rows);
    for (size_t row = 0; p->is_strip && row < rows; row++) {
        if (p->lanes * p->h->accumulator_bytes < STRIP_BYTES) /* idle lanes stay quick */
            memset(room + row * STRIP_BYTES, 0, STRIP_BYTES);
        read_row(p, room + row * STRIP_BYTES, element_at(g, first + row, 0), g.lane_step, p->lanes);
    }
    return room;
}

static void deliver(const passage *p, grid g, size_t first, size_t rows, const char *results)
{
    if (!p->is_strip)
        write_row(p, element_at(g, first, 0), g.row_step, results, rows);
    for (size_t row = 0; p->is_strip && row < rows; row++)
        write_row(p, element_at(g, first + row, 0), g.lane_step, results + row * STRIP_BYTES,
                  p->lanes);
}

/* Moves one accumulator for each lane. A single one is common, and quicker without a loop. */
static void move_lanes(const passage *p, void *to, const void *from, ptrdiff_t from_step)
{
    size_t bytes = p->h->accumulator_bytes;
    if (p->lanes == 1 && bytes == 4)
        memcpy(to, from, 4);
    else if (p->lanes == 1 && bytes == 8)
        memcpy(to, from, 8);
    else
        move_elements(to, (ptrdiff_t)bytes, from, from_step, p->lanes, bytes);
}

/* A line that needs no conversion can go one element at a time, which beats moving it twice. The
 * ranks of floats take too long for that. */
static bool goes_stepwise(const passage *p, const line_set *set)
{
    const host_problem *h = p->h;
    const kind_traits *kind = &kind_table[h->problem->kind];
    bool is_packed =
        is_direct(p, set->input, NULL) && (!kind->scans || is_direct(p, set->output, NULL));
    return !p->is_strip && h->loops.stepwise && !h->widen && !h->narrow && !h->has_floats &&
           (!is_packed || set->gates.start || (kind->is_exclusive && h->accumulator_bytes == 8));
}

static void run_stepwise(const passage *p, const line_set *set, stretch *s)
{
    const kind_traits *kind = &kind_table[p->h->problem->kind];
    s->data = set->input.start, s->data_pitch = set->input.row_step;
    s->gates = set->gates.start, s->gates_pitch = set->gates.row_step;
    s->results = kind->scans ? set->output.start : NULL, s->results_pitch = set->output.row_step;
    s->rows = set->rows, s->is_exclusive = kind->is_exclusive;
    p->h->loops.stepwise(s);
}

static void run_stretches(const passage *p, const line_set *set, stretch *s)
{
    const host_problem *h = p->h;
    const kind_traits *kind = &kind_table[h->problem->kind];
    const bool stores = kind->scans && !kind->is_exclusive && is_direct(p, set->output, h->narrow);
    const bool loads = is_direct(p, set->input, h->widen) &&
                       (!set->gates.start || is_direct(p, set->gates, h->widen));
    const size_t most = loads && (stores || !kind->scans) ? SIZE_MAX
                        : p->is_strip                     ? WHOLE_ROWS
                                                          : BUFFER_BYTES / sizeof(double);
    char *const results = p->room->results + STRIP_BYTES;
    for (s->done = 0; s->done < set->rows; s->done += s->rows) {
        s->rows = MIN(set->rows - s->done, most);
        s->ends_line = s->done + s->rows == set->rows;
        s->data = fetch(p, set->input, s->done, s->rows, p->room->data, &s->data_pitch);
        if (set->gates.start)
            s->gates = fetch(p, set->gates, s->done, s->rows, p->room->gates, &s->gates_pitch);
        s->results = stores ? element_at(set->output, s->done, 0) : kind->scans ? results : NULL;
        s->results_pitch = stores ? set->output.row_step : STRIP_BYTES;
        if (kind->is_exclusive)
            move_lanes(p, results - p->row_bytes, s->last, (ptrdiff_t)h->accumulator_bytes);
        (p->is_strip ? h->loops.strip : h->loops.line)(s);
        if (kind->scans && !stores)
            deliver(p, set->output, s->done, s->rows, results - kind->is_exclusive * p->row_bytes);
    }
}

static void run_passage(const passage *p, const line_set *set)
{
    const host_problem *h = p->h;
    const kind_traits *kind = &kind_table[h->problem->kind];
    const ptrdiff_t bytes = (ptrdiff_t)h->accumulator_bytes;
    stretch s;
    s.has_init = set->inits.start, s.gates = NULL, s.gates_pitch = 0;
    if (p->is_strip)
        memset(s.last, 0, sizeof s.last);
    move_lanes(p, s.last, s.has_init ? set->inits.start : (char *)h->identity,
               set->inits.lane_step);
    (goes_stepwise(p, set) ? run_stepwise : run_stretches)(p, set, &s);
    if (kind->reduces && set->output.start)
        write_row(p, set->output.start, set->output.lane_step, (char *)s.last, p->lanes);
    /* With no operand, an output gets the identity of its own type. */
    bool lacks_operand = kind->reduces ? !set->rows : kind->is_exclusive && set->rows;
    if (lacks_operand && h->narrow && !s.has_init && set->output.start)
        move_elements(set->output.start, set->output.lane_step, h->output_identity, 0, p->lanes,
                      h->output_bytes);
    if (set->totals.start)
        move_lanes(p, set->totals.start, s.last, bytes);
}

static void skip_lanes(grid *g, size_t lanes)
{
    if (g->start)
        g->start = element_at(*g, 0, lanes);
}

static void turn_around(grid *g, size_t rows)
{
    if (g->start && rows)
        *g = (grid){element_at(*g, rows - 1, 0), -g->row_step, g->lane_step};
}

void run_lines(const host_problem *h, const line_set *lines)
{
    buffers room;
    line_set set = *lines;
    const size_t bytes = h->accumulator_bytes;
    if (h->problem->reverse) {
        turn_around(&set.input, set.rows);
        turn_around(&set.gates, set.rows);
        turn_around(&set.output, problem_scans(h->problem) ? set.rows : 0);
    }
    /* Lines that lie packed are best left whole, unless they are very short. */
    bool lie_apart = set.rows < WHOLE_ROWS / 2 ||
                     (size_t)imaxabs(set.input.row_step) > (size_t)imaxabs(set.input.lane_step);
    for (size_t left = set.lanes;;) {
        passage p = {h, 1, bytes, .room = &room};
        if (left >= FEWEST_LANES && lie_apart && h->loops.strip)
            p = (passage){h, MIN(left, STRIP_BYTES / bytes), STRIP_BYTES, true, &room};
        run_passage(&p, &set);
        if (!(left -= p.lanes))
            return;
        grid *grids[] = {&set.input, &set.gates, &set.output, &set.inits, &set.totals};
        for (size_t i = 0; i < sizeof grids / sizeof(grid *); i++)
            skip_lanes(grids[i], p.lanes);
    }
}
