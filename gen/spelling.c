/* The one spelling of a problem: KIND:OP:INPUT[:OUTPUT][:WORD]... */
#include "gen/error.h"
#include "gen/hash.h"
#include "gen/problem.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const hooks[] = {"load", "store", "keep"};

/* The words that one place in a name may hold, by number. */
typedef struct {
    const char *what;
    int first, end;
    const char *(*word)(int number);
} vocabulary;

#define VOCABULARY(name, what, first, end, word_of_number)                                         \
    static const char *name##_word(int number)                                                     \
    {                                                                                              \
        return word_of_number;                                                                     \
    }                                                                                              \
    static const vocabulary name##_words = {what, first, end, name##_word}

VOCABULARY(kind, "kind", 0, KIND_COUNT, kind_table[number].name);
VOCABULARY(op, "operator", 0, OP_COUNT, op_table[number].name);
VOCABULARY(type, "type", PSCAN_TYPE_DEFAULT + 1, TYPE_COUNT, type_table[number].name);
VOCABULARY(layout, "layout", 0, LAYOUT_COUNT, layout_table[number].name);
VOCABULARY(hook, "hook", 0, COUNT_OF(hooks), hooks[number]);

static void append(char *name, const char *prefix, const char *word)
{
    size_t used = strlen(name);
    snprintf(name + used, PROBLEM_NAME_BYTES - used, "%s%s", prefix, word);
}

static void append_source(char *name, const pscan_problem *p)
{
    char number[24];
    for (size_t bit = 0; bit < COUNT_OF(hooks); bit++)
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
    append(name, "", kind_name(p->kind));
    if (!kind_table[p->kind].selects)
        append(name, ":", op_name(p->op));
    append(name, ":", type_name(p->input));
    if (p->output != p->input)
        append(name, ":", type_name(p->output));
    if (p->accumulator != plain.accumulator)
        append(name, ":acc=", type_name(p->accumulator));
    if (p->layout != PSCAN_FLAT)
        append(name, ":", layout_name(p->layout));
    if (p->segment_type != plain.segment_type)
        append(name, "=", type_name(p->segment_type));
    if (p->reverse)
        append(name, ":", "reverse");
    if (p->reassociate)
        append(name, ":", "reassociate");
    if (p->source)
        append_source(name, p);
}

static int find_word(const vocabulary *words, const char *word)
{
    for (int i = words->first; word && i < words->end; i++)
        if (strcmp(words->word(i), word) == 0)
            return i;
    return -1;
}

static pscan_status expect_word(const vocabulary *words, const char *word, int *index)
{
    *index = find_word(words, word);
    if (*index >= 0)
        return PSCAN_OK;
    char choices[PROBLEM_NAME_BYTES] = "";
    for (int i = words->first; i < words->end; i++)
        append(choices, i > words->first ? ", " : "", words->word(i));
    if (!word)
        return fail(PSCAN_ERROR_ARGUMENT, "the %s is missing (one of %s)", words->what, choices);
    return fail(PSCAN_ERROR_ARGUMENT, "unknown %s '%s' (one of %s)", words->what, word, choices);
}

static pscan_status parse_type(const char *word, pscan_type *type)
{
    int index;
    TRY(expect_word(&type_words, word, &index));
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
    int layout = find_word(&layout_words, word), hook = find_word(&hook_words, word);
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
    TRY(expect_word(&kind_words, strsep(&rest, ":"), &kind));
    if (!kind_table[kind].selects)
        TRY(expect_word(&op_words, strsep(&rest, ":"), &op));
    *p = (pscan_problem){.kind = (pscan_kind)kind, .op = (pscan_op)op};
    TRY(parse_type(strsep(&rest, ":"), &p->input));
    char *word = strsep(&rest, ":");
    if (find_word(&type_words, word) >= 0) {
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
