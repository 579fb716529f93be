/* The recurrence y[i] = gate[i] * y[i - 1] + x[i], and the gradient of a loss with respect to x:
 * dx[i] = dy[i] + gate[i + 1] * dx[i + 1]. That is a reverse recurrence whose gates start one
 * further on, from the last element's gradient. */
#include "example.h"

int main(void)
{
    const float x[] = {1, 2, 3, 4}, gate[] = {0.5F, 0.5F, 0.25F, 1}, dy[] = {1, 1, 2, 4};
    float y[4], dx[4], state = 2;
    pscan_problem problem = {.op = PSCAN_RECURRENCE, .input = PSCAN_F32};
    run(problem,
        (pscan_host_args){
            .count = 4, .input = x, .gates = gate, .output = y, .init = &state, .total = &state});
    print_floats("y", y, 4);
    print_floats("final state", &state, 1);

    problem.reverse = true;
    dx[3] = dy[3];
    run(problem, (pscan_host_args){
                     .count = 3, .input = dy, .gates = gate + 1, .output = dx, .init = dy + 3});
    print_floats("dx", dx, 4);
    printf("gradient of the initial state: %g\n", gate[0] * dx[0]);
}

// Prints: y: 2 3 3.75 7.75
// Prints: final state: 7.75
// Prints: dx: 2.25 2.5 6 4
// Prints: gradient of the initial state: 1.125
