/* Buffers on a piece's own memory, for a device that shares the host's. */
#ifndef RUNTIME_WRAPPING_H
#define RUNTIME_WRAPPING_H

#include "runtime/piece.h"

typedef struct {
    uintptr_t start, end;
    bool written;
    cl_mem buffer;
} wrapped_block;

/* Arrays whose extents overlap share a block, since two buffers on the same memory are undefined.
 */
typedef struct {
    wrapped_block blocks[ARRAY_ROLES];
    unsigned char block_of[ARRAY_ROLES];
} wrapping;

/* False if the device cannot work on the piece where it lies. */
bool wrapping_find(wrapping *w, const host_piece *p);

/* Makes the buffers, and puts them into *args. End with wrapping_release whatever the outcome. */
pscan_status wrapping_attach(wrapping *w, const host_piece *p, pscan_args *args);

/* Enqueues what makes the host's memory current after the launch. */
pscan_status wrapping_read_back(const wrapping *w, const host_piece *p, cl_command_queue queue,
                                event_log *log);
void wrapping_release(wrapping *w);

/* The most bytes that one of a piece's arrays may take on the device. */
uint64_t largest_array(const device_info *info);

#endif
