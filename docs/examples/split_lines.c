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
    "{ return e.text[i] == '\\n' && next(table, OUTSIDE) == OUTSIDE; }\n";

int main(void)
{
    const char csv[] = "a,b\n\"c\n\\\"d\n\",e\nf\n";
    const size_t length = sizeof csv - 1;
    start();
    pscan_array text = on_device(csv, length), ends_line = on_device(NULL, length);
    enqueue(plan_for((pscan_problem){.op = PSCAN_CUSTOM_OP,
                                     .input = PSCAN_U8,
                                     .reassociate = true, /* composing is exact in any order */
                                     .source = machine,
                                     .hooks = PSCAN_HOOK_LOAD | PSCAN_HOOK_STORE,
                                     .parameters = "global const uchar *text;"}),
            (pscan_args){.count = length,
                         .input = text,
                         .output = ends_line,
                         .extra = &(pscan_extra){sizeof(cl_mem), &text.buffer},
                         .extra_count = 1});

    pscan_args args = {.count = length,
                       .segments = ends_line,
                       .output = on_device(NULL, length * sizeof(uint32_t)),
                       .output_count = on_device(NULL, sizeof(uint64_t))};
    enqueue(plan_for((pscan_problem){
                .kind = PSCAN_SELECT,
                .input = PSCAN_U32,
                .source = "uint pscan_load(uint x, ulong i, pscan_env e) { return i; }",
                .hooks = PSCAN_HOOK_LOAD}),
            args);
    print_ints("lines end at", args.output, fetch_count(args.output_count));
}

// Prints: lines end at: 3 14 16
