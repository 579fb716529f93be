#include "runtime/kernel_fit.h"

#include "runtime/opencl.h"

#include <CL/cl_ext.h>
#include <inttypes.h>

static pscan_status check_group_size(const pscan_context *ps, cl_kernel kernel, size_t needed,
                                     uint64_t *max_group_size)
{
    size_t allowed;
    /* NVIDIA compiles for reqd_work_group_size, whatever it answers here. */
    if (ps->info.limits.ptx)
        return PSCAN_OK;
    TRY(OPENCL(clGetKernelWorkGroupInfo, kernel, ps->device, CL_KERNEL_WORK_GROUP_SIZE,
               sizeof allowed, &allowed, NULL));
    if (allowed >= needed)
        return PSCAN_OK;
    *max_group_size = allowed;
    return fail(PSCAN_ERROR_UNSUPPORTED, "the kernel runs in groups of at most %zu, not %zu",
                allowed, needed);
}

static pscan_status check_local_memory(const pscan_context *ps, cl_kernel kernel)
{
    cl_ulong needed, there;
    TRY(OPENCL(clGetKernelWorkGroupInfo, kernel, ps->device, CL_KERNEL_LOCAL_MEM_SIZE,
               sizeof needed, &needed, NULL));
    TRY(OPENCL(clGetDeviceInfo, ps->device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof there, &there, NULL));
    if (needed <= there)
        return PSCAN_OK;
    return fail(PSCAN_ERROR_UNSUPPORTED,
                "the kernel needs %" PRIu64 " bytes of local memory, and there are %" PRIu64,
                (uint64_t)needed, (uint64_t)there);
}

/* Intel's compiler may ignore a required size, and say nothing. Others take no such request. */
static pscan_status check_sub_group_size(const pscan_context *ps, cl_kernel kernel,
                                         const recipe_step *step)
{
    cl_platform_id platform;
    size_t size = 0;
    /* PoCL honours a required size, but answers with the size of the whole group. */
    if (ps->info.limits.sub_groups_in_step)
        return PSCAN_OK;
    TRY(device_platform(ps->device, &platform));
    clGetKernelSubGroupInfoKHR_fn ask =
        (clGetKernelSubGroupInfoKHR_fn)clGetExtensionFunctionAddressForPlatform(
            platform, "clGetKernelSubGroupInfoKHR");
    if (!ask || ask(kernel, ps->device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE_KHR,
                    sizeof step->group_size, &step->group_size, sizeof size, &size, NULL))
        return fail(PSCAN_ERROR_UNSUPPORTED, "the driver does not tell a kernel's sub-group size");
    if (size && size % step->sub_group_size == 0)
        return PSCAN_OK;
    return fail(PSCAN_ERROR_UNSUPPORTED, "the kernel was built for sub-groups of %zu, not %zu",
                size, step->sub_group_size);
}

pscan_status check_kernel_fits(const pscan_context *ps, cl_kernel kernel, const recipe_step *step,
                               device_limits *learnt)
{
    TRY(check_group_size(ps, kernel, step->group_size, &learnt->max_group_size));
    TRY(check_local_memory(ps, kernel));
    pscan_status status = step->sub_group_size ? check_sub_group_size(ps, kernel, step) : PSCAN_OK;
    if (status == PSCAN_ERROR_UNSUPPORTED)
        learnt->sub_groups = learnt->shuffles = false;
    return status;
}
