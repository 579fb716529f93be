#include "gen/targets.h"

#include "gen/error.h"

#include <string.h>

#define FULL .f64 = true, .atomics64 = true
#define KNOWN_GPU .is_gpu = true, .seldom_stalls = true, .vector_bytes = 16, FULL
#define SIZES(units, group, local_kib, cache_mib)                                                  \
    .compute_units = (units), .max_group_size = (group), .local_bytes = (local_kib) << 10,         \
    .cache_bytes = (cache_mib) << 20

static const struct {
    const char *name;
    device_limits limits;
} targets[] = {
    {"cpu", {.is_cpu = true, .vector_bytes = 32, FULL, SIZES(8, 4096, 512, 32)}},
    {"cpu-avx512", {.is_cpu = true, .vector_bytes = 64, FULL, SIZES(8, 4096, 512, 32)}},
    {"nvidia", {KNOWN_GPU, .ptx = true, SIZES(132, 1024, 48, 4)}},
    {"amd", {KNOWN_GPU, .amdgcn = true, SIZES(304, 256, 64, 4)}},
    {"gpu-sub-groups", {KNOWN_GPU, .sub_groups = true, .shuffles = true, SIZES(64, 512, 64, 4)}},
    {"gpu", {.is_gpu = true, .vector_bytes = 16, FULL, SIZES(64, 256, 32, 4)}},
    {"minimal", {.vector_bytes = 16, SIZES(1, 1, 1, 0)}},
};

const device_limits *target_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (strcmp(targets[i].name, name) == 0)
            return &targets[i].limits;
    return NULL;
}
