/* Oclgrind keeps a released buffer's record of initialised bytes, and misapplies it to the next
 * buffer that gets the same number. So under it, buffers are never released. */
#include "tests/support/support.h"

/* NOLINTBEGIN(bugprone-reserved-identifier) */
cl_int __real_clReleaseMemObject(cl_mem buffer);
cl_int __wrap_clReleaseMemObject(cl_mem buffer);

cl_int __wrap_clReleaseMemObject(cl_mem buffer)
{
    return setting("TEST_RACE_DETECTOR", 0) ? CL_SUCCESS : __real_clReleaseMemObject(buffer);
}
/* NOLINTEND(bugprone-reserved-identifier) */
