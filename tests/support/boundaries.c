/* Boundaries come from powers of two and from a variant's numbers, whatever those are called. */
#include "tests/support/boundaries.h"

#include <inttypes.h>
#include <sys/param.h>

enum { MAX_SIZES = 512, LEAST_REACH = 1 << 16, SUB_GROUP = 32 };

/* Ascending, with no repeats. */
typedef struct {
    uint64_t items[MAX_SIZES];
    size_t count;
} sizes;

typedef struct {
    pscan_plan *plan;
    uint64_t *random;
    uint64_t reach; /* about the most elements in a call */
    sizes units, edges;
    unsigned calls;
} sweep;

static size_t count_up_to(const sizes *set, uint64_t most)
{
    size_t count = 0;
    while (count < set->count && set->items[count] <= most)
        count++;
    return count;
}

static void add(sizes *set, uint64_t size)
{
    size_t at = count_up_to(set, size);
    if (at && set->items[at - 1] == size)
        return;
    assert_true(set->count < MAX_SIZES);
    memmove(set->items + at + 1, set->items + at, (set->count++ - at) * sizeof size);
    set->items[at] = size;
}

static void add_around(sizes *set, uint64_t boundary)
{
    for (uint64_t size = boundary - 1; size <= boundary + 1; size++)
        add(set, size);
}

static uint64_t tile_of(const char *variant)
{
    return MAX(setting_of(variant, "items_per_thread") * setting_of(variant, "block_size"), 1);
}

static sizes units_of(const char *variant)
{
    sizes units = {{tile_of(variant)}, 1};
    uint64_t members = MIN(setting_of(variant, "block_size"), SUB_GROUP);
    add(&units, MAX(members * setting_of(variant, "vector_width"), 1));
    add(&units, MAX(members * setting_of(variant, "items_per_thread"), 1));
    for (const char *sign = variant; (sign = strchr(sign + 1, '='));)
        add(&units, MAX(strtoull(sign + 1, NULL, 10), 1));
    return units;
}

uint64_t largest_part(const char *variant)
{
    sizes units = units_of(variant);
    return units.items[units.count - 1];
}

/* Thinning leaves those that are `essential`. */
static void call(sweep *s, dimensions size, uint64_t grid, bool essential)
{
    if (!essential && random_below(s->random, setting("TEST_STRIDE", 1)))
        return;
    workload_options options = random_options(size, s->random);
    options.lower_count = false;
    options.segment_grid = grid;
    check_impatient_call(s->plan, options, random_below(s->random, 2));
    s->calls++;
}

/* One of the sizes from `least` to `most`; `least` if there is none. */
static uint64_t draw(sweep *s, const sizes *set, uint64_t least, uint64_t most)
{
    size_t first = count_up_to(set, least - 1), end = count_up_to(set, most);
    return first < end ? set->items[first + random_below(s->random, end - first)] : least;
}

/* Lengths of a dimension: an edge itself, or one that takes the whole array to an edge. */
static uint64_t draw_length(sweep *s, uint64_t least, uint64_t most, uint64_t others)
{
    others = MAX(others, 1);
    most = MAX(MIN(most, s->reach / others), least);
    if (random_below(s->random, 2))
        return draw(s, &s->edges, least, most);
    uint64_t length = draw(s, &s->edges, least * others, most * others) / others;
    return MIN(length + random_below(s->random, 2), most);
}

enum { INNER, COUNT, OUTER, DIMENSIONS };

static const struct {
    uint64_t least, most;
} ranges[SHAPE_COUNT][DIMENSIONS] = {
    [SHAPE_FLAT] = {{1, 1}, {0, MAX_ELEMENTS}, {1, 1}},
    [SHAPE_TINY] = {{1, 1}, {0, TINY_COUNT}, {0, MAX_ELEMENTS}},
    [SHAPE_SHORT] = {{1, 1}, {TINY_COUNT + 1, SHORT_COUNT}, {0, MAX_ELEMENTS}},
    [SHAPE_LONG] = {{1, 1}, {SHORT_COUNT + 1, MAX_ELEMENTS}, {0, MAX_ELEMENTS}},
    [SHAPE_NARROW] = {{2, NARROW_INNER}, {0, MAX_ELEMENTS}, {0, 40}},
    [SHAPE_WIDE] = {{NARROW_INNER + 1, 1 << 13}, {0, MAX_ELEMENTS}, {0, 40}},
};

