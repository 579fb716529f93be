/* Typical devices, for generating kernels with none at hand. */
#ifndef GEN_TARGETS_H
#define GEN_TARGETS_H

#include "gen/generator.h"

#define TARGET_NAMES "cpu, cpu-avx512, nvidia, amd, gpu-sub-groups, gpu, minimal"

/* NULL for an unknown name. */
const device_limits *target_named(const char *name);

#endif
