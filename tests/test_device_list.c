/* Numbering and naming devices, with made-up platforms in the loader's place. */
#include "tests/support/support.h"

/* In the order of a loader that lists a CPU driver first; one has no device, and one is broken. */
static cl_device_type platform_types[] = {CL_DEVICE_TYPE_CPU, 0, CL_DEVICE_TYPE_ACCELERATOR, 0,
                                          CL_DEVICE_TYPE_GPU};
static bool pretends;
static cl_device_id old_device;
static const char *mesa_version;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
__typeof__(clGetPlatformIDs) __real_clGetPlatformIDs, __wrap_clGetPlatformIDs;
__typeof__(clGetDeviceIDs) __real_clGetDeviceIDs, __wrap_clGetDeviceIDs;
__typeof__(clGetDeviceInfo) __real_clGetDeviceInfo, __wrap_clGetDeviceInfo;
__typeof__(clGetPlatformInfo) __real_clGetPlatformInfo, __wrap_clGetPlatformInfo;

cl_int __wrap_clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room,
                                void *value, size_t *bytes)
{
    if (!mesa_version || name != CL_PLATFORM_NAME)
        return __real_clGetPlatformInfo(platform, name, room, value, bytes);
    snprintf(value, room, "rusticl");
    return CL_SUCCESS;
}

cl_int __wrap_clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    if (!pretends)
        return __real_clGetPlatformIDs(room, platforms, count);
    for (*count = 0; *count < COUNT_OF(platform_types); ++*count)
        platforms[*count] = (cl_platform_id)&platform_types[*count];
    return CL_SUCCESS;
}

cl_int __wrap_clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                             cl_device_id *devices, cl_uint *count)
{
    if (!pretends)
        return __real_clGetDeviceIDs(platform, type, room, devices, count);
    cl_device_type *own = (cl_device_type *)platform;
    if (!(*own & type))
        return own == &platform_types[1] ? CL_DEVICE_NOT_FOUND : CL_OUT_OF_RESOURCES;
    devices[0] = (cl_device_id)own;
    *count = 1;
    return CL_SUCCESS;
}

cl_int __wrap_clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void *value,
                              size_t *bytes)
{
    if (device == old_device && name == CL_DEVICE_OPENCL_C_VERSION)
        snprintf(value, room, "OpenCL C 1.1 ");
    else if (mesa_version && name == CL_DRIVER_VERSION)
        snprintf(value, room, "%s", mesa_version);
    else if (pretends && name == CL_DEVICE_NAME)
        snprintf(value, room, "   A Padded Name \t ");
    else if (ps && device != ps->device)
        return CL_INVALID_VALUE;
    else
        return __real_clGetDeviceInfo(device, name, room, value, bytes);
    return CL_SUCCESS;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void gpus_come_first_and_empty_platforms_do_no_harm(void **state)
{
    cl_device_id devices[MAX_DEVICES];
    unsigned count = 0;
    pretends = true;
    assert_ok(device_list(devices, &count));
    assert_int_equal(count, 3);
    assert_ptr_equal(devices[0], &platform_types[4]);
    assert_ptr_equal(devices[1], &platform_types[2]);
    assert_ptr_equal(devices[2], &platform_types[0]);
}

static void an_old_device_comes_last_and_is_refused(void **state)
{
    cl_device_id devices[MAX_DEVICES];
    unsigned count = 0;
    pscan_context *refused;
    pretends = true;
    old_device = (cl_device_id)&platform_types[4];
    assert_ok(device_list(devices, &count));
    assert_int_equal(count, 3);
    assert_ptr_equal(devices[0], &platform_types[2]);
    assert_ptr_equal(devices[2], old_device);
    old_device = ps->device;
    assert_refused(pscan_open(ps->context, ps->device, "", &refused), PSCAN_ERROR_UNSUPPORTED,
                   "older than OpenCL 1.2");
    old_device = NULL;
}

static void a_mesa_that_miscompiles_is_refused(void **state)
{
    pscan_context *opened = NULL;
    mesa_version = "25.0.7-2+deb13u1";
    assert_refused(pscan_open(ps->context, ps->device, "", &opened), PSCAN_ERROR_UNSUPPORTED,
                   "before version 26");
    mesa_version = "26.2.6-1";
    assert_ok(pscan_open(ps->context, ps->device, "", &opened));
    mesa_version = NULL;
    pscan_close(opened);
}

static void names_are_trimmed(void **state)
{
    device_info info;
    pretends = true;
    assert_ok(device_describe(ps->device, &info));
    assert_string_equal(info.identity.name, "A Padded Name");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gpus_come_first_and_empty_platforms_do_no_harm),
        cmocka_unit_test(an_old_device_comes_last_and_is_refused),
        cmocka_unit_test(a_mesa_that_miscompiles_is_refused),
        cmocka_unit_test(names_are_trimmed),
    };
    return RUN_ON_DEVICE(tests);
}
