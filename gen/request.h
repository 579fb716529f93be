/* What the templates are asked for. */
#ifndef GEN_REQUEST_H
#define GEN_REQUEST_H

#include "gen/problem.h"
#include "gen/shape.h"

/* In wider sub-groups, Intel's GPUs have too few registers for each work-item. */
enum { SUB_GROUP_SIZE = 16 };

/* All that the templates know of a device. */
typedef struct {
    bool is_cpu, is_gpu, is_simulator;
    bool ptx;           /* NVIDIA, Volta or later: inline PTX, and started groups always finish */
    bool amdgcn;        /* AMD's own driver for a GPU, whose compiler has Clang's builtins */
    bool seldom_stalls; /* a GPU of NVIDIA, AMD or Intel: a started group nearly always goes on */
    bool sub_groups;    /* cl_intel_subgroups, at a required SUB_GROUP_SIZE */
    bool shuffles;      /* cl_khr_subgroup_shuffle; only a built kernel tells at what width */
    bool sub_groups_in_step; /* PoCL: its shuffles are barriers for the whole group */
    bool f64, atomics64;
    unsigned compute_units, vector_bytes;
    uint64_t max_group_size, local_bytes, cache_bytes;
} device_limits;

/* size_class decides only the defaults: source and rules are the same for every class. */
typedef struct {
    const pscan_problem *problem;
    shape shape;
    unsigned size_class;
    const device_limits *limits;
    const char *only; /* if not NULL, only variants with this algorithm or word, such as "lanes" */
    stride_form form;
} gen_request;

#endif
