/* Each rank holds a piece of one array, and learns where its items go in the whole. */
#include <pscan_mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    unsigned sizes[3] = {1, 2, 3}, places[3], total;
    pscan_context *ps;
    pscan_plan *plan = NULL; /* a rank with no plan still makes the call, so that all learn of it */
    if (pscan_open_device(0, NULL, &ps) == PSCAN_OK)
        pscan_plan_create(ps, &(pscan_problem){.kind = PSCAN_EXCLUSIVE, .input = PSCAN_U32}, &plan);
    pscan_status status = pscan_mpi_run(plan, MPI_COMM_WORLD, sizes, places, 3, NULL, &total);

    if (status != PSCAN_OK)
        fprintf(stderr, "%s\n", pscan_error_message());
    else if (rank == 1)
        printf("rank 1: %u %u %u of %u\n", places[0], places[1], places[2], total);
    MPI_Finalize();
    return status != PSCAN_OK;
}

// Prints: rank 1: 6 7 9 of 18
