/* Keeps the readings above a threshold, then sums them. The count never visits the host. */
#include "buffers.h"

int main(void)
{
    const float readings[] = {0.5F, 3, -1, 8, 2, 4.5F}, threshold = 2;
    start();
    pscan_array kept = on_device(NULL, sizeof readings), sum = on_device(NULL, sizeof(float));
    pscan_array how_many = on_device(NULL, sizeof(uint64_t));

    pscan_plan *select = plan_for((pscan_problem){
        .kind = PSCAN_SELECT,
        .input = PSCAN_F32,
        .source = "bool pscan_keep(float x, ulong i, pscan_env e) { return x > e.threshold; }",
        .hooks = PSCAN_HOOK_KEEP,
        .parameters = "float threshold;"});
    enqueue(select, (pscan_args){.count = COUNT(readings),
                                 .input = on_device(readings, sizeof readings),
                                 .output = kept,
                                 .output_count = how_many,
                                 .extra = &(pscan_extra){sizeof threshold, &threshold},
                                 .extra_count = 1});
    enqueue(plan_for((pscan_problem){.kind = PSCAN_REDUCE, .input = PSCAN_F32}),
            (pscan_args){
                .count = COUNT(readings), .device_count = how_many, .input = kept, .output = sum});

    float values[COUNT(readings)];
    uint64_t count;
    fetch(how_many, &count, sizeof count);
    fetch(kept, values, count * sizeof *values);
    print_floats("kept", values, count);
    fetch(sum, values, sizeof *values);
    print_floats("sum", values, 1);
}

// Prints: kept: 3 8 4.5
// Prints: sum: 15.5
