#include "tests/support/definition.h"

#include "gen/error.h"
#include "tuner/check/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Each switch here names every value of its enum, so that the compiler points at it when one is
 * added, and nothing new is taken for something old. */
static pscan_status undefined(const char *what, unsigned value)
{
    return fail(PSCAN_ERROR_UNSUPPORTED, "the definition does not cover %s %u", what, value);
}

/* One line, in visiting order. Values are (gate, data); gates may be absent. */
typedef struct {
    pscan_op op;
    pscan_type type;
    number *data, *gates;
    int64_t *exponents; /* of a float product's data, or of float gates: each is times 2 to this */
} line;

static inline number extreme(const line *l, number a, number b)
{
    bool less;
    if (type_is_float(l->type)) {
        if (isnan(a.real) || isnan(b.real))
            return real_number(NAN);
        less = a.real < b.real || (a.real == b.real && signbit(a.real));
    } else {
        less = type_is_signed(l->type) ? (int64_t)a.integer < (int64_t)b.integer
                                       : a.integer < b.integer;
    }
    return less == (l->op == PSCAN_MIN) ? a : b;
}

/* A float's sum or product, taken in double and rounded again, is the correctly rounded one. */
static inline number add(const line *l, number a, number b)
{
    return number_fit(type_is_float(l->type) ? real_number(a.real + b.real)
                                             : integer_number(a.integer + b.integer),
                      l->type);
}

static inline number multiply(const line *l, number a, number b)
{
    return number_fit(type_is_float(l->type) ? real_number(a.real * b.real)
                                             : integer_number(a.integer * b.integer),
                      l->type);
}

/* a * b * 2^exponent, rounded once. */
static inline number multiply_scaled(const line *l, number a, number b, int64_t exponent)
{
    if (!exponent)
        return multiply(l, a, b);
    int of_a = 0, of_b = 0;
    double first = frexp(a.real, &of_a), second = frexp(b.real, &of_b);
    /* Each factor takes half of it, and so stays a normal number. */
    int both = (int)MAX(MIN(exponent + of_a + of_b, 2000), -2000);
    return multiply(l, real_number(ldexp(first, both / 2)),
                    real_number(ldexp(second, both - both / 2)));
}

static inline double moderate(double x, int64_t *exponent)
{
    int shift = 0;
    if (isfinite(x) && (fabs(x) < 0x1p-60 || fabs(x) > 0x1p60))
        x = frexp(x, &shift);
    *exponent += shift;
    return x;
}

/* a * b, rounded as if the type had no least or greatest exponent. *exponent takes what is spare.
 */
static inline number multiply_freely(const line *l, number a, number b, int64_t *exponent)
{
    double first = moderate(a.real, exponent), second = moderate(b.real, exponent);
    return multiply(l, real_number(first), real_number(second));
}

/* The data of combine(first, the value at i). */
static inline number follow(const line *l, number first, size_t i)
{
    number second = l->data[i];
    switch (l->op) {
    case PSCAN_SUM:
        return add(l, first, second);
    case PSCAN_PRODUCT:
        return multiply(l, first, second);
    case PSCAN_AND:
        return integer_number(first.integer & second.integer);
    case PSCAN_OR:
        return integer_number(first.integer | second.integer);
    case PSCAN_XOR:
        return integer_number(first.integer ^ second.integer);
    case PSCAN_RECURRENCE:
        return add(l, multiply_scaled(l, l->gates[i], first, l->exponents ? l->exponents[i] : 0),
                   second);
    case PSCAN_MIN:
    case PSCAN_MAX:
        return extreme(l, first, second);
    case PSCAN_CUSTOM_OP:
        break;
    }
    abort(); /* find_identity refuses it first */
}

static pscan_status find_identity(pscan_op op, pscan_type type, number *identity)
{
    bool real = type_is_float(type);
    double beyond = op == PSCAN_MIN ? INFINITY : -INFINITY;
    *identity = real ? real_number(0) : integer_number(0);
    switch (op) {
    case PSCAN_SUM:
    case PSCAN_OR:
    case PSCAN_XOR:
    case PSCAN_RECURRENCE:
        return PSCAN_OK;
    case PSCAN_PRODUCT:
        *identity = real ? real_number(1) : integer_number(1);
        return PSCAN_OK;
    case PSCAN_MIN:
    case PSCAN_MAX:
        *identity = real ? real_number(beyond) : saturate(beyond, type);
        return PSCAN_OK;
    case PSCAN_AND:
        *identity = number_fit(integer_number(UINT64_MAX), type);
        return PSCAN_OK;
    case PSCAN_CUSTOM_OP:
        break;
    }
    return undefined("operator", op);
}

