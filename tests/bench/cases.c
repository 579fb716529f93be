#include "tests/bench/cases.h"

#include "gen/error.h"
#include "gen/hash.h"
#include "tuner/check/random.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

/* clang-format off */
static const bench_group
    integer_sums = {"integer sums", {0.95, 0.85}, {0.97, 0.97}},
    float_sums = {"float sums", {0.85, 0.75}, {0.95, 0.95}},
    other_scans = {"other flat scans", {0.90, 0.60}, {0.90, 0.90}},
    reductions = {"reductions", {0.97, 0.90}, {0.98, 0.98}},
    rows = {"rows", {0.85, 0.60}, {0.85, 0.85}},
    columns = {"columns", {0.85, 0.60}, {0.85, 0.85}},
    segmented_scans = {"segmented scans", {0.80, 0.50}, {0.85, 0.85}},
    segmented_reductions = {"segmented reductions", {0.70, 0.40}, {0.85, 0.85}},
    selection = {"selection", {0.85, 0.70}, {0.85, 0.85}},
    recurrences = {"recurrences", {0.80, 0.60}, {0.85, 0.85}},
    medium = {.name = "2^18 to 2^24 elements"},
    small = {.name = "up to 2^16, back to back"},
    single = {.name = "up to 2^16, single calls"};

#define INTEGERS(name, ...) {&integer_sums, name, .inner = {1}, __VA_ARGS__}
#define FLOATS(name, ...) {&float_sums, name, .inner = {1}, __VA_ARGS__}
#define OTHER(name, ...) {&other_scans, name, .inner = {1}, __VA_ARGS__}
#define REDUCTION(name, ...) {&reductions, name, .inner = {1}, __VA_ARGS__}
#define MEDIUM(name, log, ...) {&medium, name, .inner = {1}, .log_count = log, __VA_ARGS__}
#define SMALL(name, log, ...) \
    {&small, name, .inner = {1}, .log_count = log, __VA_ARGS__}, \
    {&single, name, .inner = {1}, .log_count = log, .single_calls = true, __VA_ARGS__}
#define AXIS(group, name, o, c, i, ...) {&(group), name, .outer = {o}, .count = {c}, .inner = {i}, __VA_ARGS__}
#define ROWS(name, o, c, ...) {&rows, name, .outer = {o}, .count = {c}, .inner = {1}, __VA_ARGS__}
#define COLUMNS(name, o, c, i, ...) {&columns, name, .outer = {o}, .count = {c}, .inner = {i}, __VA_ARGS__}
#define LAYOUT(group, name, kind, ...) {&(group), name, .inner = {1}, .lengths = kind, __VA_ARGS__}
#define SEGMENTS(group, name, ...) \
    LAYOUT(group, name, LENGTHS_TINY), LAYOUT(group, name, LENGTHS_SHORT, __VA_ARGS__), \
    LAYOUT(group, name, LENGTHS_LONG), LAYOUT(group, name, LENGTHS_SKEWED), \
    LAYOUT(group, name, LENGTHS_GIANT)
#define SELECTION(name, percent, ...) {&selection, name, .inner = {1}, .kept_percent = {percent}, __VA_ARGS__}
#define DRAWN(least, most) least, most
#define QUICK .quick = true

