// The serial standard algorithms, and plain loops for what they do not cover.
#include "tests/bench/std_algorithms.hpp"

template <class T> static void by_markers(const peer_job &job, const T *in, T *out)
{
    auto flags = static_cast<const uint8_t *>(job.segments);
    auto keys = static_cast<const uint32_t *>(job.segments);
    bool by_keys = job.problem->layout == PSCAN_BY_KEYS,
         reduces = job.problem->kind == PSCAN_REDUCE;
    T sum = in[0];
    *out = sum;
    for (size_t i = 1; i < job.count; i++) {
        bool starts = by_keys ? keys[i] != keys[i - 1] : flags[i] != 0;
        sum = (starts ? 0 : sum) + in[i];
        out += starts || !reduces;
        *out = sum;
    }
}

static void recurrence(const peer_job &job)
{
    auto in = static_cast<const float *>(job.input), gates = static_cast<const float *>(job.gates);
    auto out = static_cast<float *>(job.output);
    float y = 0;
    for (size_t i = 0; i < job.count; i++)
        out[i] = y = gates[i] * y + in[i];
}

size_t std_peers(const peer_job *job, peer_task *tasks)
{
    const pscan_problem &p = *job->problem;
    task_list list{tasks};
    if (job->on_gpu)
        return 0;
    add_std_tasks(list, "std serial", *job);
    if (p.op == PSCAN_RECURRENCE && p.layout == PSCAN_FLAT && p.input == PSCAN_F32)
        list.add("plain loop", [job] { recurrence(*job); });
    with_types(p, [&](auto in, auto out, auto op) {
        using T = decltype(in);
        if constexpr (is_plain_sum<T, decltype(out), decltype(op)>)
            if (p.layout == PSCAN_BY_FLAGS || p.layout == PSCAN_BY_KEYS)
                list.add("plain loop", [job] {
                    by_markers(*job, static_cast<const T *>(job->input),
                               static_cast<T *>(job->output));
                });
    });
    return list.count;
}
