/* The recurrence y[i] = gate[i] * y[i - 1] + x[i], and the gradient of a loss with respect to x:
 * dx[i] = dy[i] + gate[i + 1] * dx[i + 1]. That is an exclusive reverse recurrence which loads
 * gate * dy and stores dy + y, so that the gates need no shifting. */
#include "example.h"

static const char backward[] =
    "float pscan_load(float dy, ulong i, pscan_env e) { return e.gate[i] * dy; }\n"
    "float pscan_store(float y, ulong i, pscan_env e) { return e.dy[i] + y; }\n";

int main(void)
{
    const float x[] = {1, 2, 3, 4}, gate[] = {0.5F, 0.5F, 0.25F, 1}, dy[] = {1, 1, 2, 4}, state = 2;
    start();
    pscan_args args = {.count = 4,
                       .input = on_device(x, sizeof x),
                       .gates = on_device(gate, sizeof gate),
                       .output = on_device(NULL, sizeof x),
                       .init = &state,
                       .total = on_device(NULL, sizeof state)};
    enqueue(plan_for((pscan_problem){.op = PSCAN_RECURRENCE, .input = PSCAN_F32}), args);
    print_floats("y", args.output, 4);
    print_floats("final state", args.total, 1);

    const pscan_extra extra[] = {{sizeof(cl_mem), &args.gates.buffer},
                                 {sizeof(cl_mem), &args.input.buffer}};
    args.input = on_device(dy, sizeof dy);
    args.init = NULL;
    args.extra = extra;
    args.extra_count = 2;
    enqueue(plan_for(
                (pscan_problem){.kind = PSCAN_EXCLUSIVE,
                                .op = PSCAN_RECURRENCE,
                                .input = PSCAN_F32,
                                .reverse = true,
                                .source = backward,
                                .hooks = PSCAN_HOOK_LOAD | PSCAN_HOOK_STORE,
                                .parameters = "global const float *gate; global const float *dy;"}),
            args);
    print_floats("dx", args.output, 4);
    print_floats("gradient of the initial state", args.total, 1);
}

// Prints: y: 2 3 3.75 7.75
// Prints: final state: 7.75
// Prints: dx: 2.25 2.5 6 4
// Prints: gradient of the initial state: 1.125
