/* "Summing 8,388,608 numbers is slower on the device than in a loop." Usually the time went into
 * the first call, which compiles, or into moving the data. This times each on its own. */
#include "buffers.h"

#include <time.h>

enum { LENGTH = 8388608, RUNS = 9 };
static uint32_t x[LENGTH];
static pscan_plan *plan;
static pscan_args args;

static uint32_t by_loop(void)
{
    uint32_t sum = 0;
    for (int i = 0; i < LENGTH; i++)
        sum += x[i];
    return sum;
}

static uint32_t on_the_device(void)
{
    uint32_t sum;
    enqueue(plan, args);
    fetch(args.output, &sum, sizeof sum);
    return sum;
}

static uint32_t with_the_transfer(void)
{
    check_opencl(
        clEnqueueWriteBuffer(queue, args.input.buffer, CL_FALSE, 0, sizeof x, x, 0, NULL, NULL));
    return on_the_device();
}

static void report(const char *label, uint32_t (*volatile sum)(void), int runs)
{
    struct timespec from, to;
    uint32_t result = 0;
    timespec_get(&from, TIME_UTC);
    for (int i = 0; i < runs; i++)
        result = sum();
    timespec_get(&to, TIME_UTC);
    double ms = (double)(to.tv_sec - from.tv_sec) * 1e3 + (double)(to.tv_nsec - from.tv_nsec) / 1e6;
    printf("%s: %u in %.2f ms\n", label, result, ms / runs);
}

int main(void)
{
    for (int i = 0; i < LENGTH; i++)
        x[i] = i % 4;
    start();
    plan = plan_for((pscan_problem){.kind = PSCAN_REDUCE, .input = PSCAN_U32});
    args = (pscan_args){
        .count = LENGTH, .input = on_device(x, sizeof x), .output = on_device(NULL, 4)};
    report("the first call", on_the_device, 1);
    report("a loop", by_loop, RUNS);
    report("already on the device", on_the_device, RUNS);
    report("with the transfer", with_the_transfer, RUNS);
}

// Prints: the first call: 12582912 in * ms
// Prints: a loop: 12582912 in * ms
// Prints: already on the device: 12582912 in * ms
// Prints: with the transfer: 12582912 in * ms
