/* Copies a piece to a device and back, packing it on the way. */
#ifndef RUNTIME_COURIER_H
#define RUNTIME_COURIER_H

#include "runtime/depot.h"
#include "runtime/piece.h"

/* What a piece's arrays should each take at most, so that several can be under way. */
uint64_t usual_array(const device_info *info);

/* The packed bytes of a piece's largest array. */
uint64_t piece_bytes(const host_piece *p);

/* Gives the courier all the memory that the piece needs. */
pscan_status courier_reserve(courier *c, const host_piece *p);

/* These wait for their commands. The first also puts the buffers into *args. */
pscan_status courier_upload(courier *c, const host_piece *p, pscan_args *args);
pscan_status courier_download(courier *c, const host_piece *p, array_role role, uint64_t elements,
                              atomic_bool *has_written);

#endif
