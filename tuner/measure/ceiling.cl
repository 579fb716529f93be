// Plain copies and read-only passes, the ceilings that scans are measured against.

#ifdef __has_builtin
#if __has_builtin(__builtin_nontemporal_store)
#define STREAM(x, to) __builtin_nontemporal_store(x, to)
#endif
#endif
#ifndef STREAM
#define STREAM(x, to) (*(to) = (x))
#endif

#if defined(__x86_64__) || defined(__aarch64__)
#define PREFETCH(from) __builtin_prefetch((const void *)(size_t)(from))
#else
#define PREFETCH(from)
#endif

enum { STREAMS = 1, PREFETCHES = 2, TWO_FRONTS = 4, READS_ONLY = 8 };

// For CPUs: each work-item takes one contiguous share of the 64-byte cache lines.
kernel void move_shares(global const uint16 *from, global uint16 *to, ulong cache_lines, uint how)
{
    const ulong share = (cache_lines / 2 + get_global_size(0) - 1) / get_global_size(0) * 2;
    const ulong first = min(cache_lines, get_global_id(0) * share);
    const ulong pairs = (min(cache_lines, first + share) - first) / 2;
    const ulong step = how & TWO_FRONTS ? 1 : 2, gap = how & TWO_FRONTS ? pairs : 1;
    uint16 sum = 0;
    for (ulong i = first; i < first + pairs * step; i += step) {
        if (how & PREFETCHES) {
            PREFETCH(from + i + 32);
            PREFETCH(from + i + gap + 32);
        }
        const uint16 x = from[i], y = from[i + gap];
        if (how & READS_ONLY) {
            sum += x + y;
        } else if (how & STREAMS) {
            STREAM(x, to + i);
            STREAM(y, to + i + gap);
        } else {
            // In another order than above, or the compiler would merge the two and drop the hint.
            to[i + gap] = y;
            to[i] = x;
        }
    }
    if (how & READS_ONLY)
        to[get_global_id(0)] = sum;
}

// For GPUs: each work-item takes `each` 16-byte vectors, a group's width apart.
kernel void move_vectors(global const uint4 *from, global uint4 *to, ulong cache_lines, uint how)
{
    const uint each = how >> 4;
    const ulong first = (ulong)get_group_id(0) * get_local_size(0) * each + get_local_id(0);
    uint4 x[8], sum = 0;
#pragma unroll
    for (uint k = 0; k < 8; k++) {
        const ulong i = first + k * get_local_size(0);
        x[k] = k < each && i < cache_lines * 4 ? from[i] : 0;
        sum += x[k];
    }
    if (how & READS_ONLY) {
        if (sum.x + sum.y + sum.z + sum.w == 0x9e3779b9) // rare, but the loads must stay
            to[0] = sum;
        return;
    }
#pragma unroll
    for (uint k = 0; k < 8; k++) {
        const ulong i = first + k * get_local_size(0);
        if (k < each && i < cache_lines * 4)
            to[i] = x[k];
    }
}
