// The serial standard algorithms, and plain loops for what they do not cover.
#include "tests/bench/std_algorithms.hpp"

template <class T> static void by_markers(const peer_work &work, const T *in, T *out)
{
    auto flags = static_cast<const uint8_t *>(work.segments);
    auto keys = static_cast<const uint32_t *>(work.segments);
    bool by_keys = work.problem->layout == PSCAN_BY_KEYS,
         reduces = work.problem->kind == PSCAN_REDUCE;
    T sum = in[0];
    *out = sum;
    for (size_t i = 1; i < work.count; i++) {
        bool starts = by_keys ? keys[i] != keys[i - 1] : flags[i] != 0;
        sum = (starts ? 0 : sum) + in[i];
        out += starts || !reduces;
        *out = sum;
    }
}

static void recurrence(const peer_work &work)
{
    auto in = static_cast<const float *>(work.input),
         gates = static_cast<const float *>(work.gates);
    auto out = static_cast<float *>(work.output);
    float y = 0;
    for (size_t i = 0; i < work.count; i++)
        out[i] = y = gates[i] * y + in[i];
}

size_t std_peers(const peer_work *work, peer_task *tasks)
{
    const pscan_problem &p = *work->problem;
    task_list list{tasks};
    if (work->on_gpu)
        return 0;
    add_std_tasks(list, "std serial", *work);
    if (p.op == PSCAN_RECURRENCE && p.layout == PSCAN_FLAT && p.input == PSCAN_F32)
        list.add("plain loop", [work] { recurrence(*work); });
    with_types(p, [&](auto in, auto out, auto op) {
        using T = decltype(in);
        if constexpr (is_plain_sum<T, decltype(out), decltype(op)>)
            if (p.layout == PSCAN_BY_FLAGS || p.layout == PSCAN_BY_KEYS)
                list.add("plain loop", [work] {
                    by_markers(*work, static_cast<const T *>(work->input),
                               static_cast<T *>(work->output));
                });
    });
    return list.count;
}
