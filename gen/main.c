/* pscan-gen: lists a problem's variants and prints their OpenCL. */
#include "gen/error.h"
#include "gen/source_file.h"
#include "gen/targets.h"

#include <ctype.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: pscan-gen [OPTION]... PROBLEM [VARIANT]\n"
    "Prints the OpenCL source of one variant of a problem such as inclusive:sum:i32.\n"
    "VARIANT is a line of --list, or only some settings (algorithm=chained,vector_width=4);\n"
    "the rest take their defaults.\n"
    "\n"
    "  --list             list the variants instead\n"
    "  --algorithm NAME   only this algorithm or tile_scan\n"
    "  --target NAME      " TARGET_NAMES " (default cpu)\n"
    "  --shape NAME       along an axis: tiny, short, long, narrow, wide (default long);\n"
    "                     with segments: flat, narrow, wide (default flat)\n"
    "  --strides I,O,G    how the innermost dimension of input, output and gates lies: each\n"
    "                     forward, backward or any; output also turned, and gates also none\n"
    "                     (default: packed arrays)\n"
    "  --count N          elements to choose defaults and show launches for (default 67108864)\n"
    "  --source FILE      OpenCL C for a custom type, operator or hooks\n"
    "  --parameters TEXT  the hooks' parameters\n"
    "  --help, --version\n";

typedef struct {
    bool list;
    const char *algorithm, *target, *shape, *count, *source_path, *parameters, *strides;
    const char *problem, *variant;
} options;

static void print_launches(const recipe *r, dimensions size)
{
    printf("// For %" PRIu64 " elements: %" PRIu64 " bytes of status, %" PRIu64 " of work, and\n",
           size.count, formula_value(&r->status_bytes, size), formula_value(&r->work_bytes, size));
    for (unsigned i = 0; i < r->step_count; i++) {
        const recipe_step *step = &r->steps[i];
        uint64_t groups = formula_value(&step->groups, size);
        if (groups)
            printf("//   %s in %" PRIu64 " groups of %zu, with level = %" PRIu64 "\n",
                   r->kernels[step->kernel], groups, step->group_size, step->level);
    }
}

static pscan_status print_source(generator *gen, const gen_request *request, const options *o,
                                 uint64_t count)
{
    char variant[VARIANT_BYTES], name[PROBLEM_NAME_BYTES];
    recipe r;
    TRY(generator_complete(gen, request, o->variant, variant));
    TRY(generator_emit(gen, request, variant, &r));
    problem_name(request->problem, name);
    printf("// %s\n// %s\n", name, variant);
    if (request->shape == SHAPE_FLAT && request->problem->layout != PSCAN_BY_OFFSETS)
        print_launches(&r, (dimensions){1, count, 1, 0});
    fputs(r.source, stdout);
    recipe_free(&r);
    return PSCAN_OK;
}

static pscan_status print_variants(generator *gen, const gen_request *request, const options *o)
{
    variant_list list;
    if (*o->variant)
        return fail(PSCAN_ERROR_ARGUMENT, "--list takes no variant; use --algorithm");
    TRY(generator_space(gen, request, &list));
    for (size_t i = 0; i < list.count; i++)
        puts(list.items[i]);
    free(list.items);
    return PSCAN_OK;
}

static pscan_status read_form(const pscan_problem *problem, const char *text, stride_form *form)
{
    unsigned char *kinds[] = {&form->input, &form->output, &form->gates};
    const char *word = text;
    form->is_strided = true;
    for (size_t i = 0, length; i < COUNT_OF(kinds) && *word; i++, word += length + !!word[length]) {
        length = strcspn(word, ",");
        while (*kinds[i] < STEP_KINDS && (strlen(step_names[*kinds[i]]) != length ||
                                          strncmp(word, step_names[*kinds[i]], length) != 0))
            ++*kinds[i];
        if (*kinds[i] == STEP_KINDS || (*kinds[i] == STEP_NONE && kinds[i] != &form->gates) ||
            (*kinds[i] == STEP_TURNED && kinds[i] != &form->output))
            break;
    }
    if (*word || kind_table[problem->kind].selects ||
        (!problem_scans(problem) && form->output == STEP_BACKWARD))
        return fail(PSCAN_ERROR_ARGUMENT, "--strides: '%s' is not a form that this problem has",
                    text);
    return PSCAN_OK;
}