const bench_case bench_cases[] = {
    INTEGERS("inclusive:sum:u32", QUICK),
    INTEGERS("inclusive:sum:u32", .log_count = 28),
    INTEGERS("exclusive:sum:u32"),
    INTEGERS("exclusive:sum:u32", .offsets = true),
    INTEGERS("inclusive:sum:u32", .in_place = true),
    INTEGERS("inclusive:sum:u32:reverse"),
    INTEGERS("inclusive:sum:u32:reverse", .offsets = true, .in_place = true),
    INTEGERS("inclusive:sum:i64"),
    INTEGERS("exclusive:sum:i64"),

    FLOATS("inclusive:sum:f32", QUICK),
    FLOATS("exclusive:sum:f32"),
    FLOATS("inclusive:sum:f32", .offsets = true),
    FLOATS("inclusive:sum:f32", .in_place = true),
    FLOATS("inclusive:sum:f32:reverse"),
    FLOATS("inclusive:sum:f32:reverse", .offsets = true, .in_place = true),
    FLOATS("inclusive:sum:f64"),

    OTHER("inclusive:sum:f32:reassociate"),
    OTHER("inclusive:sum:u8"),
    OTHER("inclusive:sum:i16"),
    OTHER("inclusive:sum:f16"),
    OTHER("inclusive:product:u32"),
    OTHER("inclusive:product:u64"),
    OTHER("inclusive:product:f32"),
    OTHER("inclusive:min:i32"),
    OTHER("inclusive:min:f64"),
    OTHER("inclusive:max:u16"),
    OTHER("inclusive:max:f32"),
    OTHER("inclusive:and:u32"),
    OTHER("inclusive:or:i8"),
    OTHER("inclusive:xor:u64"),
    OTHER("exclusive:sum:u8:u32"),
    OTHER("inclusive:sum:i32:i64"),
    OTHER("inclusive:sum:f32:f64"),
    OTHER("inclusive:sum:i16:i32"),
    OTHER("exclusive:sum:?"),

    REDUCTION("reduce:sum:u32"),
    REDUCTION("reduce:sum:i32:i64", QUICK),
    REDUCTION("reduce:sum:f32"),
    REDUCTION("reduce:sum:f64"),
    REDUCTION("reduce:sum:u8:u32"),
    REDUCTION("reduce:max:f32"),
    REDUCTION("reduce:xor:u64"),
    REDUCTION("reduce:sum:?", .offsets = true),

    SMALL("inclusive:sum:u32", 8),
    SMALL("inclusive:sum:u32", 12, QUICK),
    SMALL("inclusive:sum:u32", 16),
    SMALL("inclusive:sum:f32", 14),
    MEDIUM("inclusive:sum:u32", 18),
    MEDIUM("inclusive:sum:u32", 20, QUICK),
    MEDIUM("inclusive:sum:u32", 22),
    MEDIUM("inclusive:sum:u32", 24),
    MEDIUM("inclusive:sum:f32", 20),
    MEDIUM("inclusive:sum:f32", 23),
    MEDIUM("reduce:sum:f32", 20),

    ROWS("inclusive:sum:f32:axis", 4, 0),
    ROWS("inclusive:sum:f32:axis", 1024, 0),
    ROWS("inclusive:sum:f32:axis", 0, 4099),
    ROWS("inclusive:sum:f32:axis", 0, 1000, QUICK),
    ROWS("inclusive:sum:f32:axis", 0, 256),
    ROWS("inclusive:sum:f32:axis", 0, 77),
    ROWS("inclusive:sum:f32:axis", 0, 33),
    ROWS("inclusive:sum:f32:axis", 0, 16),
    ROWS("inclusive:sum:f32:axis", 0, 7),
    ROWS("inclusive:sum:f32:axis", 0, 3),
    ROWS("exclusive:sum:u32:axis", 0, 100),
    ROWS("inclusive:sum:f32:axis", 0, 1),
    ROWS("inclusive:sum:?:axis", 0, 2),
    ROWS("inclusive:sum:?:axis", 0, DRAWN(3, 8)),
    ROWS("exclusive:sum:?:axis", 0, DRAWN(9, 32)),
    ROWS("inclusive:sum:?:axis", 0, DRAWN(33, 200)),
    ROWS("inclusive:sum:?:axis", 0, DRAWN(201, 20000)),
    ROWS("reduce:sum:f32:axis", 0, 500),
    ROWS("reduce:sum:f32:axis", 0, 1),
    ROWS("reduce:sum:?:axis", 0, 2),
    ROWS("reduce:sum:f32:axis", 0, 4, QUICK),
    ROWS("reduce:sum:?:axis", 0, DRAWN(3, 32)),
    ROWS("reduce:sum:?:axis", 0, DRAWN(33, 20000)),

    COLUMNS("inclusive:sum:f32:axis", 1, 0, 3),
    COLUMNS("inclusive:sum:f32:axis", 1, 0, 16),
    COLUMNS("inclusive:sum:f32:axis", 1, 0, 64),
    COLUMNS("inclusive:sum:f32:axis", 1, 0, 250),
    COLUMNS("inclusive:sum:f32:axis", 1, 0, 4096, QUICK),
    COLUMNS("inclusive:sum:f32:axis", 1, 0, 100000),
    COLUMNS("inclusive:sum:f32:axis", 1, 3, 0),
    COLUMNS("inclusive:sum:f32:axis", 0, 1080, 3),
    COLUMNS("inclusive:sum:f32:axis", 0, 5, 7),
    COLUMNS("inclusive:sum:f32:axis", 0, 128, 768),
    COLUMNS("inclusive:sum:u32:axis", 1, 0, 1921),
    COLUMNS("inclusive:sum:?:axis", 1, 0, DRAWN(2, 8)),
    COLUMNS("inclusive:sum:?:axis", 1, 0, DRAWN(9, 32)),
    COLUMNS("inclusive:sum:?:axis", 1, 0, DRAWN(33, 20000)),
    COLUMNS("inclusive:sum:?:axis", 1, DRAWN(2, 16), 0),
    COLUMNS("inclusive:sum:f32:axis", 0, 1, DRAWN(2, 100)),
    COLUMNS("inclusive:sum:f32:axis", 0, 2, 2),
    COLUMNS("inclusive:sum:?:axis", 0, DRAWN(2, 8), DRAWN(2, 8)),
    COLUMNS("inclusive:sum:?:axis", 0, DRAWN(9, 200), DRAWN(2, 64)),
    COLUMNS("reduce:sum:f32:axis", 1, 0, 1000),
    COLUMNS("reduce:sum:?:axis", 1, 0, DRAWN(2, 32)),
    COLUMNS("reduce:sum:?:axis", 1, 0, DRAWN(33, 20000)),
    COLUMNS("reduce:sum:?:axis", 1, DRAWN(2, 16), 0),
    COLUMNS("reduce:sum:?:axis", 0, DRAWN(2, 16), DRAWN(2, 16)),

    SEGMENTS(segmented_scans, "inclusive:sum:f32:offsets", QUICK),
    SEGMENTS(segmented_scans, "inclusive:sum:u32:flags"),
    LAYOUT(segmented_scans, "inclusive:sum:f32:keys", LENGTHS_SHORT),
    LAYOUT(segmented_scans, "inclusive:sum:f32:offsets", LENGTHS_SHORT, .with_states = true),
    SEGMENTS(segmented_reductions, "reduce:sum:f32:offsets"),
    LAYOUT(segmented_reductions, "reduce:sum:u32:keys", LENGTHS_SHORT),
    LAYOUT(segmented_reductions, "reduce:sum:u32:keys", LENGTHS_LONG),

    SELECTION("select:u32", 50, QUICK),
    SELECTION("select:u32", 95),
    SELECTION("select:u32", 1),
    SELECTION("select:u8", DRAWN(2, 99)),
    SELECTION("select:i16", DRAWN(2, 99)),
    SELECTION("select:f32", DRAWN(2, 99)),
    SELECTION("select:i64", DRAWN(2, 99)),

    {&recurrences, "inclusive:recurrence:f32", .inner = {1}},
    AXIS(recurrences, "inclusive:recurrence:f32:axis", 0, 2048, 1),
    AXIS(recurrences, "inclusive:recurrence:f32:axis", 0, 1024, 256),
    AXIS(recurrences, "inclusive:recurrence:f32:axis", 0, DRAWN(3, 500), 1),
    AXIS(recurrences, "inclusive:recurrence:f32:axis", 0, DRAWN(50, 5000), DRAWN(2, 64)),
};
/* clang-format on */

