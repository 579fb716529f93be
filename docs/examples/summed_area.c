/* The summed-area table of an 8-bit image whose rows are PITCH bytes apart: a scan along the rows,
 * then one down the columns. */
#include "example.h"

int main(void)
{
    enum { WIDTH = 3, HEIGHT = 3, PITCH = 5 };
    const uint8_t pixels[] = {1, 2, 3, 99, 99, 4, 5, 6, 99, 99, 200, 200, 200, 99, 99};
    int32_t table[WIDTH * HEIGHT];
    const pscan_strides strides = {.input = {.outer = PITCH, .count = 1},
                                   .output = {.outer = WIDTH, .count = 1}};
    run((pscan_problem){.input = PSCAN_U8, .output = PSCAN_I32, .layout = PSCAN_AXIS},
        (pscan_host_args){.outer = HEIGHT,
                          .count = WIDTH,
                          .inner = 1,
                          .input = pixels,
                          .output = table,
                          .strides = &strides});
    run((pscan_problem){.input = PSCAN_I32, .layout = PSCAN_AXIS},
        (pscan_host_args){
            .outer = 1, .count = HEIGHT, .inner = WIDTH, .input = table, .output = table});
    print_ints("table", table, COUNT(table));
}

// Prints: table: 1 3 6 5 12 21 205 412 621
