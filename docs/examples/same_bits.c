/* "The f32 scan of 1..8192 differs between CPU and GPU." The sums pass 2^24, where f32 starts to
 * round, so they depend on the order of additions. pscan has one order for every device and
 * kernel, and with an f64 output nothing rounds here at all. */
#include "example.h"

enum { LENGTH = 8192 };

int main(void)
{
    static float x[LENGTH], rounded[LENGTH];
    static double exact[LENGTH];
    float by_loop = 0;
    for (int i = 0; i < LENGTH; i++)
        by_loop += x[i] = (float)(i + 1);
    check(pscan_run(plan_for((pscan_problem){.input = PSCAN_F32}), x, rounded, LENGTH, NULL, NULL));
    pscan_problem widening = {.input = PSCAN_F32, .output = PSCAN_F64};
    check(pscan_run(plan_for(widening), x, exact, LENGTH, NULL, NULL));

    int inexact = 0, wrong = 0;
    for (int i = 0; i < LENGTH; i++) {
        inexact += rounded[i] != exact[i];
        wrong += exact[i] != (i + 1.0) * (i + 2) / 2;
    }
    printf("f32 loop:  ends at %.0f\n", by_loop);
    printf("f32 pscan: ends at %.0f, with %d results rounded\n", rounded[LENGTH - 1], inexact);
    printf("f64 pscan: ends at %.0f, with %d results rounded\n", exact[LENGTH - 1], wrong);
}

// Prints: f32 loop:  ends at 33557328
// Prints: f32 pscan: ends at 33558528, with 1200 results rounded
// Prints: f64 pscan: ends at 33558528, with 0 results rounded