const size_t bench_case_count = COUNT_OF(bench_cases);

/* Each factor of two is as likely as any other. */
static uint64_t draw(range r, uint64_t *random)
{
    if (!r.most)
        return r.least;
    double share = (double)random_below(random, 1 << 20) / (1 << 20);
    return (uint64_t)((double)r.least * pow((double)(r.most + 1) / (double)r.least, share));
}

static void draw_problem(const char *pattern, uint64_t *random, char name[PROBLEM_NAME_BYTES])
{
    static const char *const types[] = {"u8", "i16", "u32", "i64", "f32", "f64"};
    const char *mark = strchr(pattern, '?');
    if (mark)
        snprintf(name, PROBLEM_NAME_BYTES, "%.*s%s%s", (int)(mark - pattern), pattern,
                 types[random_below(random, COUNT_OF(types))], mark + 1);
    else
        snprintf(name, PROBLEM_NAME_BYTES, "%s", pattern);
}

static dimensions draw_size(const bench_case *c, const pscan_problem *problem, uint64_t large_bytes,
                            uint64_t *random)
{
    uint64_t elements = c->log_count ? UINT64_C(1) << c->log_count
                                     : large_bytes / type_bytes(problem, problem->input);
    elements += random_below(random, elements / 4);
    dimensions size = {0};
    size.outer = layout_table[problem->layout].has_axis ? draw(c->outer, random) : 1;
    size.count = draw(c->count, random);
    size.inner = draw(c->inner, random);
    uint64_t given = MAX(size.outer, 1) * MAX(size.count, 1) * MAX(size.inner, 1);
    *(!size.outer   ? &size.outer
      : !size.count ? &size.count
                    : &size.inner) = howmany(elements, given);
    return size;
}

