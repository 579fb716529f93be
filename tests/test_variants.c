/* Every algorithm that the generator has, in every layout that it serves, at the boundaries.
 * $TEST_VARIANTS caps the kernels for each algorithm and layout. An argument names one test. */
#include "tests/support/boundaries.h"
#include "tests/support/coverage.h"

#include <sys/param.h>

enum { PER_LAYOUT = 6 };

/* Floats show a wrong order of operations, and recurrences a swap of operands. */
static const struct {
    const char *name;
    shape shape;
    const char *problems[PER_LAYOUT];
} layouts[] = {
    {"flat",
     SHAPE_FLAT,
     {"inclusive:sum:u32", "exclusive:sum:f32", "exclusive:recurrence:i64:reverse",
      "inclusive:sum:f64:reverse", "reduce:sum:f32", "reduce:recurrence:u32:reverse"}},
    {"tiny rows",
     SHAPE_TINY,
     {"inclusive:sum:f32:axis", "exclusive:recurrence:u32:axis:reverse", "reduce:sum:f32:axis"}},
    {"short rows",
     SHAPE_SHORT,
     {"exclusive:sum:f32:axis:reverse", "inclusive:sum:u16:axis", "reduce:recurrence:u64:axis"}},
    {"long rows",
     SHAPE_LONG,
     {"exclusive:sum:u32:axis", "inclusive:sum:f32:axis:reverse", "reduce:sum:f32:axis:reverse"}},
    {"narrow columns",
     SHAPE_NARROW,
     {"inclusive:sum:f32:axis", "exclusive:recurrence:u32:axis:reverse", "reduce:sum:f32:axis"}},
    {"wide columns",
     SHAPE_WIDE,
     {"exclusive:sum:f32:axis:reverse", "inclusive:sum:u32:axis", "reduce:sum:i64:axis:reverse"}},
    {"flags",
     SHAPE_FLAT,
     {"inclusive:sum:f32:flags", "exclusive:recurrence:u32:flags:reverse", "reduce:sum:u32:flags",
      "reduce:sum:f32:flags:reverse"}},
    {"offsets",
     SHAPE_FLAT,
     {"exclusive:sum:u32:offsets", "inclusive:sum:f32:offsets=i64:reverse",
      "reduce:sum:f32:offsets", "reduce:recurrence:u32:offsets:reverse"}},
    {"keys",
     SHAPE_FLAT,
     {"inclusive:sum:i64:keys", "exclusive:sum:f32:keys=u8:reverse", "reduce:sum:f32:keys=u64",
      "reduce:sum:u32:keys=f32:reverse"}},
    {"selection", SHAPE_FLAT, {"select:u32", "select:u8:reverse", "select:u16:i64"}},
};
enum { LAYOUTS = COUNT_OF(layouts), SUBJECTS = LAYOUTS * PER_LAYOUT };

/* One problem in one layout, with one algorithm's variants for it. */
typedef struct {
    size_t layout;
    const char *problem;
    variant_list variants;
    candidate *candidates;
} subject;

typedef struct {
    subject subjects[SUBJECTS];
    size_t count;
    coverage covered;
    unsigned kernels[LAYOUTS], calls[LAYOUTS];
    uint64_t random;
} survey;

static variant_list variants_of(const char *algorithm, const char *name, shape which)
{
    pscan_problem problem;
    variant_list list;
    assert_ok(problem_parse(name, NULL, NULL, &problem));
    gen_request request = {&problem, which, 0, &ps->info.limits, .only = algorithm};
    assert_ok(generator_space(ps->generator, &request, &list));
    assert_int_not_equal(list.count, 0);
    return list;
}

static bool has_room(const survey *s, size_t layout)
{
    return s->kernels[layout] < setting("TEST_VARIANTS", UINT_MAX);
}

static void check_variant(survey *s, size_t layout, const char *problem, const char *variant)
{
    pscan_plan *plan = plan_named(problem, variant);
    s->calls[layout] += check_boundaries(plan, variant, layouts[layout].shape, &s->random);
    s->kernels[layout]++;
    pscan_plan_destroy(plan);
}

/* Checks the most novel variant of these subjects. False if `only_required` and none is. */
static bool check_most_novel(survey *s, const subject *subjects, size_t count, bool only_required)
{
    const subject *owner = NULL;
    const candidate *best = NULL;
    uint64_t most = 0;
    for (const subject *of = subjects; of < subjects + count; of++) {
        for (size_t i = 0; has_room(s, of->layout) && i < of->variants.count; i++) {
            novelty fresh = novelty_of(&s->covered, &of->candidates[i]);
            uint64_t score = (uint64_t)fresh.required << 48 |
                             (uint64_t)of->candidates[i].builds_quickly << 47 |
                             (uint64_t)fresh.welcome << 32 | next_random(&s->random) >> 32;
            if (score >= most && (fresh.required || !only_required))
                most = score, best = &of->candidates[i], owner = of;
        }
    }
    if (best) {
        cover(&s->covered, best);
        check_variant(s, owner->layout, owner->problem, best->variant);
    }
    return best;
}

