/* The host's clock, and speeds by it. */
#ifndef TUNER_MEASURE_CLOCK_H
#define TUNER_MEASURE_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline double gbps(uint64_t bytes, double microseconds)
{
    return microseconds > 0 ? (double)bytes / microseconds / 1000 : 0;
}

#endif
