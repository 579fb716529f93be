/* A CSR matrix's row offsets from its row lengths. The total lands just behind the scan. */
#include "example.h"

int main(void)
{
    const int32_t lengths[] = {2, 0, 3, 1, 0, 4};
    int32_t offsets[COUNT(lengths) + 1];
    run((pscan_problem){.kind = PSCAN_EXCLUSIVE, .input = PSCAN_I32},
        (pscan_host_args){.count = COUNT(lengths),
                          .input = lengths,
                          .output = offsets,
                          .total = offsets + COUNT(lengths)});
    print_ints("offsets", offsets, COUNT(offsets));
}

// Prints: offsets: 0 2 2 5 6 6 10
