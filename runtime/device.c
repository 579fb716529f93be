#include "runtime/device.h"

#include "runtime/opencl.h"

#include <CL/cl_ext.h>
#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MAX_PLATFORMS = 32, TEXT_BYTES = 1024 };

enum { PCI_AMD = 0x1002, PCI_NVIDIA = 0x10de, PCI_INTEL = 0x8086 };

#define POCL_NAME "Portable Computing Language"

#define QUERY(device, name, value)                                                                 \
    OPENCL(clGetDeviceInfo, device, name, sizeof(value), &(value), NULL)

static bool is_listed(const cl_device_id *devices, unsigned count, cl_device_id device)
{
    for (unsigned i = 0; i < count; i++)
        if (devices[i] == device)
            return true;
    return false;
}

static bool reads_before_1_2(const char *version)
{
    const char *number = version + strcspn(version, "0123456789");
    return strncmp(number, "1.0", 3) == 0 || strncmp(number, "1.1", 3) == 0;
}

/* Mesa 25.0 drops stores to structs that are passed by value; 26.2 is known to keep them. */
static bool is_mesa_before_26(cl_device_id device)
{
    char platform_name[TEXT_BYTES] = "", driver[TEXT_BYTES] = "";
    cl_platform_id platform = NULL;
    if (clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL))
        return false;
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name - 1, platform_name, NULL);
    clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof driver - 1, driver, NULL);
    return strcmp(platform_name, "rusticl") == 0 && strtoul(driver, NULL, 10) < 26;
}

/* What a device will not tell is not held against it. */
static const char *defect_of(cl_device_id device)
{
    char version[TEXT_BYTES] = "", language[TEXT_BYTES] = "";
    cl_bool available = CL_TRUE, compiles = CL_TRUE;
    clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof version - 1, version, NULL);
    clGetDeviceInfo(device, CL_DEVICE_OPENCL_C_VERSION, sizeof language - 1, language, NULL);
    clGetDeviceInfo(device, CL_DEVICE_AVAILABLE, sizeof available, &available, NULL);
    clGetDeviceInfo(device, CL_DEVICE_COMPILER_AVAILABLE, sizeof compiles, &compiles, NULL);
    if (reads_before_1_2(version) || reads_before_1_2(language))
        return "its driver is older than OpenCL 1.2";
    if (is_mesa_before_26(device))
        return "Mesa's rusticl before version 26 miscompiles kernels, and would give wrong results";
    if (!available)
        return "its driver says that it is not available";
    return compiles ? NULL : "its driver has no compiler";
}

pscan_status device_check_usable(const device_info *info)
{
    if (info->defect)
        return fail(PSCAN_ERROR_UNSUPPORTED, "%s is unusable: %s (see pscan-tune --list)",
                    info->identity.name, info->defect);
    return PSCAN_OK;
}

static void move_unusable_back(cl_device_id *devices, unsigned count)
{
    cl_device_id unusable[MAX_DEVICES];
    unsigned kept = 0, moved = 0;
    for (unsigned i = 0; i < count; i++) {
        if (defect_of(devices[i]))
            unusable[moved++] = devices[i];
        else
            devices[kept++] = devices[i];
    }
    memcpy(devices + kept, unusable, moved * sizeof(cl_device_id));
}

