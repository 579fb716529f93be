#include "runtime/device.h"

#include "runtime/opencl.h"

#include <CL/cl_ext.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MAX_PLATFORMS = 32, TEXT_BYTES = 1024 };

#define QUERY(device, name, value)                                                                 \
    OPENCL(clGetDeviceInfo, device, name, sizeof(value), &(value), NULL)

static bool is_listed(const cl_device_id *devices, unsigned count, cl_device_id device)
{
    for (unsigned i = 0; i < count; i++)
        if (devices[i] == device)
            return true;
    return false;
}

pscan_status device_list(cl_device_id devices[MAX_DEVICES], unsigned *count)
{
    static const cl_device_type order[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR,
                                           CL_DEVICE_TYPE_CPU};
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    cl_int code = clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count);
    if (code != CL_PLATFORM_NOT_FOUND_KHR)
        TRY(opencl_status(code, "clGetPlatformIDs"));

    *count = 0;
    for (size_t t = 0; t < COUNT_OF(order); t++) {
        for (cl_uint p = 0; p < MIN(platform_count, MAX_PLATFORMS); p++) {
            cl_device_id found[MAX_DEVICES];
            cl_uint n = 0;
            /* A platform with no device, or a broken one, must not hide the others. */
            if (clGetDeviceIDs(platforms[p], order[t], MAX_DEVICES, found, &n) != CL_SUCCESS)
                continue;
            for (cl_uint i = 0; i < MIN(n, MAX_DEVICES) && *count < MAX_DEVICES; i++)
                if (!is_listed(devices, *count, found[i]))
                    devices[(*count)++] = found[i];
        }
    }
    if (!*count)
        return fail(PSCAN_ERROR_UNSUPPORTED,
                    "no OpenCL device was found. Install your GPU's OpenCL driver, or PoCL to run "
                    "on the CPU (Debian and Ubuntu: apt install pocl-opencl-icd)");
    return PSCAN_OK;
}

pscan_status device_at(unsigned index, cl_device_id *device)
{
    cl_device_id devices[MAX_DEVICES];
    unsigned count;
    TRY(device_list(devices, &count));
    if (index >= count)
        return fail(PSCAN_ERROR_ARGUMENT,
                    "there is no device %u: the last is %u (see pscan-tune --list)", index,
                    count - 1);
    *device = devices[index];
    return PSCAN_OK;
}

static void copy_trimmed(char *to, size_t capacity, const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = MIN(strlen(text), capacity - 1);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    memcpy(to, text, length);
    to[length] = '\0';
}

static pscan_status read_identity(cl_device_id device, db_device *identity)
{
    char text[TEXT_BYTES];
    cl_platform_id platform;
    TRY(QUERY(device, CL_DEVICE_NAME, text));
    copy_trimmed(identity->name, sizeof identity->name, text);
    TRY(QUERY(device, CL_DRIVER_VERSION, text));
    copy_trimmed(identity->driver, sizeof identity->driver, text);
    TRY(OPENCL(clGetDeviceInfo, device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform,
               NULL));
    TRY(OPENCL(clGetPlatformInfo, platform, CL_PLATFORM_NAME, sizeof text, text, NULL));
    copy_trimmed(identity->platform, sizeof identity->platform, text);
    return QUERY(device, CL_DEVICE_MAX_COMPUTE_UNITS, identity->compute_units);
}

/* Reads an answer of any length, with a zero after it; free() it. */
static pscan_status query_list(cl_device_id device, cl_device_info name, void **list, size_t *bytes)
{
    TRY(OPENCL(clGetDeviceInfo, device, name, 0, NULL, bytes));
    *list = calloc(*bytes + 1, 1);
    return *list ? OPENCL(clGetDeviceInfo, device, name, *bytes, *list, NULL) : fail_no_memory();
}

static pscan_status find_sub_groups_of_32(cl_device_id device, bool *found)
{
    void *sizes = NULL;
    size_t bytes;
    pscan_status status = query_list(device, CL_DEVICE_SUB_GROUP_SIZES_INTEL, &sizes, &bytes);
    for (size_t i = 0; !status && i < bytes / sizeof(size_t); i++)
        *found |= ((const size_t *)sizes)[i] == 32;
    free(sizes);
    return status;
}

static bool is_volta_or_later(cl_device_id device)
{
    cl_uint major = 0;
    clGetDeviceInfo(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, sizeof major, &major, NULL);
    return major >= 7;
}

static pscan_status note_extensions(cl_device_id device, const char *names, device_info *info)
{
    device_limits *limits = &info->limits;
    limits->f64 = strstr(names, "cl_khr_fp64");
    limits->atomics64 = strstr(names, "cl_khr_int64_base_atomics");
    limits->ptx = strstr(info->identity.platform, "NVIDIA") &&
                  strstr(names, "cl_nv_device_attribute_query") && is_volta_or_later(device);
    limits->sub_groups_in_step = strstr(info->identity.platform, "Portable Computing Language");
    if (strstr(names, "cl_intel_subgroups") && strstr(names, "cl_intel_required_subgroup_size"))
        return find_sub_groups_of_32(device, &limits->sub_groups);
    return PSCAN_OK;
}

static pscan_status read_extensions(cl_device_id device, device_info *info)
{
    void *names = NULL;
    size_t bytes;
    pscan_status status = query_list(device, CL_DEVICE_EXTENSIONS, &names, &bytes);
    if (!status)
        status = note_extensions(device, names, info);
    free(names);
    return status;
}

pscan_status device_describe(cl_device_id device, device_info *info)
{
    *info = (device_info){0};
    device_limits *limits = &info->limits;
    size_t group_size, item_sizes[16];
    cl_uint floats;
    cl_bool unified;
    TRY(read_identity(device, &info->identity));
    TRY(QUERY(device, CL_DEVICE_TYPE, info->type));
    TRY(QUERY(device, CL_DEVICE_GLOBAL_MEM_SIZE, info->memory_bytes));
    TRY(QUERY(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, info->max_buffer_bytes));
    TRY(QUERY(device, CL_DEVICE_HOST_UNIFIED_MEMORY, unified));
    TRY(QUERY(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, group_size));
    TRY(QUERY(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, item_sizes));
    TRY(QUERY(device, CL_DEVICE_LOCAL_MEM_SIZE, limits->local_bytes));
    TRY(QUERY(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, limits->cache_bytes));
    TRY(QUERY(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, floats));

    cl_device_type kind = info->type & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU);
    limits->is_cpu = kind == CL_DEVICE_TYPE_CPU;
    limits->is_gpu = kind == CL_DEVICE_TYPE_GPU;
    limits->is_simulator = kind == (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU);
    limits->compute_units = MAX(info->identity.compute_units, 1);
    limits->max_group_size = MIN(group_size, item_sizes[0]);
    limits->vector_bytes = MAX(floats, 4) * 4;
    info->shares_host_memory = unified || limits->is_cpu;
    return read_extensions(device, info);
}
