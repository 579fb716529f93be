/* Finds the line ends that are not within quotes, where a backslash escapes the next character.
 * Each character is a function from state to state, and the scan composes the functions. */
#include "example.h"

static const char machine[] =
    "enum { OUTSIDE, QUOTED, ESCAPED };\n"
    "#define TABLE(outside, quoted, escaped) (outside | quoted << 2 | escaped << 4)\n"
    "uchar next(uchar table, uchar state) { return table >> 2 * state & 3; }\n"
    "uchar pscan_identity(void) { return TABLE(OUTSIDE, QUOTED, ESCAPED); }\n"
    "uchar pscan_combine(uchar f, uchar g)\n"
    "{ return TABLE(next(g, next(f, 0)), next(g, next(f, 1)), next(g, next(f, 2))); }\n"
    "uchar pscan_load(uchar c, ulong i, pscan_env e)\n"
    "{\n"
    "    return c == '\"' ? TABLE(QUOTED, OUTSIDE, QUOTED)\n"
    "         : c == '\\\\' ? TABLE(OUTSIDE, ESCAPED, QUOTED) : TABLE(OUTSIDE, QUOTED, QUOTED);\n"
    "}\n"
    "uchar pscan_store(uchar table, ulong i, pscan_env e)\n"
    "{ return next(table, OUTSIDE) == OUTSIDE; }\n";

static const char finder[] =
    "bool pscan_keep(uchar c, ulong i, pscan_env e) { return c == '\\n'; }\n"
    "uint pscan_load(uchar c, ulong i, pscan_env e) { return i; }\n";

int main(void)
{
    char csv[] = "a,b\n\"c\n\\\"d\n\",e\nf\n", is_outside[sizeof csv];
    int32_t ends[sizeof csv];
    uint64_t lines;
    const size_t length = sizeof csv - 1;
    run((pscan_problem){.op = PSCAN_CUSTOM_OP,
                        .input = PSCAN_U8,
                        .reassociate = true, /* composing is exact in any order */
                        .source = machine,
                        .hooks = PSCAN_HOOK_LOAD | PSCAN_HOOK_STORE},
        (pscan_host_args){.count = length, .input = csv, .output = is_outside});

    for (size_t i = 0; i < length; i++)
        csv[i] = (char)(is_outside[i] ? csv[i] : '_');
    run((pscan_problem){.kind = PSCAN_SELECT,
                        .input = PSCAN_U8,
                        .output = PSCAN_U32,
                        .source = finder,
                        .hooks = PSCAN_HOOK_KEEP | PSCAN_HOOK_LOAD},
        (pscan_host_args){.count = length, .input = csv, .output = ends, .output_count = &lines});
    print_ints("lines end at", ends, lines);
}

// Prints: lines end at: 3 14 16
