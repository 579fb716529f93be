#include "tuner/check/reference.h"

#include "gen/error.h"
#include "tuner/check/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* One line, in visiting order. Values are (head, gate, data); gates and heads may be absent. */
typedef struct {
    pscan_op op;
    pscan_type type;
    number *data, *gates;
    unsigned char *heads;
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
        return add(l, multiply(l, l->gates[i], first), second);
    default:
        return extreme(l, first, second);
    }
}

static number identity(const line *l)
{
    bool real = type_is_float(l->type);
    if (l->op == PSCAN_MIN || l->op == PSCAN_MAX) {
        double beyond = l->op == PSCAN_MIN ? INFINITY : -INFINITY;
        return real ? real_number(beyond) : saturate(beyond, l->type);
    }
    if (l->op == PSCAN_PRODUCT)
        return real ? real_number(1) : integer_number(1);
    return l->op == PSCAN_AND ? number_fit(integer_number(UINT64_MAX), l->type) : integer_number(0);
}

/* y[i] = combine(y[left], y[i]) for i in (left, end). */
static inline void combine_onto(const line *l, size_t left, size_t end)
{
    number first = l->data[left];
    if (l->op == PSCAN_SUM && l->type == PSCAN_F32 && !l->heads) { /* common, so kept quick */
        for (size_t i = left + 1; i < end; i++)
            l->data[i].real = (float)(first.real + l->data[i].real);
        return;
    }
    for (size_t i = left + 1; i < end && !(l->heads && l->heads[i]); i++) {
        l->data[i] = follow(l, first, i);
        if (l->gates)
            l->gates[i] = multiply(l, l->gates[left], l->gates[i]);
        if (l->heads)
            l->heads[i] = l->heads[left];
    }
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

static void scan_line(const line *l, size_t n)
{
    bool rounds = type_is_float(l->type) && l->op != PSCAN_MIN && l->op != PSCAN_MAX;
    if (rounds && n > 1)
        scan_in_fixed_order(l, 0, n);
    for (size_t i = 1; i < n && !rounds; i++)
        combine_onto(l, i - 1, i + 1);
}

typedef struct {
    const reference_call *call;
    line values;
    size_t count, origin, stride; /* element i of the line is at origin + i * stride */
    uint64_t outputs;
} job;

static inline size_t position_of(const job *j, size_t i)
{
    return j->call->problem->reverse ? j->count - 1 - i : i;
}

static inline number element(const job *j, array_role role, size_t i)
{
    const pscan_problem *p = j->call->problem;
    number x = number_read(j->call->arrays[role], p->input, j->origin + i * j->stride);
    return number_convert(x, p->input, p->accumulator);
}

static inline void write_output(job *j, size_t index, number x)
{
    const pscan_problem *p = j->call->problem;
    if (j->call->arrays[ARRAY_OUTPUT])
        number_write(j->call->arrays[ARRAY_OUTPUT], p->output, index,
                     number_convert(x, p->accumulator, p->output));
}

/* Writes the results of elements [begin, end), which start afresh from seed number `seed`. */
static number finish_run(job *j, size_t begin, size_t end, size_t seed)
{
    const reference_call *call = j->call;
    const pscan_problem *p = call->problem;
    const void *seeds = call->init ? call->init : call->arrays[ARRAY_DEVICE_INIT];
    number start =
        seeds ? number_read(seeds, p->accumulator, call->init ? 0 : seed) : identity(&j->values);
    number result = start;
    for (size_t k = 0; k < end - begin; k++) {
        size_t i = p->reverse ? end - 1 - k : begin + k, position = position_of(j, i);
        number previous = result;
        result = seeds ? follow(&j->values, start, position) : j->values.data[position];
        if (p->kind != PSCAN_REDUCE)
            write_output(j, j->origin + i * j->stride,
                         p->kind == PSCAN_EXCLUSIVE ? previous : result);
    }
    if (p->kind == PSCAN_REDUCE && (end > begin || !problem_compacts(p)))
        write_output(j, j->outputs++, result);
    return result;
}

static void write_total(const job *j, size_t index, number x)
{
    if (j->call->arrays[ARRAY_TOTAL])
        number_write(j->call->arrays[ARRAY_TOTAL], j->call->problem->accumulator, index, x);
}

static size_t offset_at(const job *j, size_t segment)
{
    const reference_call *call = j->call;
    return MIN(
        number_read(call->arrays[ARRAY_SEGMENTS], call->problem->segment_type, segment).integer,
        j->count);
}

/* Whether flags or keys put a boundary between elements i - 1 and i. */
static bool is_boundary(const job *j, size_t i)
{
    const pscan_problem *p = j->call->problem;
    const char *markers = j->call->arrays[ARRAY_SEGMENTS];
    size_t bytes = type_bytes(p, p->segment_type);
    if (p->layout == PSCAN_BY_FLAGS)
        return markers[i];
    return memcmp(markers + (i - 1) * bytes, markers + i * bytes, bytes) != 0;
}

static void mark_head(job *j, size_t boundary)
{
    if (boundary > 0 && boundary < j->count)
        j->values.heads[j->call->problem->reverse ? j->count - boundary : boundary] = true;
}

static void run_by_offsets(job *j)
{
    size_t segments = j->call->size.segments;
    for (size_t s = 0; segments && s <= segments; s++)
        mark_head(j, offset_at(j, s));
    scan_line(&j->values, j->count);
    for (size_t s = 0; s < segments; s++)
        write_total(j, s, finish_run(j, offset_at(j, s), offset_at(j, s + 1), s));
}

static void run_by_markers(job *j)
{
    for (size_t i = 1; i < j->count; i++)
        if (is_boundary(j, i))
            mark_head(j, i);
    scan_line(&j->values, j->count);
    size_t begin = 0;
    do {
        size_t end = MIN(begin + 1, j->count);
        while (end < j->count && !is_boundary(j, end))
            end++;
        number last = finish_run(j, begin, end, 0);
        if (j->call->problem->reverse ? begin == 0 : end == j->count)
            write_total(j, 0, last);
        begin = end;
    } while (begin < j->count);
}

static void run_line(job *j, size_t number_of_line)
{
    const pscan_problem *p = j->call->problem;
    for (size_t i = 0; i < j->count; i++) {
        j->values.data[position_of(j, i)] = element(j, ARRAY_INPUT, i);
        if (j->values.gates)
            j->values.gates[position_of(j, i)] = element(j, ARRAY_GATES, i);
    }
    if (p->layout == PSCAN_BY_OFFSETS) {
        run_by_offsets(j);
    } else if (problem_is_segmented(p)) {
        run_by_markers(j);
    } else {
        scan_line(&j->values, j->count);
        write_total(j, number_of_line, finish_run(j, 0, j->count, number_of_line));
    }
}

static pscan_status run_lines(job *j)
{
    const pscan_problem *p = j->call->problem;
    dimensions size = j->call->size;
    bool gated = p->op == PSCAN_RECURRENCE, segmented = problem_is_segmented(p);
    number *numbers = calloc((gated + 1) * j->count + 1, sizeof *numbers);
    unsigned char *heads = calloc(segmented * j->count + 1, 1);
    bool allocated = numbers && heads;
    j->values = (line){p->op, p->accumulator, numbers, gated ? numbers + j->count : NULL,
                       segmented ? heads : NULL};
    for (size_t n = 0; allocated && n < size.outer * size.inner; n++) {
        j->origin = n / size.inner * j->count * size.inner + n % size.inner;
        run_line(j, n);
    }
    if (p->kind != PSCAN_REDUCE)
        j->outputs = size.outer * j->count * size.inner;
    free(numbers);
    free(heads);
    return allocated ? PSCAN_OK : fail_no_memory();
}

static void run_selection(job *j)
{
    const unsigned char *flags = j->call->arrays[ARRAY_SEGMENTS];
    for (size_t position = 0; position < j->count; position++)
        if (flags[position_of(j, position)])
            write_output(j, j->outputs++, element(j, ARRAY_INPUT, position_of(j, position)));
}

pscan_status reference_run(const reference_call *call)
{
    const uint64_t *lower = call->arrays[ARRAY_DEVICE_COUNT];
    job j = {call, .count = lower ? MIN(*lower, call->size.count) : call->size.count,
             .stride = call->size.inner};
    if (call->problem->kind == PSCAN_SELECT)
        run_selection(&j);
    else
        TRY(run_lines(&j));
    if (call->arrays[ARRAY_OUTPUT_COUNT])
        *(uint64_t *)call->arrays[ARRAY_OUTPUT_COUNT] = j.outputs;
    return PSCAN_OK;
}
