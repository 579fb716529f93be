/* Hands the totals of a flat array's pieces on, so that they give the bits of a single call. */
#ifndef RUNTIME_PIECE_CARRIES_H
#define RUNTIME_PIECE_CARRIES_H

#include "runtime/piece.h"

/* Of a total on its way between pieces or ranks. */
size_t carry_bytes(const pscan_problem *problem);

/* Launches a piece, whose own arrays are in *args. `carries` keeps the totals on the device, so
 * pieces must come in order, on one in-order queue. */
pscan_status launch_with_carries(const host_piece *p, choice *c, cl_mem carries, pscan_args *args,
                                 launch_request *request, cl_event *done);

#endif
