/* The template renderer, and a seeded fuzzing of every parser of ours. $TEST_FUZZ sets its length.
 */
#include "tests/support/support.h"

#include "gen/interpreter.h"
#include "gen/targets.h"

#include <lauxlib.h>

static lua_State *lua;
static generator *gen;
static char rendered[4096];

static int open_both(void **state)
{
    return interpreter_open(&lua) || generator_open(&gen);
}

static int close_both(void **state)
{
    lua_close(lua);
    generator_close(gen);
    return 0;
}

static int run_renderer(lua_State *state)
{
    static const char driver[] =
        "local render, text = require('gen.lua.render'), ...\n"
        "local function find(name)\n"
        "  return render.compile(name == 'main' and text or '<$(who)>', name)\n"
        "end\n"
        "return table.concat(render.lines(find, 'main', { n = 8, off = false }), '\\n') .. '\\n'";
    luaL_loadstring(state, driver);
    lua_pushstring(state, lua_touserdata(state, 1));
    lua_call(state, 1, 1);
    snprintf(rendered, sizeof rendered, "%s", lua_tostring(state, -1));
    return 0;
}

static pscan_status render(const char *text)
{
    return interpreter_call(lua, run_renderer, (void *)text);
}

static void templates_render(void **state)
{
    static const char *const cases[][2] = {
        {"int$(n) x = f($(n // 2), \"%s\\n\");\n", "int8 x = f(4, \"%s\\n\");\n"},
        {"@for i = 1, 2 do\n  x$(i);\n  @end -- done\n", "  x1;\n  x2;\n"},
        {"@if off then\nno\n@else\nyes\n@end", "yes\n"},
        {"\xEF\xBB\xBF@if n then\r\na\r\n@end\r\nb", "a\nb\n"},
        {"@include('other', { who = 'me' })\n$((\"(%d)\"):format(n))", "<me>\n(8)\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(render(cases[i][0]));
        assert_string_equal(rendered, cases[i][1]);
    }
}

static void template_errors_name_file_and_line(void **state)
{
    static const char *const cases[][2] = {
        {"a\nb\n$(widht)", "main:3: unknown name 'widht'"},
        {"a\n$(n / 2)", "main:2: $(n / 2) is a float"},
        {"$(({}).x)", "main:1: $(({}).x) is a nil"},
        {"$(off)", "is a boolean"},
        {"\n\n\n$(n", "main:4: $( is never closed"},
        {"a\n@if n\nb", "main:3:"},
        {"@count = 1", "main:1: 'count' is assigned without 'local'"},
        {"\n@include('other')", "other:1: unknown name 'who'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(render(cases[i][0]), PSCAN_ERROR_BUILD, cases[i][1]);
}

enum { TEXT_BYTES = 600 };

/* A valid text with a few bytes changed, cut or repeated. */
static void mutate(const char *valid, char text[TEXT_BYTES], uint64_t *random)
{
    static const char telling[] = ":=,;*()$@%[]\"\\\n -09";
    size_t length = (size_t)snprintf(text, TEXT_BYTES, "%s", valid);
    for (uint64_t edits = random_below(random, 4); edits-- && length;) {
        size_t at = random_below(random, length), excerpt = random_below(random, length - at) + 1;
        uint64_t kind = random_below(random, 4);
        if (kind == 0) {
            text[at] = (char)(1 + random_below(random, 255));
        } else if (kind == 1) {
            text[at] = telling[random_below(random, sizeof telling - 1)];
        } else if (kind == 2) {
            memmove(text + at, text + at + excerpt, length - at - excerpt + 1);
            length -= excerpt;
        } else if (length + excerpt < TEXT_BYTES) {
            memmove(text + at + excerpt, text + at, length - at + 1);
            length += excerpt;
        }
    }
}

/* `accepts` must take a text, or refuse it with this status and a message. */
static void fuzz(const char *valid, pscan_status (*accepts)(const char *), pscan_status refusal,
                 unsigned share)
{
    uint64_t random = setting("TEST_SEED", 0);
    unsigned accepted = 0, runs = setting("TEST_FUZZ", 20000) / share;
    for (unsigned i = 0; i < runs; i++) {
        char text[TEXT_BYTES];
        mutate(valid, text, &random);
        set_error_message("%s", "");
        pscan_status status = accepts(text);
        if (status && (status != refusal || !*pscan_error_message()))
            fail_msg("'%s' gave status %d: %s", text, status, pscan_error_message());
        accepted += !status;
    }
    assert_in_range(accepted, 1, runs - 1);
}

static pscan_status read_name(const char *text)
{
    pscan_problem first, second;
    char name[PROBLEM_NAME_BYTES], again[PROBLEM_NAME_BYTES];
    TRY(problem_parse(text, NULL, NULL, &first));
    problem_name(&first, name);
    assert_ok(problem_parse(name, NULL, NULL, &second));
    problem_name(&second, again);
    assert_string_equal(name, again);
    return PSCAN_OK;
}

static pscan_status emit(const char *name, const char *parameters, const char *variant)
{
    pscan_problem problem;
    recipe r;
    assert_ok(problem_parse(name, parameters ? "" : NULL, parameters, &problem));
    gen_request request = {&problem, SHAPE_FLAT, 0, target_named("gpu"), .only = NULL};
    pscan_status status = generator_emit(gen, &request, variant, &r);
    recipe_free(&r);
    problem_free(&problem);
    return status;
}

#define STORED "algorithm=global_sweep,block_size=64,items_per_thread=4,radix=8,vector_width=4"

static pscan_status read_parameters(const char *text)
{
    return emit("inclusive:sum:i32:load", text, STORED);
}

static pscan_status read_variant(const char *text)
{
    return emit("inclusive:sum:i32", NULL, text);
}

static void fuzz_problem_names(void **state)
{
    fuzz("exclusive:product:i16:f32:acc=f64:offsets=u64:reverse", read_name, PSCAN_ERROR_ARGUMENT,
         1);
}

static void fuzz_hook_parameters(void **state)
{
    fuzz("global const float *dy; /* note */ uint2 size; unsigned char c;", read_parameters,
         PSCAN_ERROR_ARGUMENT, 20);
}

static void fuzz_stored_variants(void **state)
{
    fuzz(STORED, read_variant, PSCAN_ERROR_ARGUMENT, 10);
}

static void fuzz_templates(void **state)
{
    fuzz("a $(n + 1) b\n@if n > 2 then\n$((\"%d\"):format(n)) \"q\" \\\n@end\n", render,
         PSCAN_ERROR_BUILD, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(templates_render),
        cmocka_unit_test(template_errors_name_file_and_line),
        cmocka_unit_test(fuzz_problem_names),
        cmocka_unit_test(fuzz_hook_parameters),
        cmocka_unit_test(fuzz_stored_variants),
        cmocka_unit_test(fuzz_templates),
    };
    return cmocka_run_group_tests(tests, open_both, close_both);
}
