// The standard algorithms under an execution policy, or with none for the serial ones.
#pragma once

#include "tests/bench/peer.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

template <class Op, class From, class To, class... Policy>
void std_run(pscan_kind kind, From first, size_t count, To out, Policy... policy)
{
    if (kind == PSCAN_INCLUSIVE)
        std::inclusive_scan(policy..., first, first + count, out, Op(), Op::identity());
    else if (kind == PSCAN_EXCLUSIVE)
        std::exclusive_scan(policy..., first, first + count, out, Op::identity(), Op());
    else
        *out = std::reduce(policy..., first, first + count, Op::identity(), Op());
}

template <class... Policy>
void add_std_tasks(task_list &list, const char *name, const peer_work &work, Policy... policy)
{
    const pscan_problem &p = *work.problem;
    with_types(p, [&](auto in, auto out, auto op) {
        using In = decltype(in);
        using Op = decltype(op);
        auto from = static_cast<const In *>(work.input);
        auto to = static_cast<decltype(out) *>(work.output);
        size_t count = work.count;
        if (is_forward_and_flat(p))
            list.add(name, [=] { std_run<Op>(p.kind, from, count, to, policy...); });
        if constexpr (is_plain_sum<In, decltype(out), Op>) {
            auto flags = static_cast<const uint8_t *>(work.segments);
            if (p.kind == PSCAN_SELECT)
                list.add(name, [=] {
                    std::copy_if(policy..., from, from + count, to,
                                 [=](const In &x) { return flags[&x - from] != 0; });
                });
            else if (p.layout == PSCAN_FLAT && p.reverse)
                list.add(name, [=] {
                    std_run<Op>(p.kind, std::make_reverse_iterator(from + count), count,
                                std::make_reverse_iterator(to + count), policy...);
                });
        }
    });
}
