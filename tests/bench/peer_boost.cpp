// Boost.Compute, on the same queue and buffers as pscan.
#include "tests/bench/peer.hpp"

#include <boost/compute/algorithm/exclusive_scan.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/reduce_by_key.hpp>
#include <boost/compute/functional.hpp>

namespace compute = boost::compute;

template <pscan_op Op, class T> static auto function_of()
{
    if constexpr (Op == PSCAN_SUM)
        return compute::plus<T>();
    else if constexpr (Op == PSCAN_PRODUCT)
        return compute::multiplies<T>();
    else if constexpr (Op == PSCAN_MIN)
        return compute::min<T>();
    else if constexpr (Op == PSCAN_MAX)
        return compute::max<T>();
    else if constexpr (Op == PSCAN_AND)
        return compute::bit_and<T>();
    else if constexpr (Op == PSCAN_OR)
        return compute::bit_or<T>();
    else if constexpr (Op == PSCAN_XOR)
        return compute::bit_xor<T>();
}

template <class Op, class In, class Out> static void run(const peer_work &work, cl_mem spare)
{
    compute::command_queue queue(work.queue);
    const pscan_args &args = *work.args;
    compute::buffer input(args.input.buffer), output(args.output.buffer);
    auto first = compute::make_buffer_iterator<In>(input, args.input.offset),
         last = first + work.count;
    auto to = compute::make_buffer_iterator<Out>(output, args.output.offset);
    auto function = function_of<Op::code, Out>();
    if (work.problem->layout == PSCAN_BY_KEYS) {
        if constexpr (is_plain_sum<In, Out, Op>) {
            compute::buffer keys(args.segments.buffer), unique(spare);
            auto key = compute::make_buffer_iterator<cl_uint>(keys, args.segments.offset);
            compute::reduce_by_key(key, key + (last - first), first,
                                   compute::make_buffer_iterator<cl_uint>(unique), to, queue);
        }
    } else if (work.problem->kind == PSCAN_INCLUSIVE) {
        compute::inclusive_scan(first, last, to, function, queue);
    } else if (work.problem->kind == PSCAN_EXCLUSIVE) {
        compute::exclusive_scan(first, last, to, Op::identity(), function, queue);
    } else {
        compute::reduce(first, last, to, function, queue);
    }
}

size_t boost_peers(const peer_work *work, peer_task *tasks)
{
    const pscan_problem &p = *work->problem;
    task_list list{tasks, false, RESULT_IN_BUFFER};
    bool by_key = p.layout == PSCAN_BY_KEYS && p.kind == PSCAN_REDUCE;
    if (!is_forward_and_flat(p) && !by_key)
        return 0;
    compute::buffer spare(compute::command_queue(work->queue).get_context(),
                          by_key ? work->segment_bytes : 1);
    with_types(p, [&](auto in, auto out, auto op) {
        list.add(
            "Boost.Compute",
            [work, spare] { run<decltype(op), decltype(in), decltype(out)>(*work, spare.get()); },
            [work] { clFinish(work->queue); });
    });
    return list.count;
}
