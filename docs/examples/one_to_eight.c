/* An exclusive scan of a buffer, on a queue of the program's own. To see one algorithm do it:
 *   pscan-tune --algorithm blelloch --problem exclusive:sum:i32 --db blelloch.db
 *   PSCAN_DB=blelloch.db PSCAN_LOG=1 ./one_to_eight */
#include "buffers.h"

int main(void)
{
    int32_t numbers[] = {1, 2, 3, 4, 5, 6, 7, 8};
    start();
    pscan_context *ps = device();
    pscan_array input = on_device(numbers, sizeof numbers);
    pscan_array output = on_device(NULL, sizeof numbers);

    pscan_problem problem = {.kind = PSCAN_EXCLUSIVE, .op = PSCAN_SUM, .input = PSCAN_I32};
    pscan_args args = {.count = 8, .input = input, .output = output};
    pscan_plan *plan;
    check(pscan_plan_create(ps, &problem, &plan));
    check(pscan_enqueue(plan, queue, &args, 0, NULL, NULL));

    fetch(output, numbers, sizeof numbers);
    print_ints("scan", numbers, 8);
}

// Prints: scan: 0 1 3 6 10 15 21 28
