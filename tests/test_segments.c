/* A segment has the bits that it has alone, wherever it lies. */
#include "tests/support/support.h"

#include <sys/param.h>

#define SMALL_TILES "block_size=32,items_per_thread=4"

enum { ROOM = 1 << 17, LONGEST = 20000, SEGMENTS = 64 };

typedef struct {
    float values[ROOM];
    uint32_t offsets[SEGMENTS + 1], keys[ROOM];
    uint8_t flags[ROOM];
    size_t count, segments;
} batch;

static float random_value(uint64_t *random)
{
    return (float)random_below(random, 1 << 24) * 0x1p-24F - 0.4F;
}

/* Each power of two is as likely as any other, and lengths lie on it or next to it, or anywhere. */
static size_t random_length(size_t most, uint64_t *random)
{
    size_t power = (size_t)1 << random_below(random, 15);
    size_t length = random_below(random, 2) ? power + random_below(random, 3) - 1
                                            : random_below(random, 2 * power);
    return MIN(length, most);
}

static void append(batch *b, const float *values, size_t length, uint64_t *random)
{
    for (size_t i = 0; i < length; i++, b->count++) {
        b->values[b->count] = values ? values[i] : 1e6F * random_value(random);
        b->keys[b->count] = (uint32_t)b->segments;
        b->flags[b->count] = !i;
    }
    b->offsets[++b->segments] = (uint32_t)b->count;
}

/* Runs the segment among random neighbours, and returns its outputs. */
static const float *among_others(pscan_plan *plan, const float *segment, size_t length,
                                 const float *init, uint64_t *random)
{
    static batch b;
    static float got[ROOM];
    const pscan_problem *p = &plan->problem;
    size_t before = random_below(random, 4), first = 0, index = 0;
    b.count = b.segments = 0;
    for (size_t s = 0; s < before; s++)
        append(&b, NULL, random_length(within_limit(LONGEST), random), random);
    first = b.count;
    for (size_t s = 0; s < before; s++)
        index += p->layout == PSCAN_BY_OFFSETS || b.offsets[s + 1] > b.offsets[s];
    append(&b, segment, length, random);
    for (size_t s = random_below(random, 3); s; s--)
        append(&b, NULL, random_length(within_limit(LONGEST), random), random);

    pscan_args args = {.count = b.count, .init = init};
    if (p->layout == PSCAN_BY_OFFSETS) {
        args.segment_count = b.segments;
        args.segments.buffer = buffer_with(b.offsets, sizeof b.offsets);
    } else if (p->layout == PSCAN_BY_KEYS) {
        args.segments.buffer = buffer_with(b.keys, b.count * sizeof *b.keys);
    } else {
        args.segments.buffer = buffer_with(b.flags, b.count);
    }
    enqueue_on(plan, args, b.values, got);
    release_buffer(&args.segments.buffer);
    return got + (p->kind == PSCAN_REDUCE ? index : first);
}

static void moving_a_segment_changes_no_bit(void **state)
{
    static const char *const cases[][3] = {
        {"inclusive:sum:f32", ":offsets", ""},
        {"inclusive:sum:f32", ":keys", "algorithm=single_pass," SMALL_TILES},
        {"exclusive:sum:f32:reverse", ":flags", "algorithm=chained,chunk=4096"},
        {"exclusive:sum:f32:reverse", ":offsets", "skeleton=tile," SMALL_TILES},
        {"reduce:sum:f32", ":flags", "skeleton=walk,chunk=4096"},
        {"reduce:sum:f32", ":offsets", "algorithm=chained,chunk=4096"},
        {"reduce:sum:f32:reverse", ":keys", "algorithm=single_pass," SMALL_TILES},
    };
    static float segment[LONGEST], alone[LONGEST];
    uint64_t random = setting("TEST_SEED", 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char name[PROBLEM_NAME_BYTES];
        snprintf(name, sizeof name, "%s%s", cases[i][0], cases[i][1]);
        pscan_plan *plan = plan_if_possible(name, cases[i][2], SHAPE_FLAT);
        pscan_plan *flat = plan ? plan_named(cases[i][0], NULL) : NULL;
        for (unsigned round = 0; plan && round < 60; round += setting("TEST_STRIDE", 1)) {
            size_t length = 1 + random_length(within_limit(LONGEST) - 1, &random);
            const float start = 0.3F, *init = round % 2 ? &start : NULL;
            for (size_t k = 0; k < length; k++)
                segment[k] = random_value(&random);
            enqueue_on(flat, (pscan_args){.count = length, .init = init}, segment, alone);
            size_t outputs = plan->problem.kind == PSCAN_REDUCE ? 1 : length;
            for (int place = 0; place < 3; place++)
                assert_memory_equal(among_others(plan, segment, length, init, &random), alone,
                                    outputs * sizeof *alone);
        }
        pscan_plan_destroy(plan);
        pscan_plan_destroy(flat);
    }
}

