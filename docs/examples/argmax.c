/* The position of the largest value so far, with a custom type as the accumulator. */
#include "example.h"

static const char source[] =
    "typedef struct { float value; uint position; } pscan_value;\n"
    "pscan_value pscan_identity(void) { return (pscan_value){-INFINITY, 0}; }\n"
    "pscan_value pscan_combine(pscan_value a, pscan_value b) { return b.value > a.value ? b : a; "
    "}\n"
    "pscan_value pscan_load(float x, ulong i, pscan_env e) { return (pscan_value){x, i}; }\n"
    "uint pscan_store(pscan_value best, ulong i, pscan_env e) { return best.position; }\n";

int main(void)
{
    const float x[] = {3, 1, 4, 4, 1, 5, 9, 2};
    int32_t positions[COUNT(x)];
    run((pscan_problem){.op = PSCAN_CUSTOM_OP,
                        .input = PSCAN_F32,
                        .accumulator = PSCAN_CUSTOM_TYPE,
                        .output = PSCAN_U32,
                        .source = source,
                        .hooks = PSCAN_HOOK_LOAD | PSCAN_HOOK_STORE,
                        .value_size = 8},
        (pscan_host_args){.count = COUNT(x), .input = x, .output = positions});
    print_ints("argmax", positions, COUNT(x));
}

// Prints: argmax: 0 0 2 2 2 5 6 6