static pscan_status fail_with_no_device(const cl_platform_id *platforms, cl_uint count)
{
    char names[TEXT_BYTES] = "";
    for (cl_uint p = 0; p < count; p++) {
        char name[TEXT_BYTES] = "";
        size_t used = strlen(names);
        clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
        snprintf(names + used, sizeof names - used, "%s%.100s", p ? ", " : "", name);
    }
    if (strstr(names, POCL_NAME))
        return fail(PSCAN_ERROR_UNSUPPORTED,
                    "the OpenCL drivers (%s) offer no device. PoCL hides its own when it cannot "
                    "write its cache folder: point POCL_CACHE_DIR, XDG_CACHE_HOME or HOME at a "
                    "folder that you may write",
                    names);
    return fail(PSCAN_ERROR_UNSUPPORTED,
                "no OpenCL device was found%s%s. Install your GPU's OpenCL driver, or PoCL to run "
                "on the CPU (Debian and Ubuntu: apt install pocl-opencl-icd)",
                count ? " by these drivers: " : "", names);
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
    platform_count = MIN(platform_count, MAX_PLATFORMS);

    *count = 0;
    for (size_t t = 0; t < COUNT_OF(order); t++) {
        for (cl_uint p = 0; p < platform_count; p++) {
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
    move_unusable_back(devices, *count);
    return *count ? PSCAN_OK : fail_with_no_device(platforms, platform_count);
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

pscan_status device_platform(cl_device_id device, cl_platform_id *platform)
{
    return OPENCL(clGetDeviceInfo, device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), platform,
                  NULL);
}

static pscan_status read_identity(cl_device_id device, db_device *identity)
{
    char text[TEXT_BYTES];
    cl_platform_id platform;
    TRY(QUERY(device, CL_DEVICE_NAME, text));
    copy_trimmed(identity->name, sizeof identity->name, text);
    TRY(QUERY(device, CL_DRIVER_VERSION, text));
    copy_trimmed(identity->driver, sizeof identity->driver, text);
    TRY(device_platform(device, &platform));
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

static pscan_status find_sub_groups(cl_device_id device, bool *found)
{
    void *sizes = NULL;
    size_t bytes;
    pscan_status status = query_list(device, CL_DEVICE_SUB_GROUP_SIZES_INTEL, &sizes, &bytes);
    for (size_t i = 0; !status && i < bytes / sizeof(size_t); i++)
        *found |= ((const size_t *)sizes)[i] == SUB_GROUP_SIZE;
    free(sizes);
    return status;
}

static bool is_volta_or_later(cl_device_id device)
{
    cl_uint major = 0;
    clGetDeviceInfo(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, sizeof major, &major, NULL);
    return major >= 7;
}

static bool has_word(const char *names, const char *word)
{
    for (size_t length; *(names += strspn(names, " ")); names += length) {
        length = strcspn(names, " ");
        if (length == strlen(word) && strncmp(names, word, length) == 0)
            return true;
    }
    return false;
}

static pscan_status note_extensions(cl_device_id device, const char *names, device_info *info)
{
    device_limits *limits = &info->limits;
    limits->f64 = strstr(names, "cl_khr_fp64");
    limits->atomics64 = strstr(names, "cl_khr_int64_base_atomics");
    limits->ptx = strstr(info->identity.platform, "NVIDIA") &&
                  strstr(names, "cl_nv_device_attribute_query") && is_volta_or_later(device);
    limits->amdgcn = limits->is_gpu && strstr(info->identity.platform, "AMD Accelerated");
    limits->shuffles = has_word(names, "cl_khr_subgroup_shuffle");
    limits->sub_groups_in_step = strstr(info->identity.platform, POCL_NAME);
    info->takes_null_buffers = strstr(info->identity.platform, POCL_NAME);
    info->never_copies_host_memory = limits->is_cpu && strstr(info->identity.platform, POCL_NAME);
    if (strstr(names, "cl_intel_subgroups") && strstr(names, "cl_intel_required_subgroup_size"))
        return find_sub_groups(device, &limits->sub_groups);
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

/* A driver that is told to leave AVX-512 out still reports its width. */
static unsigned widest_vector_allowed(void)
{
    const char *bytes = getenv("PSCAN_VECTOR_BYTES");
    return bytes && strcmp(bytes, "16") == 0   ? 16
           : bytes && strcmp(bytes, "32") == 0 ? 32
                                               : UINT_MAX;
}

pscan_status device_describe(cl_device_id device, device_info *info)
{
    *info = (device_info){0};
    device_limits *limits = &info->limits;
    size_t group_size, item_sizes[16];
    cl_uint floats, vendor;
    cl_bool unified;
    cl_device_fp_config floats_have;
    TRY(read_identity(device, &info->identity));
    TRY(QUERY(device, CL_DEVICE_TYPE, info->type));
    info->type &= ~(cl_device_type)CL_DEVICE_TYPE_DEFAULT;
    TRY(QUERY(device, CL_DEVICE_GLOBAL_MEM_SIZE, info->memory_bytes));
    info->defect = defect_of(device);
    if (info->defect)
        return PSCAN_OK;
    TRY(QUERY(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, info->max_buffer_bytes));
    TRY(QUERY(device, CL_DEVICE_HOST_UNIFIED_MEMORY, unified));
    TRY(QUERY(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, group_size));
    TRY(QUERY(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, item_sizes));
    TRY(QUERY(device, CL_DEVICE_LOCAL_MEM_SIZE, limits->local_bytes));
    TRY(QUERY(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, limits->cache_bytes));
    TRY(QUERY(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, floats));
    TRY(QUERY(device, CL_DEVICE_VENDOR_ID, vendor));
    TRY(QUERY(device, CL_DEVICE_SINGLE_FP_CONFIG, floats_have));

    cl_device_type kind = info->type & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU);
    limits->is_cpu = kind == CL_DEVICE_TYPE_CPU;
    limits->is_gpu = kind == CL_DEVICE_TYPE_GPU;
    limits->is_simulator = kind == (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU);
    limits->seldom_stalls =
        limits->is_gpu && (vendor == PCI_NVIDIA || vendor == PCI_AMD || vendor == PCI_INTEL);
    limits->compute_units = MAX(info->identity.compute_units, 1);
    limits->max_group_size = MIN(group_size, item_sizes[0]);
    limits->vector_bytes = MAX(MIN(floats * 4, widest_vector_allowed()), 16);
    info->flushes_denormals = !(floats_have & CL_FP_DENORM);
    info->shares_host_memory = unified || limits->is_cpu;
    return read_extensions(device, info);
}
