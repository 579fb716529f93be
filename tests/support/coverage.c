#include "tests/support/coverage.h"

#include <ctype.h>
#include <inttypes.h>
#include <sys/param.h>

typedef struct {
    char name[32];
    uint64_t number, least, greatest;
} numeric;

static unsigned char feature(coverage *c, const char *name)
{
    unsigned index = 0;
    while (index < c->count && strcmp(c->names[index], name) != 0)
        index++;
    assert_in_range(index, 0, MAX_FEATURES - 1);
    if (index == c->count)
        snprintf(c->names[c->count++], sizeof *c->names, "%.47s", name);
    return (unsigned char)index;
}

/* items_per_thread in vectors, which is what shapes the code. */
static uint64_t packs_of(const char *variant)
{
    uint64_t width = setting_of(variant, "vector_width");
    return setting_of(variant, "items_per_thread") / MAX(width, 1);
}

/* Reads the setting after the comma at `word`, and widens its range. NULL if it is no number. */
static const numeric *read_number(numeric ranges[MAX_SETTINGS], const char *variant,
                                  const char *word)
{
    char name[sizeof ranges->name];
    const char *value = strchr(word, '=') + 1;
    if (!isdigit((unsigned char)*value))
        return NULL;
    snprintf(name, sizeof name, "%.*s", (int)(value - word - 2), word + 1);
    numeric *n = ranges;
    while (n->name[0] && strcmp(n->name, name) != 0)
        assert_true(++n < ranges + MAX_SETTINGS);
    n->number =
        strcmp(name, "items_per_thread") == 0 ? packs_of(variant) : strtoull(value, NULL, 10);
    n->least = n->name[0] ? MIN(n->least, n->number) : n->number;
    n->greatest = MAX(n->greatest, n->number);
    memcpy(n->name, name, sizeof name);
    return n;
}

static void describe(coverage *c, numeric ranges[MAX_SETTINGS], candidate *one)
{
    for (const char *word = one->variant; (word = strchr(word + 1, ',')); one->count++) {
        char value[64], grade[64];
        const numeric *n = read_number(ranges, one->variant, word);
        assert_true(one->count < MAX_SETTINGS);
        snprintf(value, sizeof value, "%.*s", (int)strcspn(word + 1, ","), word + 1);
        if (n) {
            const char *between = n->number == n->greatest ? "greatest" : "between";
            snprintf(value, sizeof value, "%s=%" PRIu64, n->name, n->number);
            snprintf(grade, sizeof grade, "%s is %s", n->name,
                     n->number == n->least ? "least" : between);
        }
        one->settings[one->count].value = feature(c, value);
        one->settings[one->count].grade = feature(c, n ? grade : value);
    }
}

candidate *candidates_of(coverage *c, const variant_list *variants, const char *layout)
{
    numeric ranges[MAX_SETTINGS] = {0};
    candidate *all = calloc(variants->count + 1, sizeof *all);
    assert_non_null(all);
    for (size_t i = 0; i < variants->count; i++)
        for (const char *word = variants->items[i]; (word = strchr(word + 1, ','));)
            read_number(ranges, variants->items[i], word);
    for (size_t i = 0; i < variants->count; i++) {
        all[i] = (candidate){variants->items[i], .layout = feature(c, layout),
                             .builds_quickly = packs_of(variants->items[i]) <= 4};
        describe(c, ranges, &all[i]);
    }
    return all;
}

novelty novelty_of(const coverage *c, const candidate *one)
{
    novelty fresh = {0, 0};
    for (unsigned i = 0; i < one->count; i++) {
        unsigned value = one->settings[i].value, grade = one->settings[i].grade;
        fresh.required += !c->seen[value][value];
        *(value == grade ? &fresh.required : &fresh.welcome) += !c->seen[value][one->layout];
        for (unsigned j = 0; j < i; j++) {
            fresh.required += !c->seen[grade][one->settings[j].grade];
            fresh.welcome += !c->seen[value][one->settings[j].value];
        }
    }
    return fresh;
}

void cover(coverage *c, const candidate *one)
{
    for (unsigned i = 0; i < one->count; i++) {
        c->seen[one->settings[i].value][one->layout] = true;
        for (unsigned j = 0; j <= i; j++) {
            c->seen[one->settings[i].value][one->settings[j].value] = true;
            c->seen[one->settings[i].grade][one->settings[j].grade] = true;
        }
    }
}
