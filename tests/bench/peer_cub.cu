// CUB, on copies of the data in CUDA's memory, with its temporary storage allocated beforehand.
#include "tests/bench/peer.hpp"

#include <cub/cub.cuh>
#include <thrust/iterator/discard_iterator.h>

#include <cstdio>
#include <memory>
#include <stdexcept>

using memory = std::shared_ptr<void>;

static void check(cudaError_t error)
{
    if (error != cudaSuccess)
        throw std::runtime_error(cudaGetErrorString(error));
}

static memory upload(const void *host, size_t bytes)
{
    void *device = nullptr;
    check(cudaMalloc(&device, bytes + 8));
    memory owner(device, cudaFree);
    if (host)
        check(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
    return owner;
}

// With no storage, this only sets `bytes`, and leaves it 0 for work that CUB has no call for.
template <class Op, class In, class Out>
static cudaError_t run(const peer_work &work, void *storage, size_t &bytes, const In *in, Out *out,
                       const void *segments, int64_t *written)
{
    const pscan_problem &p = *work.problem;
    const int64_t count = work.count;
    if (is_forward_and_flat(p) && p.kind == PSCAN_INCLUSIVE)
        return cub::DeviceScan::InclusiveScanInit(storage, bytes, in, out, Op(), Op::identity(),
                                                  count);
    if (is_forward_and_flat(p) && p.kind == PSCAN_EXCLUSIVE)
        return cub::DeviceScan::ExclusiveScan(storage, bytes, in, out, Op(), Op::identity(), count);
    if (is_forward_and_flat(p))
        return cub::DeviceReduce::Reduce(storage, bytes, in, out, count, Op(), Op::identity());
    if constexpr (is_plain_sum<In, Out, Op>) {
        auto words = static_cast<const uint32_t *>(segments);
        if (p.kind == PSCAN_SELECT)
            return cub::DeviceSelect::Flagged(
                storage, bytes, in, static_cast<const uint8_t *>(segments), out, written, count);
        if (p.layout == PSCAN_BY_KEYS && p.kind == PSCAN_INCLUSIVE)
            return cub::DeviceScan::InclusiveSumByKey(storage, bytes, words, in, out, count);
        if (p.layout == PSCAN_BY_KEYS && p.kind == PSCAN_REDUCE)
            return cub::DeviceReduce::ReduceByKey(storage, bytes, words,
                                                  thrust::make_discard_iterator(), in, out, written,
                                                  Op(), count);
        if (p.layout == PSCAN_BY_OFFSETS && p.kind == PSCAN_REDUCE)
            return cub::DeviceSegmentedReduce::Sum(storage, bytes, in, out, work.segment_count,
                                                   words, words + 1);
    }
    return cudaSuccess;
}

template <class Op, class In, class Out>
static void add_task(task_list &list, const peer_work &work)
{
    memory in = upload(work.input, work.input_bytes), written = upload(nullptr, sizeof(int64_t));
    memory out = work.input == work.output ? in : upload(nullptr, work.output_bytes);
    memory segments = upload(work.segments, work.segment_bytes);
    auto call = [=, &work](void *storage, size_t &bytes) {
        check(run<Op>(work, storage, bytes, static_cast<const In *>(in.get()),
                      static_cast<Out *>(out.get()), segments.get(),
                      static_cast<int64_t *>(written.get())));
    };
    size_t bytes = 0;
    call(nullptr, bytes);
    if (!bytes)
        return;
    list.add(
        "CUB", [=, storage = upload(nullptr, bytes)]() mutable { call(storage.get(), bytes); },
        [] { check(cudaDeviceSynchronize()); },
        [=, &work] {
            check(cudaMemcpy(work.output, out.get(), work.output_bytes, cudaMemcpyDeviceToHost));
        });
}

size_t cub_peers(const peer_work *work, peer_task *tasks)
{
    task_list list{tasks};
    if (!work->on_gpu)
        return 0;
    // The GPU may be another maker's, too old for this build, or short of memory.
    try {
        with_types(*work->problem, [&](auto in, auto out, auto op) {
            add_task<decltype(op), decltype(in), decltype(out)>(list, *work);
        });
    } catch (const std::runtime_error &error) {
        std::fprintf(stderr, "  CUB is left out: %s\n", error.what());
        cudaGetLastError(); // or the next case would find it
    }
    return list.count;
}