/* y[i] = combine(y[left], y[i]) for i in (left, end). */
static inline void combine_onto(const line *l, size_t left, size_t end)
{
    number first = l->data[left];
    for (size_t i = left + 1; i < end; i++) {
        bool gated = l->op == PSCAN_RECURRENCE;
        number *factors = gated ? l->gates : l->data;
        if (gated || !l->exponents)
            l->data[i] = follow(l, first, i);
        if (l->exponents) {
            l->exponents[i] += l->exponents[left];
            factors[i] = multiply_freely(l, factors[left], factors[i], &l->exponents[i]);
        } else if (gated) {
            factors[i] = multiply(l, factors[left], factors[i]);
        }
    }
}

/* The result at i, after any init. */
static inline number result_at(const line *l, const number *init, size_t i)
{
    if (l->op == PSCAN_RECURRENCE || !l->exponents)
        return init ? follow(l, *init, i) : l->data[i];
    int64_t exponent = l->exponents[i];
    number product = init ? multiply_freely(l, *init, l->data[i], &exponent) : l->data[i];
    return multiply_scaled(l, product, real_number(1), exponent);
}

static void scan_in_fixed_order(const line *l, size_t first, size_t n)
{
    size_t half = (size_t)1 << (63 - __builtin_clzll(n - 1));
    if (half > 1)
        scan_in_fixed_order(l, first, half);
    if (n - half > 1)
        scan_in_fixed_order(l, first + half, n - half);
    combine_onto(l, first + half - 1, first + n);
}

static void scan_run(const line *l, size_t first, size_t n)
{
    bool rounds = type_is_float(l->type) && l->op != PSCAN_MIN && l->op != PSCAN_MAX;
    if (rounds && n > 1)
        scan_in_fixed_order(l, first, n);
    for (size_t i = first + 1; i < first + n && !rounds; i++)
        combine_onto(l, i - 1, i + 1);
}

typedef struct {
    const definition_call *call;
    line values;
    size_t count, origin, stride; /* element i of the line is at origin + i * stride */
    uint64_t outputs;
    size_t column, columns;           /* of segments along an axis */
    number identity, output_identity; /* of the accumulator's type, and of the output's */
} evaluation;

static inline size_t position_of(const evaluation *e, size_t i)
{
    return e->call->problem->reverse ? e->count - 1 - i : i;
}

static inline number element(const evaluation *e, array_role role, size_t i)
{
    const pscan_problem *p = e->call->problem;
    number x = number_read(e->call->arrays[role], p->input, e->origin + i * e->stride);
    return number_convert(x, p->input, p->accumulator);
}

static inline void write_output(evaluation *e, size_t index, number x, bool has_operand)
{
    const pscan_problem *p = e->call->problem;
    if (e->call->arrays[ARRAY_OUTPUT])
        number_write(e->call->arrays[ARRAY_OUTPUT], p->output, index,
                     has_operand ? number_convert(x, p->accumulator, p->output)
                                 : e->output_identity);
}

/* Scans elements [begin, end) on their own, from init number `which`, and writes their results. */
static number finish_run(evaluation *e, size_t begin, size_t end, size_t which)
{
    const definition_call *call = e->call;
    const pscan_problem *p = call->problem;
    const void *inits = call->init ? call->init : call->arrays[ARRAY_DEVICE_INIT];
    number start =
        inits ? number_read(inits, p->accumulator, call->init ? 0 : which * e->columns + e->column)
              : e->identity;
    number result = start;
    scan_run(&e->values, p->reverse ? e->count - end : begin, end - begin);
    for (size_t k = 0; k < end - begin; k++) {
        size_t i = p->reverse ? end - 1 - k : begin + k, position = position_of(e, i);
        number previous = result;
        result = result_at(&e->values, inits ? &start : NULL, position);
        if (p->kind == PSCAN_EXCLUSIVE)
            write_output(e, e->origin + i * e->stride, previous, inits || k);
        else if (problem_scans(p))
            write_output(e, e->origin + i * e->stride, result, true);
    }
    if (p->kind == PSCAN_REDUCE && (end > begin || !problem_compacts(p)))
        write_output(e, e->outputs++ * e->columns + e->column, result, inits || end > begin);
    return result;
}

static void write_total(const evaluation *e, size_t index, number x)
{
    if (e->call->arrays[ARRAY_TOTAL])
        number_write(e->call->arrays[ARRAY_TOTAL], e->call->problem->accumulator,
                     index * e->columns + e->column, x);
}

static size_t offset_at(const evaluation *e, size_t segment)
{
    const definition_call *call = e->call;
    return MIN(
        number_read(call->arrays[ARRAY_SEGMENTS], call->problem->segment_type, segment).integer,
        e->count);
}