/* Segments of up to 33 cells of the grid, and so of over 32 * 32 tiles, reach every level of
 * carries. */
static void long_segments_start_anywhere(void **state)
{
    static const char *const cases[][2] = {
        {"exclusive:sum:f32:offsets:reverse", "skeleton=tile," SMALL_TILES},
        {"inclusive:sum:f32:keys", "algorithm=single_pass," SMALL_TILES},
        {"reduce:sum:f32:keys:reverse", "algorithm=single_pass," SMALL_TILES},
        {"reduce:sum:f32:flags", "skeleton=walk,chunk=4096"},
        {"exclusive:sum:f32:flags:reverse", "algorithm=chained,chunk=4096"},
    };
    uint64_t random = setting("TEST_SEED", 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pscan_plan *plan = plan_if_possible(cases[i][0], cases[i][1], SHAPE_FLAT);
        for (unsigned round = 0; plan && round < 8; round += setting("TEST_STRIDE", 1)) {
            workload_options options =
                random_options((dimensions){1, within_limit(400000), 1, 0}, &random);
            options.segment_grid = within_limit(2100 + random_below(&random, 3000));
            check_impatient_call(plan, options, round % 2);
        }
        pscan_plan_destroy(plan);
    }
}

static void check_runs(const char *problem, const void *keys, size_t key_bytes)
{
    static const int32_t ones[8] = {1, 1, 1, 1, 1, 1, 1, 1};
    static const int32_t sizes[8] = {3, 1, 3, 1}, positions[8] = {1, 2, 3, 1, 1, 2, 3, 1};
    int32_t got[8] = {0};
    pscan_plan *plan = plan_named(problem, NULL);
    pscan_args args = {.count = 8, .segments.buffer = buffer_with(keys, 8 * key_bytes)};
    enqueue_on(plan, args, ones, got);
    assert_memory_equal(got, plan->problem.kind == PSCAN_REDUCE ? sizes : positions, sizeof got);
    release_buffer(&args.segments.buffer);
    pscan_plan_destroy(plan);
}

static void float_keys_compare_as_values(void **state)
{
    /* Zeros, the least denormal, NaNs and an infinity. */
    static const uint16_t halves[] = {0, 0x8000, 0, 1, 0x7e00, 0xfe00, 0x7c01, 0x7c00};
    static const uint32_t floats[] = {0,          0x80000000, 0,          1,
                                      0x7fc00000, 0xffc00000, 0x7f800001, 0x7f800000};
    const double doubles[] = {0, -0.0, 0, 0x1p-1074, NAN, -NAN, nan("1"), INFINITY};
    check_runs("inclusive:sum:i32:keys=f16", halves, sizeof *halves);
    check_runs("reduce:sum:i32:keys=f32", floats, sizeof *floats);
    check_runs("reduce:sum:i32:keys=f64:reverse", doubles, sizeof *doubles);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moving_a_segment_changes_no_bit),
        cmocka_unit_test(long_segments_start_anywhere),
        cmocka_unit_test(float_keys_compare_as_values),
    };
    return RUN_ON_DEVICE(tests);
}