/* Whether two variants differ in their numbers alone. */
static bool same_form(const char *a, const char *b)
{
    while (*a && *a == *b) {
        bool value_follows = *a == '=';
        a++, b++;
        a += value_follows ? strspn(a, "0123456789") : 0;
        b += value_follows ? strspn(b, "0123456789") : 0;
    }
    return *a == *b;
}

/* Deep levels are within reach only with small parts, so each form's smallest stands for it. */
static void check_each_forms_levels(survey *s, const subject *of)
{
    const char *smallest[64] = {0};
    size_t forms = 0;
    for (size_t i = 0; i < of->variants.count; i++) {
        const char *variant = of->variants.items[i];
        size_t form = 0;
        while (form < forms && !same_form(smallest[form], variant))
            form++;
        assert_in_range(form, 0, COUNT_OF(smallest) - 1);
        if (form == forms || largest_part(variant) < largest_part(smallest[form]))
            smallest[form] = variant;
        forms = MAX(forms, form + 1);
    }
    for (size_t form = 0; form < MIN(forms, setting("TEST_VARIANTS", UINT_MAX)); form++) {
        pscan_plan *plan = plan_named(of->problem, smallest[form]);
        s->calls[of->layout] += check_levels(plan, smallest[form], &s->random);
        s->kernels[of->layout]++;
        pscan_plan_destroy(plan);
    }
}

/* Visits each layout's problems from a random one on, so that a cap leaves different ones. */
static void each_problem(survey *s, const char *algorithm,
                         void (*visit)(survey *s, const char *algorithm, subject of))
{
    for (size_t turn = 0, first = random_below(&s->random, PER_LAYOUT); turn < PER_LAYOUT; turn++) {
        for (size_t layout = 0; layout < LAYOUTS; layout++) {
            size_t count = 0;
            while (count < PER_LAYOUT && layouts[layout].problems[count])
                count++;
            if (turn < count && has_room(s, layout))
                visit(
                    s, algorithm,
                    (subject){layout, .problem = layouts[layout].problems[(first + turn) % count]});
        }
    }
}

static void check_problem(survey *s, const char *algorithm, subject of)
{
    char wish[VARIANT_BYTES], variant[VARIANT_BYTES];
    shape which = layouts[of.layout].shape;
    snprintf(wish, sizeof wish, "algorithm=%s", algorithm);
    if (find_variant(of.problem, wish, which, 0, variant) != RUNS_HERE)
        return;
    of.variants = variants_of(algorithm, of.problem, which);
    of.candidates = candidates_of(&s->covered, &of.variants, layouts[of.layout].name);
    s->subjects[s->count++] = of;
    /* Where there is nothing to choose, one problem stands for its layout. */
    if (of.variants.count > 1 || !s->kernels[of.layout])
        check_most_novel(s, &of, 1, false);
}

static void report(const survey *s, const char *name)
{
    for (size_t layout = 0; layout < LAYOUTS; layout++) {
        if (!s->kernels[layout])
            continue;
        print_message("# %s, %s: %u kernels, %u calls\n", name, layouts[layout].name,
                      s->kernels[layout], s->calls[layout]);
        assert_int_not_equal(s->calls[layout], 0);
    }
}

static survey *new_survey(const char *name)
{
    static survey s;
    s = (survey){.random = setting("TEST_SEED", 0)};
    while (*name)
        s.random = s.random * 31 + (unsigned char)*name++;
    return &s;
}

static void check_algorithm(void **state)
{
    const char *algorithm = *state;
    survey *s = new_survey(algorithm);
    unsigned skips = skipped_cases;
    each_problem(s, algorithm, check_problem);
    if (!s->count && skipped_cases == skips)
        fail_msg("%s serves none of the problems on any device; add one for it", algorithm);
    if (!s->count)
        skip();
    while (check_most_novel(s, s->subjects, s->count, true))
        continue;
    for (const subject *of = s->subjects; of < s->subjects + s->count; of++) {
        if (of->problem == layouts[0].problems[0] || of->problem == layouts[0].problems[1])
            check_each_forms_levels(s, of);
        free(of->candidates);
        free(of->variants.items);
    }
    report(s, algorithm);
}

/* The defaults for large arrays are pinned, so that they too meet every boundary. */
static void check_default(survey *s, const char *algorithm, subject of)
{
    char variant[VARIANT_BYTES];
    unsigned size_class = s->kernels[of.layout] % 2 ? 0 : FIRST_LARGE_CLASS;
    where runs = find_variant(of.problem, "", layouts[of.layout].shape, size_class, variant);
    assert_int_not_equal(runs, RUNS_NOWHERE);
    if (runs == RUNS_HERE)
        check_variant(s, of.layout, of.problem, variant);
}

static void defaults(void **state)
{
    survey *s = new_survey("defaults");
    each_problem(s, NULL, check_default);
    report(s, "defaults");
}

int main(int argc, char **argv)
{
    static algorithm_list algorithms;
    struct CMUnitTest tests[MAX_ALGORITHMS + 1] = {cmocka_unit_test(defaults)};
    algorithms = all_algorithms();
    for (size_t i = 0; i < algorithms.count; i++)
        tests[i + 1] = (struct CMUnitTest){algorithms.names[i], check_algorithm,
                                           .initial_state = algorithms.names[i]};
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return _cmocka_run_group_tests(__FILE__, tests, algorithms.count + 1, open_device,
                                   close_device);
}
