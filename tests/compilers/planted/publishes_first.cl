// Using what the swaps return makes the compiler wait for them.
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

kernel void planted(volatile global ulong *status, global ulong *output, ulong total)
{
    local ulong old;
    if (get_local_id(0) == 0)
        old = atom_xchg(status, total) + atom_xchg(status + 1, total);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    output[get_local_id(0)] = old;
}
