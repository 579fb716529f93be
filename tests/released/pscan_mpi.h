/* pscan across the ranks of an MPI communicator. See pscan_mpi(3). */
#ifndef PSCAN_MPI_H
#define PSCAN_MPI_H

#include <mpi.h>
#include <pscan.h>

#ifdef __cplusplus
extern "C" {
#endif

/* pscan_run on the array that the ranks' inputs make in rank order. Every rank calls it, with a
 * plan for the same problem and the same init; count may differ, or be 0. total and a reduction's
 * output are those of the whole array, on every rank. */
pscan_status pscan_mpi_run(pscan_plan *plan, MPI_Comm comm, const void *input, void *output,
                           size_t count, const void *init, void *total);

#ifdef __cplusplus
}
#endif
#endif
