/* The one spelling of a problem: KIND:OP:INPUT[:OUTPUT][:WORD]... */
#include "gen/error.h"
#include "gen/hash.h"
#include "gen/problem.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const kinds[] = {"inclusive", "exclusive", "reduce", "select", NULL};
static const char *const ops[] = {"sum", "product", "min",        "max",    "and",
                                  "or",  "xor",     "recurrence", "custom", NULL};
static const char *const types[] = {"default", "i8",  "u8",  "i16", "u16", "i32",    "u32",
                                    "i64",     "u64", "f16", "f32", "f64", "custom", NULL};
static const char *const layouts[] = {"flat", "axis", "flags", "offsets", "keys", NULL};
static const char *const hooks[] = {"load", "store", "keep", NULL};

const char *type_name(pscan_type type)
{
    return types[type];
}

const char *op_name(pscan_op op)
{
    return ops[op];
}

const char *kind_name(pscan_kind kind)
{
    return kinds[kind];
}

const char *layout_name(pscan_layout layout)
{
    return layouts[layout];
}

static void append(char *name, const char *prefix, const char *word)
{
    size_t used = strlen(name);
    snprintf(name + used, PROBLEM_NAME_BYTES - used, "%s%s", prefix, word);
}

static void append_source(char *name, const pscan_problem *p)
{
    char number[24];
    for (int bit = 0; hooks[bit]; bit++)
        if (p->hooks >> bit & 1)
            append(name, ":", hooks[bit]);
    snprintf(number, sizeof number, "%zu", p->value_size);
    if (p->value_size)
        append(name, ":size=", number);
    uint64_t hash = hash_text(hash_text(HASH_START, p->source), p->parameters ? p->parameters : "");
    snprintf(number, sizeof number, "%016" PRIx64, hash);
    append(name, ":source=", number);
}

void problem_name(const pscan_problem *p, char name[PROBLEM_NAME_BYTES])
{
    pscan_problem plain = *p;
    plain.accumulator = plain.segment_type = PSCAN_TYPE_DEFAULT;
    problem_fill_defaults(&plain);

    name[0] = '\0';
    append(name, "", kinds[p->kind]);
    if (p->kind != PSCAN_SELECT)
        append(name, ":", ops[p->op]);
    append(name, ":", types[p->input]);
    if (p->output != p->input)
        append(name, ":", types[p->output]);
    if (p->accumulator != plain.accumulator)
        append(name, ":acc=", types[p->accumulator]);
    if (p->layout != PSCAN_FLAT)
        append(name, ":", layouts[p->layout]);
    if (p->segment_type != plain.segment_type)
        append(name, "=", types[p->segment_type]);
    if (p->reverse)
        append(name, ":", "reverse");
    if (p->reassociate)
        append(name, ":", "reassociate");
    if (p->source)
        append_source(name, p);
}

static int find_word(const char *const *words, const char *word)
{
    for (int i = 0; word && words[i]; i++)
        if (strcmp(words[i], word) == 0)
            return i;
    return -1;
}

static pscan_status expect_word(const char *const *words, int first, const char *what,
                                const char *word, int *index)
{
    *index = find_word(words, word);
    if (*index >= first)
        return PSCAN_OK;
    char choices[PROBLEM_NAME_BYTES] = "";
    for (int i = first; words[i]; i++)
        append(choices, i > first ? ", " : "", words[i]);
    if (!word)
        return fail(PSCAN_ERROR_ARGUMENT, "the %s is missing (one of %s)", what, choices);
    return fail(PSCAN_ERROR_ARGUMENT, "unknown %s '%s' (one of %s)", what, word, choices);
}

static pscan_status parse_type(const char *word, pscan_type *type)
{
    int index;
    TRY(expect_word(types, PSCAN_I8, "type", word, &index));
    *type = (pscan_type)index;
    return PSCAN_OK;
}

static pscan_status parse_size(const char *digits, size_t *size)
{
    char *end;
    *size = strtoul(digits, &end, 10);
    if (*end || *size == 0 || *size > MAX_VALUE_BYTES)
        return fail(PSCAN_ERROR_ARGUMENT, "size=%s is not a number of bytes from 1 to %d", digits,
                    MAX_VALUE_BYTES);
    return PSCAN_OK;
}

static pscan_status parse_option(char *word, pscan_problem *p)
{
    char *value = word;
    strsep(&value, "=");
    int layout = find_word(layouts, word), hook = find_word(hooks, word);
    if (layout >= 0) {
        if (p->layout != PSCAN_FLAT)
            return fail(PSCAN_ERROR_ARGUMENT, "'%s' is a second layout", word);
        p->layout = (pscan_layout)layout;
        return value ? parse_type(value, &p->segment_type) : PSCAN_OK;
    }
    if (value && strcmp(word, "acc") == 0)
        return parse_type(value, &p->accumulator);
    if (value && strcmp(word, "size") == 0)
        return parse_size(value, &p->value_size);
    if (value && strcmp(word, "source") == 0) /* the hash follows from the source itself */
        return PSCAN_OK;
    if (!value && hook >= 0)
        p->hooks |= 1U << hook;
    else if (!value && strcmp(word, "reverse") == 0)
        p->reverse = true;
    else if (!value && strcmp(word, "reassociate") == 0)
        p->reassociate = true;
    else
        return fail(PSCAN_ERROR_ARGUMENT,
                    "unknown word '%s' (an output type, acc=TYPE, axis, flags, offsets[=TYPE], "
                    "keys[=TYPE], reverse, reassociate, load, store, keep or size=BYTES)",
                    word);
    return PSCAN_OK;
}

static pscan_status parse_words(char *rest, pscan_problem *p)
{
    int kind, op = PSCAN_SUM;
    TRY(expect_word(kinds, 0, "kind", strsep(&rest, ":"), &kind));
    if (kind != PSCAN_SELECT)
        TRY(expect_word(ops, 0, "operator", strsep(&rest, ":"), &op));
    *p = (pscan_problem){.kind = (pscan_kind)kind, .op = (pscan_op)op};
    TRY(parse_type(strsep(&rest, ":"), &p->input));
    char *word = strsep(&rest, ":");
    if (find_word(types, word) >= 0) {
        TRY(parse_type(word, &p->output));
        word = strsep(&rest, ":");
    }
    for (; word; word = strsep(&rest, ":"))
        TRY(parse_option(word, p));
    return PSCAN_OK;
}

pscan_status problem_parse_words(const char *name, pscan_problem *given)
{
    char words[PROBLEM_NAME_BYTES];
    if (strnlen(name, sizeof words) == sizeof words)
        return fail(PSCAN_ERROR_ARGUMENT, "a problem's name has at most %zu characters",
                    sizeof words - 1);
    memcpy(words, name, strlen(name) + 1);
    if (parse_words(words, given) != PSCAN_OK)
        return fail(PSCAN_ERROR_ARGUMENT, "%s: %s; a problem reads like inclusive:sum:i32", name,
                    pscan_error_message());
    return PSCAN_OK;
}

pscan_status problem_parse(const char *name, const char *source, const char *parameters,
                           pscan_problem *resolved)
{
    pscan_problem given;
    TRY(problem_parse_words(name, &given));
    given.source = source;
    given.parameters = parameters;
    pscan_status status = problem_resolve(&given, resolved);
    return status ? fail(status, "%s: %s", name, pscan_error_message()) : PSCAN_OK;
}
