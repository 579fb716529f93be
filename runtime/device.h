/* Finding devices, and what pscan needs to know of one. */
#ifndef RUNTIME_DEVICE_H
#define RUNTIME_DEVICE_H

#include "db/db.h"
#include "gen/generator.h"

enum { MAX_DEVICES = 128 };

typedef struct {
    db_device identity;
    device_limits limits;
    cl_device_type type;
    cl_ulong memory_bytes, max_buffer_bytes;
    bool shares_host_memory;
} device_info;

/* GPUs first, then accelerators, then CPUs. With none, the error says what to install. */
pscan_status device_list(cl_device_id devices[MAX_DEVICES], unsigned *count);
pscan_status device_at(unsigned index, cl_device_id *device);
pscan_status device_describe(cl_device_id device, device_info *info);

#endif