static void write_label(const bench_case *c, const pscan_problem *p, drawn_case *out)
{
    static const char *const lengths[] = {[LENGTHS_SHORT] = " short",
                                          [LENGTHS_TINY] = " tiny",
                                          [LENGTHS_LONG] = " long",
                                          [LENGTHS_SKEWED] = " skewed",
                                          [LENGTHS_GIANT] = " giant"};
    char sizes[80];
    dimensions d = out->options.size;
    if (layout_table[p->layout].has_axis)
        snprintf(sizes, sizeof sizes, "%" PRIu64 "x%" PRIu64 "x%" PRIu64, d.outer, d.count,
                 d.inner);
    else if (kind_table[p->kind].selects)
        snprintf(sizes, sizeof sizes, "%" PRIu64 " %u%% kept", d.count, out->options.kept_percent);
    else
        snprintf(sizes, sizeof sizes, "%" PRIu64 "%s", d.count,
                 problem_reads_segments(p) ? lengths[c->lengths] : "");
    snprintf(out->label, sizeof out->label, "%.60s %s%s%s%s%s", out->problem, sizes,
             c->offsets ? " unaligned" : "", c->in_place ? " in place" : "",
             c->with_states ? " with states" : "", c->single_calls ? " single" : "");
}

pscan_status case_draw(const bench_case *c, uint64_t large_bytes, uint64_t seed, drawn_case *out)
{
    pscan_problem p;
    uint64_t random = hash_text(seed + (uint64_t)(c - bench_cases), c->problem);
    draw_problem(c->problem, &random, out->problem);
    TRY(problem_parse_words(out->problem, &p));
    out->options = (workload_options){.size = draw_size(c, &p, large_bytes, &random),
                                      .lengths = c->lengths,
                                      .init = c->with_states ? INIT_DEVICE : INIT_NONE,
                                      .offsets = c->offsets,
                                      .in_place = c->in_place,
                                      .total = c->with_states};
    out->options.kept_percent = (unsigned)draw(c->kept_percent, &random);
    out->options.seed = next_random(&random);
    write_label(c, &p, out);
    return PSCAN_OK;
}