static pscan_status check_shape(const gen_request *request, const char *name)
{
    const layout_traits *layout = &layout_table[request->problem->layout];
    const shape which = request->shape;
    if (layout->has_axis       ? which != SHAPE_FLAT && which != SHAPE_COUNT
        : layout->has_segments ? which == SHAPE_FLAT || which == SHAPE_NARROW || which == SHAPE_WIDE
                               : which == SHAPE_FLAT)
        return PSCAN_OK;
    return fail(PSCAN_ERROR_ARGUMENT, "--shape: '%s' is not %s", name,
                layout->has_axis       ? "one of tiny, short, long, narrow, wide"
                : layout->has_segments ? "one of flat, narrow, wide"
                                       : "flat, as this problem is");
}

static pscan_status generate(const pscan_problem *problem, const options *o)
{
    char *end;
    uint64_t count = strtoull(o->count, &end, 10);
    if (!isdigit((unsigned char)*o->count) || *end || count > MAX_ELEMENTS)
        return fail(PSCAN_ERROR_ARGUMENT, "--count: '%s' is not a number from 0 to 2^40", o->count);
    bool axis = problem->layout == PSCAN_AXIS;
    shape usual = axis ? SHAPE_LONG : SHAPE_FLAT;
    gen_request request = {problem, o->shape ? shape_named(o->shape) : usual,
                           size_class_of(problem, count), target_named(o->target),
                           .only = o->algorithm};
    if (!request.limits)
        return fail(PSCAN_ERROR_ARGUMENT, "--target: '%s' is not one of " TARGET_NAMES, o->target);
    TRY(check_shape(&request, o->shape));
    if (o->strides)
        TRY(read_form(problem, o->strides, &request.form));
    generator *gen;
    TRY(generator_open(&gen));
    pscan_status status =
        o->list ? print_variants(gen, &request, o) : print_source(gen, &request, o, count);
    generator_close(gen);
    return status;
}

static pscan_status run(const options *o)
{
    char *source = NULL;
    pscan_problem problem;
    pscan_status status = o->source_path ? source_file_read(o->source_path, &source) : PSCAN_OK;
    if (!status)
        status = problem_parse(o->problem, source, o->parameters, &problem);
    free(source);
    TRY(status);
    status = generate(&problem, o);
    problem_free(&problem);
    if (!status && (fflush(stdout) != 0 || ferror(stdout)))
        return fail(PSCAN_ERROR_ARGUMENT, "cannot write the output");
    return status;
}

int main(int argc, char **argv)
{
    options o = {.target = "cpu", .count = "67108864", .variant = ""};
    const char **values[] = {&o.algorithm,   &o.target,     &o.shape,  &o.count,
                             &o.source_path, &o.parameters, &o.strides};
    static const struct option known[] = {{"algorithm", required_argument, NULL, 0},
                                          {"target", required_argument, NULL, 1},
                                          {"shape", required_argument, NULL, 2},
                                          {"count", required_argument, NULL, 3},
                                          {"source", required_argument, NULL, 4},
                                          {"parameters", required_argument, NULL, 5},
                                          {"strides", required_argument, NULL, 6},
                                          {"list", no_argument, NULL, 'l'},
                                          {"help", no_argument, NULL, 'h'},
                                          {"version", no_argument, NULL, 'v'},
                                          {0}};
    for (int key; (key = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (key == 'h' || key == 'v')
            return fputs(key == 'h' ? usage : "pscan-gen " PSCAN_VERSION "\n", stdout) < 0;
        if (key == '?') {
            fputs("Try 'pscan-gen --help'.\n", stderr);
            return 2;
        }
        if (key == 'l')
            o.list = true;
        else
            *values[key] = optarg;
    }
    if (optind == argc || argc - optind > 2) {
        fputs(usage, stderr);
        return 2;
    }
    o.problem = argv[optind];
    if (optind + 1 < argc)
        o.variant = argv[optind + 1];
    if (run(&o) == PSCAN_OK)
        return 0;
    fprintf(stderr, "pscan-gen: %s\n", pscan_error_message());
    return 1;
}
