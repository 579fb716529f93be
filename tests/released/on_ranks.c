/* Rank r holds 2r + 1 and 2r + 2. */
#include "check.h"

#include <pscan_mpi.h>

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    pscan_context *ps = open_test_device();
    pscan_plan *plan = plan_for(ps, (pscan_problem){.input = PSCAN_I32});
    int32_t x[] = {2 * rank + 1, 2 * rank + 2}, y[2], init = 100, total;
    CHECK(pscan_mpi_run(plan, MPI_COMM_WORLD, x, y, 2, &init, &total) == PSCAN_OK);
    for (int i = 0; i < 2; i++)
        CHECK(y[i] == init + x[i] * (x[i] + 1) / 2);
    CHECK(total == init + ranks * (2 * ranks + 1));
    pscan_plan_destroy(plan);
    pscan_close(ps);
    return MPI_Finalize();
}
