#include "pscan_mpi.h"

#include "runtime/distributed.h"

static bool gather(void *data, const void *own, void *all, size_t bytes)
{
    MPI_Comm comm = *(MPI_Comm *)data;
    /* A rank that cannot take part would leave the others waiting; MPI's handler decides then. */
    if (!all) {
        MPI_Comm_call_errhandler(comm, MPI_ERR_NO_MEM);
        return false;
    }
    return MPI_Allgather(own, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, comm) == MPI_SUCCESS;
}

pscan_status pscan_mpi_run(pscan_plan *plan, MPI_Comm comm, const void *input, void *output,
                           size_t count, const void *init, void *total)
{
    int started = 0, ended = 0, is_inter = 1, rank = 0, size = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (started && !ended && comm != MPI_COMM_NULL)
        MPI_Comm_test_inter(comm, &is_inter);
    if (!is_inter) {
        MPI_Comm_rank(comm, &rank);
        MPI_Comm_size(comm, &size);
    }
    pscan_private_group group = {(size_t)rank, (size_t)size, gather, &comm};
    return pscan_private_run_in_group(plan, &group, input, output, count, init, total);
}
