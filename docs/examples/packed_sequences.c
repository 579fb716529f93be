/* Two sequences of two channels, packed as [time][channel]. Each channel decays at its own rate,
 * and each sequence has a state that it starts from and leaves behind. */
#include "example.h"

int main(void)
{
    const float x[][2] = {{1, 1}, {1, 1}, {1, 1}, {4, 8}, {0, 0}}, decay[] = {0.5F, 0.25F};
    const uint32_t offsets[] = {0, 3, 5};
    float y[5 * 2], states[2 * 2] = {2, 0, 0, 16};
    const pscan_steps packed = {.count = 2, .inner = 1};
    const pscan_strides strides = {packed, packed, .gates = {.count = 0, .inner = 1}};
    run((pscan_problem){.op = PSCAN_RECURRENCE, .input = PSCAN_F32, .layout = PSCAN_BY_OFFSETS},
        (pscan_host_args){.count = COUNT(x),
                          .inner = 2,
                          .segments = offsets,
                          .segment_count = 2,
                          .input = x,
                          .gates = decay,
                          .output = y,
                          .line_inits = states,
                          .total = states,
                          .strides = &strides});
    print_floats("y", y, COUNT(y));
    print_floats("states", states, COUNT(states));
}

// Prints: y: 2 1 2 1.25 2 1.3125 4 12 2 3
// Prints: states: 2 1.3125 2 3