/* Whether flags or keys put a boundary between elements i - 1 and i. */
static bool is_boundary(const evaluation *e, size_t i)
{
    const pscan_problem *p = e->call->problem;
    const char *markers = e->call->arrays[ARRAY_SEGMENTS];
    size_t bytes = type_bytes(p, p->segment_type);
    if (p->layout == PSCAN_BY_FLAGS)
        return markers[i];
    if (type_is_float(p->segment_type)) {
        double before = number_read(markers, p->segment_type, i - 1).real;
        double key = number_read(markers, p->segment_type, i).real;
        return key != before && !(isnan(key) && isnan(before));
    }
    return memcmp(markers + (i - 1) * bytes, markers + i * bytes, bytes) != 0;
}

static void run_by_offsets(evaluation *e)
{
    for (size_t s = 0; s < e->call->size.segments; s++)
        write_total(e, s, finish_run(e, offset_at(e, s), offset_at(e, s + 1), s));
}

static void run_by_markers(evaluation *e)
{
    size_t begin = 0;
    do {
        size_t end = MIN(begin + 1, e->count);
        while (end < e->count && !is_boundary(e, end))
            end++;
        number last = finish_run(e, begin, end, 0);
        if (e->call->problem->reverse ? begin == 0 : end == e->count)
            write_total(e, 0, last);
        begin = end;
    } while (begin < e->count);
}

static pscan_status run_line(evaluation *e, size_t number_of_line)
{
    const pscan_problem *p = e->call->problem;
    for (size_t i = 0; i < e->count; i++) {
        e->values.data[position_of(e, i)] = element(e, ARRAY_INPUT, i);
        if (e->values.gates)
            e->values.gates[position_of(e, i)] = element(e, ARRAY_GATES, i);
        if (e->values.exponents)
            e->values.exponents[i] = 0;
    }
    switch (p->layout) {
    case PSCAN_FLAT:
    case PSCAN_AXIS:
        write_total(e, number_of_line, finish_run(e, 0, e->count, number_of_line));
        return PSCAN_OK;
    case PSCAN_BY_FLAGS:
    case PSCAN_BY_KEYS:
        run_by_markers(e);
        return PSCAN_OK;
    case PSCAN_BY_OFFSETS:
        run_by_offsets(e);
        return PSCAN_OK;
    }
    return undefined("layout", p->layout);
}

static pscan_status run_lines(evaluation *e)
{
    const pscan_problem *p = e->call->problem;
    dimensions size = e->call->size;
    TRY(find_identity(p->op, p->accumulator, &e->identity));
    e->output_identity = number_convert(e->identity, p->accumulator, p->output);
    if (op_table[p->op].compares)
        TRY(find_identity(p->op, p->output, &e->output_identity));
    bool gated = p->op == PSCAN_RECURRENCE;
    number *numbers = calloc((gated + 1) * e->count + 1, sizeof *numbers);
    int64_t *exponents = calloc(problem_scales(p) * e->count + 1, sizeof *exponents);
    pscan_status status = numbers && exponents ? PSCAN_OK : fail_no_memory();
    e->values = (line){p->op, p->accumulator, numbers, gated ? numbers + e->count : NULL,
                       problem_scales(p) ? exponents : NULL};
    for (size_t n = 0; !status && n < size.outer * size.inner; n++) {
        e->origin = n / size.inner * e->count * size.inner + n % size.inner;
        if (problem_is_segmented(p))
            e->column = n, e->columns = size.inner, e->outputs = 0;
        status = run_line(e, n);
    }
    if (problem_scans(p))
        e->outputs = size.outer * e->count * size.inner / e->columns;
    free(numbers);
    free(exponents);
    return status;
}

static void run_selection(evaluation *e)
{
    const unsigned char *flags = e->call->arrays[ARRAY_SEGMENTS];
    for (size_t position = 0; position < e->count; position++)
        if (flags[position_of(e, position)])
            write_output(e, e->outputs++, element(e, ARRAY_INPUT, position_of(e, position)), true);
}

static pscan_status run_kind(evaluation *e)
{
    pscan_kind kind = e->call->problem->kind;
    switch (kind) {
    case PSCAN_INCLUSIVE:
    case PSCAN_EXCLUSIVE:
    case PSCAN_REDUCE:
        return run_lines(e);
    case PSCAN_SELECT:
        run_selection(e);
        return PSCAN_OK;
    }
    return undefined("kind", kind);
}

pscan_status definition_run(const definition_call *call)
{
    TRY(number_check_type(call->problem->input));
    TRY(number_check_type(call->problem->accumulator));
    TRY(number_check_type(call->problem->output));
    evaluation e = {call, .count = call->size.count, .stride = call->size.inner, .columns = 1};
    TRY(run_kind(&e));
    if (call->arrays[ARRAY_OUTPUT_COUNT])
        *(uint64_t *)call->arrays[ARRAY_OUTPUT_COUNT] = e.outputs;
    return PSCAN_OK;
}
