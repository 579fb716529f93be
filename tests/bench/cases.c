#include "tests/bench/cases.h"

#include "gen/error.h"
#include "gen/hash.h"
#include "tuner/check/random.h"

#include <inttypes.h>
#include <stdio.h>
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

#define INTEGERS(name, ...) {&integer_sums, name, .inner = 1, __VA_ARGS__}
#define FLOATS(name, ...) {&float_sums, name, .inner = 1, __VA_ARGS__}
#define OTHER(name, ...) {&other_scans, name, .inner = 1, __VA_ARGS__}
#define REDUCTION(name, ...) {&reductions, name, .inner = 1, __VA_ARGS__}
#define MEDIUM(name, log, ...) {&medium, name, .inner = 1, .log_count = log, __VA_ARGS__}
#define SMALL(name, log, ...) \
    {&small, name, .inner = 1, .log_count = log, __VA_ARGS__}, \
    {&single, name, .inner = 1, .log_count = log, .single_calls = true, __VA_ARGS__}
#define ROWS(name, o, c, ...) {&rows, name, .outer = o, .count = c, .inner = 1, __VA_ARGS__}
#define COLUMNS(name, o, c, i, ...) {&columns, name, .outer = o, .count = c, .inner = i, __VA_ARGS__}
#define LAYOUT(group, name, kind, ...) {&(group), name, .inner = 1, .lengths = kind, __VA_ARGS__}
#define SEGMENTS(group, name, ...) \
    LAYOUT(group, name, LENGTHS_TINY), LAYOUT(group, name, LENGTHS_SHORT, __VA_ARGS__), \
    LAYOUT(group, name, LENGTHS_LONG), LAYOUT(group, name, LENGTHS_SKEWED), \
    LAYOUT(group, name, LENGTHS_GIANT)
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

    REDUCTION("reduce:sum:u32"),
    REDUCTION("reduce:sum:i32:i64", QUICK),
    REDUCTION("reduce:sum:f32"),
    REDUCTION("reduce:sum:f64"),
    REDUCTION("reduce:sum:u8:u32"),
    REDUCTION("reduce:max:f32"),
    REDUCTION("reduce:xor:u64"),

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
    ROWS("reduce:sum:f32:axis", 0, 500),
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
    COLUMNS("reduce:sum:f32:axis", 1, 0, 1000),

    SEGMENTS(segmented_scans, "inclusive:sum:f32:offsets", QUICK),
    SEGMENTS(segmented_scans, "inclusive:sum:u32:flags"),
    LAYOUT(segmented_scans, "inclusive:sum:f32:keys", LENGTHS_SHORT),
    SEGMENTS(segmented_reductions, "reduce:sum:f32:offsets"),
    LAYOUT(segmented_reductions, "reduce:sum:u32:keys", LENGTHS_SHORT),
    LAYOUT(segmented_reductions, "reduce:sum:u32:keys", LENGTHS_LONG),
    LAYOUT(selection, "select:u32", LENGTHS_SHORT, QUICK),
    LAYOUT(selection, "select:u32", LENGTHS_TINY),
    LAYOUT(selection, "select:u32", LENGTHS_LONG),
    {&recurrences, "inclusive:recurrence:f32", .inner = 1},
    {&recurrences, "inclusive:recurrence:f32:axis", .count = 2048, .inner = 1},
    {&recurrences, "inclusive:recurrence:f32:axis", .count = 1024, .inner = 256},
};
/* clang-format on */

const size_t bench_case_count = COUNT_OF(bench_cases);

workload_options case_options(const bench_case *c, const pscan_problem *problem,
                              uint64_t large_bytes, uint64_t seed)
{
    uint64_t random = hash_text(seed + (uint64_t)(c - bench_cases), c->problem);
    uint64_t elements = c->log_count ? UINT64_C(1) << c->log_count
                                     : large_bytes / type_bytes(problem, problem->input);
    elements += random_below(&random, elements / 4);
    dimensions size = {layout_table[problem->layout].has_axis ? c->outer : 1, c->count, c->inner,
                       0};
    uint64_t given = MAX(size.outer, 1) * MAX(size.count, 1) * MAX(size.inner, 1);
    *(!size.outer   ? &size.outer
      : !size.count ? &size.count
                    : &size.inner) = howmany(elements, given);
    return (workload_options){size, next_random(&random), c->lengths, .offsets = c->offsets,
                              .in_place = c->in_place};
}

void case_label(const bench_case *c, const workload_options *options, char *label, size_t size)
{
    static const char *const lengths[] = {[LENGTHS_SHORT] = " short",
                                          [LENGTHS_TINY] = " tiny",
                                          [LENGTHS_LONG] = " long",
                                          [LENGTHS_SKEWED] = " skewed",
                                          [LENGTHS_GIANT] = " giant"};
    static const char *const kept[] = {[LENGTHS_SHORT] = " 50% kept",
                                       [LENGTHS_TINY] = " 95% kept",
                                       [LENGTHS_LONG] = " 1% kept",
                                       [LENGTHS_SKEWED] = " 20% kept",
                                       [LENGTHS_GIANT] = " none kept"};
    pscan_problem p;
    char sizes[80];
    problem_parse_words(c->problem, &p);
    dimensions d = options->size;
    if (layout_table[p.layout].has_axis)
        snprintf(sizes, sizeof sizes, "%" PRIu64 "x%" PRIu64 "x%" PRIu64, d.outer, d.count,
                 d.inner);
    else
        snprintf(sizes, sizeof sizes, "%" PRIu64, d.count);
    snprintf(label, size, "%s %s%s%s%s%s", c->problem, sizes,
             !problem_reads_segments(&p)
                 ? ""
                 : (kind_table[p.kind].selects ? kept : lengths)[c->lengths],
             c->offsets ? " unaligned" : "", c->in_place ? " in place" : "",
             c->single_calls ? " single" : "");
}
