/* A stable radix sort, a bit at a time. One reduction counts the keys whose bit is 0, and one scan
 * with no output buffer moves every key to its place. */
#include "buffers.h"

static const char source[] =
    "uint pscan_load(uint key, ulong i, pscan_env e) { return ~key >> e.bit & 1; }\n"
    "uint pscan_store(uint zeros_before, ulong i, pscan_env e)\n"
    "{\n"
    "    uint key = e.keys[i];\n"
    "    e.sorted[key >> e.bit & 1 ? *e.zeros + i - zeros_before : zeros_before] = key;\n"
    "    return 0;\n"
    "}\n";

int main(void)
{
    const uint32_t unsorted[] = {170, 45, 75, 90, 2, 255, 24, 66, 45, 0};
    start();
    pscan_problem problem = {
        .kind = PSCAN_REDUCE,
        .input = PSCAN_U32,
        .source = source,
        .hooks = PSCAN_HOOK_LOAD,
        .parameters =
            "global const uint *keys; global uint *sorted; global const uint *zeros; uint bit;"};
    pscan_plan *count = plan_for(problem);
    problem.kind = PSCAN_EXCLUSIVE;
    problem.hooks |= PSCAN_HOOK_STORE;
    pscan_plan *scatter = plan_for(problem);

    pscan_array arrays[] = {on_device(unsorted, sizeof unsorted), on_device(NULL, sizeof unsorted)};
    pscan_array zeros = on_device(NULL, sizeof(uint32_t));
    for (uint32_t bit = 0; bit < 8; bit++) {
        pscan_array keys = arrays[bit % 2], sorted = arrays[1 - bit % 2];
        const pscan_extra extra[] = {{sizeof(cl_mem), &keys.buffer},
                                     {sizeof(cl_mem), &sorted.buffer},
                                     {sizeof(cl_mem), &zeros.buffer},
                                     {sizeof bit, &bit}};
        pscan_args args = {
            .count = COUNT(unsorted), .input = keys, .extra = extra, .extra_count = 4};
        args.output = zeros;
        enqueue(count, args);
        args.output.buffer = NULL;
        enqueue(scatter, args);
    }
    int32_t result[COUNT(unsorted)];
    fetch(arrays[0], result, sizeof result);
    print_ints("sorted", result, COUNT(result));
}

// Prints: sorted: 0 2 24 45 45 66 75 90 170 255
