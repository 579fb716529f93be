/* A program with no OpenCL of its own. */
#include "check.h"

static void widened_reverse_product(pscan_context *ps)
{
    const int8_t input[] = {5, 100, -100};
    int32_t output[3];
    int64_t init = INT64_C(1) << 20, total = 0;
    pscan_plan *plan = plan_for(ps, (pscan_problem){.kind = PSCAN_EXCLUSIVE,
                                                    .op = PSCAN_PRODUCT,
                                                    .input = PSCAN_I8,
                                                    .output = PSCAN_I32,
                                                    .accumulator = PSCAN_I64,
                                                    .reverse = true,
                                                    .reassociate = true});
    CHECK(pscan_run(plan, input, output, 3, &init, &total) == PSCAN_OK);
    CHECK(output[2] == init && output[1] == -100 * init && output[0] == (int32_t)(-10000 * init));
    CHECK(total == -50000 * init);

    char text[64];
    CHECK(pscan_explain(plan, &(pscan_args){.count = 3}, text, sizeof text) > 0);
    CHECK(strstr(text, "default") == text);
    pscan_plan_destroy(plan);
}

static void custom_type(pscan_context *ps)
{
    int32_t pairs[3][2] = {{1, 7}, {2, 5}, {3, 9}};
    pscan_plan *plan = plan_for(
        ps, (pscan_problem){.op = PSCAN_CUSTOM_OP,
                            .input = PSCAN_CUSTOM_TYPE,
                            .value_size = sizeof *pairs,
                            .source =
                                "typedef struct { int sum, most; } pscan_value;\n"
                                "pscan_value pscan_identity(void) { return (pscan_value){0, 0}; }\n"
                                "pscan_value pscan_combine(pscan_value a, pscan_value b)\n"
                                "{ return (pscan_value){a.sum + b.sum, max(a.most, b.most)}; }"});
    CHECK(pscan_run(plan, pairs, pairs, 3, NULL, NULL) == PSCAN_OK);
    CHECK(memcmp(pairs, INTS(1, 7, 3, 7, 6, 9), sizeof pairs) == 0);
    pscan_plan_destroy(plan);
}

static void refusals(pscan_context *ps)
{
    pscan_plan *plan;
    pscan_problem broken = {.op = PSCAN_CUSTOM_OP, .input = PSCAN_I32, .source = "#error planted"};
    CHECK(pscan_plan_create(ps, &broken, &plan) == PSCAN_ERROR_BUILD);
    CHECK(strstr(pscan_error_message(), "planted"));
    CHECK(pscan_plan_create(ps, &(pscan_problem){.op = PSCAN_XOR, .input = PSCAN_F32}, &plan) ==
          PSCAN_ERROR_ARGUMENT);
}

int main(void)
{
    pscan_context *ps = open_test_device();
    CHECK(strchr(pscan_version(), '.'));
    widened_reverse_product(ps);
    custom_type(ps);
    refusals(ps);
    pscan_close(ps);
}
