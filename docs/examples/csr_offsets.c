/* A CSR matrix's row offsets from its row lengths. The total lands just behind the scan. */
#include "example.h"

int main(void)
{
    const uint32_t lengths[] = {2, 0, 3, 1, 0, 4};
    const size_t rows = COUNT(lengths);
    start();
    pscan_array offsets = on_device(NULL, (rows + 1) * sizeof(uint32_t));
    enqueue(plan_for((pscan_problem){.kind = PSCAN_EXCLUSIVE, .input = PSCAN_U32}),
            (pscan_args){.count = rows,
                         .input = on_device(lengths, sizeof lengths),
                         .output = offsets,
                         .total = {offsets.buffer, rows}});
    print_ints("offsets", offsets, rows + 1);
}

// Prints: offsets: 0 2 2 5 6 6 10
