/* pscan_mpi_run beside a local copy and the usual loops around MPI_Exscan, under mpirun. */
#include "gen/error.h"
#include "tuner/measure/clock.h"
#include "tuner/measure/race.h"

#include <pscan_mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { LENGTH = 35000011 };

static uint32_t input[LENGTH], ours[LENGTH], theirs[LENGTH];
static int rank, ranks;

static pscan_status by_pscan(void *plan)
{
    return pscan_mpi_run(plan, MPI_COMM_WORLD, input, ours, LENGTH, NULL, NULL);
}

static pscan_status by_loops(void *unused)
{
    uint32_t own = 0, sum = 0;
    for (size_t i = 0; i < LENGTH; i++)
        own += input[i];
    MPI_Exscan(&own, &sum, 1, MPI_UINT32_T, MPI_SUM, MPI_COMM_WORLD);
    sum = rank ? sum : 0;
    for (size_t i = 0; i < LENGTH; i++)
        theirs[i] = sum += input[i];
    return PSCAN_OK;
}

static pscan_status by_copying(void *unused)
{
    memcpy(theirs, input, sizeof input);
    return PSCAN_OK;
}

static pscan_status measure(void)
{
    pscan_context *ps;
    pscan_plan *plan;
    for (uint32_t i = 0; i < LENGTH; i++)
        input[i] = i * 2654435761U + (uint32_t)rank;
    TRY(pscan_open_device(0, NULL, &ps));
    TRY(pscan_plan_create(ps, &(pscan_problem){.input = PSCAN_U32}, &plan));
    TRY(by_pscan(plan));
    by_loops(NULL);
    if (memcmp(ours, theirs, sizeof ours) != 0)
        return fail(PSCAN_ERROR_BUILD, "the results differ");

    /* Ranks must make the same calls, so the rounds are fixed here and not left to race(). */
    pscan_status (*const calls[])(void *) = {by_pscan, by_loops, by_copying};
    double samples[COUNT_OF(calls)][11], times[COUNT_OF(calls)];
    for (size_t round = 0; round < COUNT_OF(samples[0]); round++) {
        for (size_t i = 0; i < COUNT_OF(calls); i++) {
            double start = seconds_now();
            TRY(calls[i](plan));
            MPI_Barrier(MPI_COMM_WORLD);
            samples[i][round] = seconds_now() - start;
        }
    }
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        times[i] = median_of(samples[i], COUNT_OF(samples[i]));
    if (rank == 0)
        printf("pscan_mpi_run of u32, %d ranks of %d: %.1f GB/s, %.2f of memcpy, %.2fx loops with "
               "MPI_Exscan\n",
               ranks, LENGTH, 2.0 * sizeof input * ranks / times[0] / 1e9, times[2] / times[0],
               times[1] / times[0]);
    return PSCAN_OK;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (measure() != PSCAN_OK) {
        fprintf(stderr, "%s\n", pscan_error_message());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    return MPI_Finalize();
}
