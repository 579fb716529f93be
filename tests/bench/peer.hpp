// What the C++ peers share: the benchmark's types and operators, and tasks made from lambdas.
#pragma once

#include "tests/bench/peer.h"

#include <cstdint>
#include <functional>
#include <limits>
#include <type_traits>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

template <pscan_op Op, class T> struct operation {
    static constexpr pscan_op code = Op;

    ANYWHERE T operator()(T a, T b) const
    {
        if constexpr (Op == PSCAN_SUM)
            return a + b;
        else if constexpr (Op == PSCAN_PRODUCT)
            return a * b;
        else if constexpr (Op == PSCAN_MIN)
            return b < a ? b : a;
        else if constexpr (Op == PSCAN_MAX)
            return b > a ? b : a;
        else if constexpr (Op == PSCAN_AND)
            return a & b;
        else if constexpr (Op == PSCAN_OR)
            return a | b;
        else {
            static_assert(Op == PSCAN_XOR, "the peers have no such operator");
            return a ^ b;
        }
    }

    static T identity()
    {
        if (Op == PSCAN_MIN || Op == PSCAN_MAX)
            return Op == PSCAN_MIN ? std::numeric_limits<T>::max()
                                   : std::numeric_limits<T>::lowest();
        return Op == PSCAN_AND ? T(-1) : T(Op == PSCAN_PRODUCT);
    }
};

// Calls visit(In, Out, operation) for the problem, if it is one of the benchmark's.
template <class Visitor> void with_types(const pscan_problem &p, Visitor visit)
{
#define COMBINATION(OP, IN, In, OUT, Out)                                                          \
    if (p.op == PSCAN_##OP && p.input == PSCAN_##IN && p.output == PSCAN_##OUT)                    \
    visit(In(), Out(), operation<PSCAN_##OP, Out>())
#define SAME(OP, TYPE, Type) COMBINATION(OP, TYPE, Type, TYPE, Type)
    SAME(SUM, U8, uint8_t);
    SAME(SUM, I16, int16_t);
    SAME(SUM, U32, uint32_t);
    SAME(SUM, I64, uint64_t);
    SAME(SUM, F32, float);
    SAME(SUM, F64, double);
    SAME(PRODUCT, U32, uint32_t);
    SAME(PRODUCT, U64, uint64_t);
    SAME(PRODUCT, F32, float);
    SAME(MIN, I32, int32_t);
    SAME(MIN, F64, double);
    SAME(MAX, U16, uint16_t);
    SAME(MAX, F32, float);
    SAME(AND, U32, uint32_t);
    SAME(OR, I8, int8_t);
    SAME(XOR, U64, uint64_t);
    COMBINATION(SUM, U8, uint8_t, U32, uint32_t);
    COMBINATION(SUM, I16, int16_t, I32, int32_t);
    COMBINATION(SUM, I32, int32_t, I64, int64_t);
    COMBINATION(SUM, F32, float, F64, double);
#undef SAME
#undef COMBINATION
}

// Layouts and reverse scans are benchmarked only as sums that do not widen.
template <class In, class Out, class Op>
constexpr bool is_plain_sum = Op::code == PSCAN_SUM &&std::is_same_v<In, Out>;

inline bool is_forward_and_flat(const pscan_problem &p)
{
    return p.layout == PSCAN_FLAT && !p.reverse &&
           (p.kind == PSCAN_INCLUSIVE || p.kind == PSCAN_EXCLUSIVE || p.kind == PSCAN_REDUCE);
}

struct task_list {
    using action = std::function<void()>;
    struct actions {
        action call, wait, fetch;
    };

    peer_task *tasks;
    bool spins = false;
    result_place result = RESULT_ON_HOST;
    size_t count = 0;

    template <action actions::*Member> static pscan_status run(void *data)
    {
        try {
            if (const action &chosen = static_cast<actions *>(data)->*Member)
                chosen();
        } catch (const std::exception &) {
            return PSCAN_ERROR_UNSUPPORTED;
        }
        return PSCAN_OK;
    }

    void add(const char *name, action call, action wait = {}, action fetch = {})
    {
        tasks[count++] = {name,
                          new actions{std::move(call), std::move(wait), std::move(fetch)},
                          run<&actions::call>,
                          run<&actions::wait>,
                          run<&actions::fetch>,
                          [](void *data) { delete static_cast<actions *>(data); },
                          result,
                          spins};
    }
};
