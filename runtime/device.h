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
    bool
        never_copies_host_memory; /* known to work on that of a CL_MEM_USE_HOST_PTR buffer itself */
    bool flushes_denormals;
    bool takes_null_buffers; /* known never to read one under a false condition, as Mesa does */
    const char *defect;      /* why pscan cannot use it; NULL if it can */
} device_info;

/* GPUs first, then accelerators, then CPUs, and last those that pscan cannot use. With none, the
 * error says what to do. */
pscan_status device_list(cl_device_id devices[MAX_DEVICES], unsigned *count);
pscan_status device_at(unsigned index, cl_device_id *device);
pscan_status device_platform(cl_device_id device, cl_platform_id *platform);

/* Of a device with a defect, only the identity, the type and the memory are filled in. */
pscan_status device_describe(cl_device_id device, device_info *info);
pscan_status device_check_usable(const device_info *info);

#endif
