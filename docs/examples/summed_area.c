/* The summed-area table of an 8-bit image whose rows are `pitch` bytes apart: a scan along the
 * rows, which gathers the pixels, then one down the columns. */
#include "example.h"

static const char gather[] = "uint pscan_load(uchar unused, ulong i, pscan_env e)\n"
                             "{ return e.image[i / e.width * e.pitch + i % e.width]; }\n";

int main(void)
{
    const uint8_t pixels[] = {1, 2, 3, 99, 99, 4, 5, 6, 99, 99, 200, 200, 200, 99, 99};
    const uint32_t width = 3, height = 3, pitch = 5;
    start();
    pscan_array image = on_device(pixels, sizeof pixels);
    pscan_array table = on_device(NULL, sizeof(uint32_t) * width * height);

    const pscan_extra extra[] = {{sizeof(cl_mem), &image.buffer}, {4, &width}, {4, &pitch}};
    enqueue(plan_for((pscan_problem){.input = PSCAN_U8,
                                     .output = PSCAN_U32,
                                     .layout = PSCAN_AXIS,
                                     .source = gather,
                                     .hooks = PSCAN_HOOK_LOAD,
                                     .parameters =
                                         "global const uchar *image; uint width; uint pitch;"}),
            (pscan_args){.outer = height,
                         .count = width,
                         .inner = 1,
                         .output = table,
                         .extra = extra,
                         .extra_count = 3});
    enqueue(
        plan_for((pscan_problem){.input = PSCAN_U32, .layout = PSCAN_AXIS}),
        (pscan_args){.outer = 1, .count = height, .inner = width, .input = table, .output = table});
    print_ints("table", table, (size_t)width * height);
}

// Prints: table: 1 3 6 5 12 21 205 412 621
