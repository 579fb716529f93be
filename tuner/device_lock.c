#include "tuner/device_lock.h"

#include "gen/error.h"
#include "tuner/measure/interrupts.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* Binding a name in Linux's abstract socket namespace is a lock that needs no file, works between
 * users, and ends with the process. All CPU devices share the same cores, and so one name. */
pscan_status device_lock_take(unsigned device, bool is_cpu, int *lock)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "pscan-tune/%d",
             is_cpu ? -1 : (int)device);
    *lock = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    for (bool told = false; bind(*lock, (struct sockaddr *)&address, sizeof address) != 0;
         told = true) {
        if (errno != EADDRINUSE)
            return fail(PSCAN_ERROR_OPENCL, "cannot lock the device: %s", strerror(errno));
        if (!told)
            fputs("Waiting for another pscan-tune on this device.\n", stderr);
        if (was_interrupted())
            break;
        usleep(100000);
    }
    return PSCAN_OK;
}