/* Takes one dimension through all its edges, and draws the others. */
static void sweep_dimension(sweep *s, shape which, int swept)
{
    uint64_t least = ranges[which][swept].least, most = ranges[which][swept].most, others = 1;
    for (int d = 0; d < DIMENSIONS; d++)
        others *= d == swept ? 1 : MAX(ranges[which][d].least, 1);
    if (least == most)
        return;
    size_t end = count_up_to(&s->edges, MIN(most, MAX(s->reach / others, least + 1)));
    for (size_t i = 0; i < end; i++) {
        uint64_t length[DIMENSIONS], elements = length[swept] = s->edges.items[i];
        if (elements < least)
            continue;
        for (int d = 0; d < DIMENSIONS; d++) {
            if (d == swept)
                continue;
            length[d] =
                draw_length(s, MAX(ranges[which][d].least, 1), ranges[which][d].most, elements);
            elements *= length[d];
        }
        dimensions size = {length[OUTER], length[COUNT], length[INNER], 0};
        assert_int_equal(shape_of(&s->plan->problem, size), which);
        bool on_grid = problem_reads_segments(&s->plan->problem) && random_below(s->random, 2);
        call(s, size, on_grid ? draw(s, &s->units, 1, size.count) : 0, i + 1 == end);
    }
}

/* Segments that end on and next to the multiples of each unit, in arrays of several units. */
static void sweep_segment_ends(sweep *s)
{
    for (size_t i = 0; i < count_up_to(&s->units, s->reach / 2); i++) {
        uint64_t unit = s->units.items[i], most = MIN(s->reach, MAX(unit * 200, 4096));
        for (int round = 0; round < 6; round++)
            call(s, (dimensions){1, draw(s, &s->edges, MIN(unit * 8, most / 2), most), 1, 0}, unit,
                 !round && i == 1);
    }
}

unsigned check_boundaries(pscan_plan *plan, const char *variant, shape which, uint64_t *random)
{
    /* A second worker joins after four parts. */
    uint64_t part = largest_part(variant),
             reach = MAX(part * (part > 1 << 15 ? 3 : 6), LEAST_REACH) + 1;
    sweep s = {plan, random, MIN(reach, setting("TEST_LIMIT", UINT32_MAX)),
               .units = units_of(variant)};
    /* Short rows and narrow matrices have code for each length. */
    for (uint64_t size = 0; size <= MAX(TINY_COUNT, NARROW_INNER) + 2; size++)
        add(&s.edges, size);
    for (uint64_t power = 1; power <= MAX(s.reach, SHORT_COUNT); power *= 2)
        add_around(&s.edges, power);
    for (size_t i = 0; i < s.units.count; i++)
        for (uint64_t times = 1; times <= 6; times += times < 3 ? 1 : 3)
            add_around(&s.edges, s.units.items[i] * times);
    add_around(&s.edges, tile_of(variant) * 17);
    add_around(&s.edges, tile_of(variant) * 33);

    for (int d = 0; d < DIMENSIONS; d++)
        sweep_dimension(&s, which, d);
    if (problem_reads_segments(&plan->problem))
        sweep_segment_ends(&s);
    return s.calls;
}

unsigned check_levels(pscan_plan *plan, const char *variant, uint64_t *random)
{
    /* Totals are combined by twos, sixteens or thirty-twos, or by whole tiles. */
    static const uint64_t parts[] = {4, 5, 16, 17, 32, 33, 64, 65, 256, 257, 1024, 1025};
    sweep s = {plan, random, .reach = setting("TEST_LIMIT", 1 << 24)};
    uint64_t tile = tile_of(variant);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        add_around(&s.edges, parts[i] * tile);
        add_around(&s.edges, parts[i] * largest_part(variant));
    }
    add_around(&s.edges, tile * tile);
    add_around(&s.edges, tile * (tile + 1));
    add(&s.edges, (1 << 21) + 1); /* past the parts that no setting names */

    size_t within = count_up_to(&s.edges, s.reach);
    if (within < s.edges.count)
        skip_case("%s: counts from %" PRIu64 " are over TEST_LIMIT", variant,
                  s.edges.items[within]);
    for (size_t i = 0; i < within; i++)
        call(&s, (dimensions){1, s.edges.items[i], 1, 0}, 0, i + 1 == within);
    return s.calls;
}
