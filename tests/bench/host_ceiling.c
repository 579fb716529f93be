#include "tests/bench/host_ceiling.h"

#include "gen/error.h"

#include <string.h>
#include <sys/param.h>

/* The widest vector, and a store of one that bypasses the caches. */
#if defined(__AVX512F__)
#include <immintrin.h>
typedef __m512i vector;
#define STREAM _mm512_stream_si512
#elif defined(__AVX__)
#include <immintrin.h>
typedef __m256i vector;
#define STREAM _mm256_stream_si256
#elif defined(__SSE2__)
#include <emmintrin.h>
typedef __m128i vector;
#define STREAM _mm_stream_si128
#else
typedef long long vector __attribute__((vector_size(16)));
#define STREAM(to, x) (*(to) = (x))
#endif

enum {
    VECTORS_PER_CACHE_LINE = CACHE_LINE_BYTES / sizeof(vector),
    PREFETCH_VECTORS = 2048 / sizeof(vector),
    MOST_FRONTS = 4,
    MAX_METHODS = 24
};

/* Inlined with a constant `fronts`, so that the inner loops unroll. */
static inline __attribute__((always_inline)) void
move_fronts(host_method m, const vector *from, vector *to, size_t cache_lines, unsigned fronts)
{
    size_t gap = cache_lines / fronts * VECTORS_PER_CACHE_LINE;
    vector sums[MOST_FRONTS] = {0};
    for (size_t first = 0; first < gap; first += VECTORS_PER_CACHE_LINE) {
        for (unsigned front = 0; front < fronts; front++) {
            size_t at = first + front * gap;
            if (m.prefetches)
                __builtin_prefetch(from + at + PREFETCH_VECTORS);
            for (size_t i = at; i < at + VECTORS_PER_CACHE_LINE; i++) {
                if (m.reads_only)
                    sums[front] ^= from[i];
                else if (m.streams)
                    STREAM(to + i, from[i]);
                else
                    to[i] = from[i];
            }
        }
    }
    volatile vector kept = sums[0] ^ sums[1] ^ sums[2] ^ sums[3]; /* or the reads would go */
    (void)kept;
}

static void move_share(const host_method *m, size_t thread)
{
    size_t share = roundup(howmany(m->cache_lines, m->threads), MOST_FRONTS);
    size_t first = MIN(thread * share, m->cache_lines), count = MIN(share, m->cache_lines - first);
    const vector *from =
        (const vector *)(m->in_place ? m->to : m->from) + first * VECTORS_PER_CACHE_LINE;
    vector *to = (vector *)m->to + (m->reads_only ? 0 : first * VECTORS_PER_CACHE_LINE);
    if (m->fronts == 0)
        memcpy(to, from, count * CACHE_LINE_BYTES);
    else if (m->fronts == 1)
        move_fronts(*m, from, to, count, 1);
    else if (m->fronts == 2)
        move_fronts(*m, from, to, count, 2);
    else
        move_fronts(*m, from, to, count, MOST_FRONTS);
}

static pscan_status move(void *data)
{
    const host_method *m = data;
    if (m->threads == 1) {
        move_share(m, 0);
        return PSCAN_OK;
    }
#ifdef _OPENMP
#pragma omp parallel for
#endif
    for (size_t thread = 0; thread < m->threads; thread++)
        move_share(m, thread);
    return PSCAN_OK;
}

static size_t list_methods(host_method plain, bool in_place, host_method *methods)
{
    size_t count = 0;
    for (unsigned fronts = 1; fronts <= (plain.reads_only ? MOST_FRONTS : 2); fronts *= 2) {
        for (int prefetches = 0; prefetches < 2; prefetches++) {
            host_method m = plain;
            m.fronts = fronts;
            m.prefetches = prefetches;
            methods[count++] = m;
            if (in_place) {
                methods[count] = m;
                methods[count++].in_place = true;
            }
            m.streams = true;
            if (!m.reads_only)
                methods[count++] = m;
        }
    }
    if (!plain.reads_only)
        methods[count++] = plain;
    if (plain.cache_lines * CACHE_LINE_BYTES <= ONE_CORE_BYTES) {
        plain.threads = 1;
        plain.fronts = plain.reads_only ? 2 : 0;
        methods[count++] = plain;
    }
    return count;
}

static pscan_status find_best(host_method plain, bool in_place, host_method *best)
{
    host_method methods[MAX_METHODS];
    runner runners[MAX_METHODS];
    size_t count = list_methods(plain, in_place, methods);
    for (size_t i = 0; i < count; i++)
        runners[i] = (runner){.call = move, .data = &methods[i]};
    TRY(race(runners, count, CEILING_RULES));
    *best = methods[fastest_of(runners, count)];
    return PSCAN_OK;
}

pscan_status host_ceiling_tune(host_ceiling *c, ceiling_task task, const void *from, void *to,
                               size_t cores, runner *best)
{
    host_method plain = {from, to, task.cache_lines, cores, .reads_only = task.reads_only};
    if (!is_same_work(&c->task, &task))
        TRY(find_best(plain, task.in_place, &c->method));
    c->task = task;
    c->method.from = from;
    c->method.to = to;
    c->method.cache_lines = task.cache_lines;
    *best = (runner){.call = move, .data = &c->method};
    return PSCAN_OK;
}
