// oneTBB, directly and behind the parallel standard algorithms.
#include <execution>

#include "tests/bench/std_algorithms.hpp"

#include <tbb/parallel_reduce.h>
#include <tbb/parallel_scan.h>

using range = tbb::blocked_range<size_t>;

template <class Op, class In, class Out> static Out fold(const In *in, const range &r, Out sum)
{
    for (size_t i = r.begin(); i < r.end(); i++)
        sum = Op()(sum, in[i]);
    return sum;
}

template <class Op, class In, class Out>
static void tbb_run(pscan_kind kind, const In *in, size_t count, Out *out)
{
    if (kind == PSCAN_REDUCE) {
        auto body = [=](const range &r, Out sum) { return fold<Op>(in, r, sum); };
        *out = tbb::parallel_reduce(range(0, count), Op::identity(), body, Op());
        return;
    }
    auto body = [=](const range &r, Out sum, bool is_final) {
        if (!is_final)
            return fold<Op>(in, r, sum);
        for (size_t i = r.begin(); i < r.end(); i++) {
            Out before = sum;
            sum = Op()(sum, in[i]);
            out[i] = kind == PSCAN_EXCLUSIVE ? before : sum;
        }
        return sum;
    };
    tbb::parallel_scan(range(0, count), Op::identity(), body, Op());
}

size_t tbb_peers(const peer_work *work, peer_task *tasks)
{
    task_list list{tasks, true};
    if (work->on_gpu)
        return 0;
    add_std_tasks(list, "std parallel", *work, std::execution::par_unseq);
    with_types(*work->problem, [&](auto in, auto out, auto op) {
        if (is_forward_and_flat(*work->problem))
            list.add("oneTBB", [work] {
                tbb_run<decltype(op)>(work->problem->kind,
                                      static_cast<const decltype(in) *>(work->input), work->count,
                                      static_cast<decltype(out) *>(work->output));
            });
    });
    return list.count;
}
