// OpenMP: inscan and reduction for flat arrays, and parallel loops over lines and segments.
#include "tests/bench/std_algorithms.hpp"

#include <omp.h>

#define PRAGMA(text) _Pragma(#text)

// NOLINTBEGIN(bugprone-macro-parentheses): clauses are not expressions
#define DEFINE_LOOPS(name, loop, clause)                                                           \
    template <class Op, class In, class Out>                                                       \
    static void name(pscan_kind kind, const In *in, size_t count, Out *out)                        \
    {                                                                                              \
        Out sum = Op::identity();                                                                  \
        if (kind == PSCAN_REDUCE) {                                                                \
            PRAGMA(omp loop reduction(clause : sum))                                               \
            for (size_t i = 0; i < count; i++)                                                     \
                sum = Op()(sum, in[i]);                                                            \
            *out = sum;                                                                            \
        } else if (kind == PSCAN_INCLUSIVE) {                                                      \
            PRAGMA(omp loop reduction(inscan, clause : sum))                                       \
            for (size_t i = 0; i < count; i++) {                                                   \
                sum = Op()(sum, in[i]);                                                            \
                PRAGMA(omp scan inclusive(sum))                                                    \
                out[i] = sum;                                                                      \
            }                                                                                      \
        } else {                                                                                   \
            PRAGMA(omp loop reduction(inscan, clause : sum))                                       \
            for (size_t i = 0; i < count; i++) {                                                   \
                out[i] = sum;                                                                      \
                PRAGMA(omp scan exclusive(sum))                                                    \
                sum = Op()(sum, in[i]);                                                            \
            }                                                                                      \
        }                                                                                          \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define DEFINE_OPERATOR(CODE, clause)                                                              \
    DEFINE_LOOPS(simd_##CODE, simd, clause)                                                        \
    DEFINE_LOOPS(parallel_##CODE, parallel for simd, clause)

DEFINE_OPERATOR(SUM, +)
DEFINE_OPERATOR(PRODUCT, *)
DEFINE_OPERATOR(MIN, min)
DEFINE_OPERATOR(MAX, max)
DEFINE_OPERATOR(AND, &)
DEFINE_OPERATOR(OR, |)
DEFINE_OPERATOR(XOR, ^)

template <class Op, class In, class Out>
static void add_flat(task_list &list, const peer_work &work, const In *in, Out *out)
{
    pscan_kind kind = work.problem->kind;
    size_t count = work.count;
#define ADD(CODE)                                                                                  \
    if constexpr (Op::code == PSCAN_##CODE) {                                                      \
        list.add("OpenMP simd", [=] { simd_##CODE<Op>(kind, in, count, out); });                   \
        list.add("OpenMP parallel", [=] { parallel_##CODE<Op>(kind, in, count, out); });           \
    }
    ADD(SUM) ADD(PRODUCT) ADD(MIN) ADD(MAX) ADD(AND) ADD(OR) ADD(XOR)
}

template <class Op, class T> static void along_rows(const peer_work &work, const T *in, T *out)
{
    pscan_kind kind = work.problem->kind;
    size_t count = work.count, step = kind == PSCAN_REDUCE ? 1 : count;
#pragma omp parallel for
    for (size_t row = 0; row < work.outer; row++)
        if (count < 32)
            std_run<Op>(kind, in + row * count, count, out + row * step);
        else
            simd_SUM<Op>(kind, in + row * count, count, out + row * step);
}

// Inclusive sums, recurrences and reductions.
template <class T> static void down_columns(const peer_work &work, const T *in, T *out)
{
    // Threads share out a single matrix by columns, if each gets a few cache lines of a row.
    const size_t inner = work.inner, count = work.count, threads = omp_get_max_threads();
    const size_t share = (inner + 16 * threads - 1) / (16 * threads) * 16;
    const size_t strip =
        work.outer == 1 && share * sizeof(T) >= 512 ? std::min<size_t>(share, 4096) : 4096;
    const bool reduces = work.problem->kind == PSCAN_REDUCE;
    auto gates = static_cast<const T *>(work.gates);
#pragma omp parallel for collapse(2)
    for (size_t matrix = 0; matrix < work.outer; matrix++) {
        for (size_t left = 0; left < inner; left += strip) {
            size_t width = std::min(strip, inner - left), at = matrix * count * inner + left;
            T *to = out + (reduces ? matrix * inner + left : at);
            std::copy_n(in + at, width, to);
            for (size_t row = 1; row < count; row++) {
                const T *above = to;
                at += inner;
                to += reduces ? 0 : inner;
                for (size_t i = 0; i < width; i++)
                    to[i] = (gates ? gates[at + i] * above[i] : above[i]) + in[at + i];
            }
        }
    }
}

template <class Op, class T> static void by_offsets(const peer_work &work, const T *in, T *out)
{
    auto offsets = static_cast<const uint32_t *>(work.segments);
    pscan_kind kind = work.problem->kind;
#pragma omp parallel for schedule(dynamic, 1024)
    for (size_t s = 0; s < work.segment_count; s++)
        std_run<Op>(kind, in + offsets[s], offsets[s + 1] - offsets[s],
                    out + (kind == PSCAN_REDUCE ? s : offsets[s]));
}

// Inclusive sums with an init and a total for each segment.
template <class T> static void with_states(const peer_work &work, const T *in, T *out)
{
    auto offsets = static_cast<const uint32_t *>(work.segments);
#pragma omp parallel for schedule(dynamic, 1024)
    for (size_t s = 0; s < work.segment_count; s++) {
        T sum = static_cast<const T *>(work.inits)[s];
        for (size_t i = offsets[s]; i < offsets[s + 1]; i++)
            out[i] = sum += in[i];
        static_cast<T *>(work.totals)[s] = sum;
    }
}

size_t openmp_peers(const peer_work *work, peer_task *tasks)
{
    const pscan_problem &p = *work->problem;
    task_list list{tasks, true};
    if (work->on_gpu || p.reverse)
        return 0;
    if (p.op == PSCAN_RECURRENCE && p.layout == PSCAN_AXIS && p.input == PSCAN_F32)
        list.add("OpenMP loops", [work] {
            down_columns(*work, static_cast<const float *>(work->input),
                         static_cast<float *>(work->output));
        });
    with_types(p, [&](auto in, auto out, auto op) {
        using Op = decltype(op);
        auto from = static_cast<const decltype(in) *>(work->input);
        auto to = static_cast<decltype(out) *>(work->output);
        if (is_forward_and_flat(p))
            add_flat<Op>(list, *work, from, to);
        if constexpr (is_plain_sum<decltype(in), decltype(out), Op>) {
            if (p.layout == PSCAN_AXIS && work->inner == 1)
                list.add("OpenMP loops", [=] { along_rows<Op>(*work, from, to); });
            else if (p.layout == PSCAN_AXIS)
                list.add("OpenMP loops", [=] { down_columns(*work, from, to); });
            else if (work->totals)
                list.add("OpenMP loops", [=] { with_states(*work, from, to); });
            else if (p.layout == PSCAN_BY_OFFSETS)
                list.add("OpenMP loops", [=] { by_offsets<Op>(*work, from, to); });
        }
    });
    return list.count;
}
