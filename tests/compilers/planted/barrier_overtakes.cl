// On gfx942, neither the fence nor the barrier waits for the swap.
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

kernel void planted(volatile global ulong *status, global uint *output, ulong total)
{
    if (get_local_id(0) == 0) {
        atom_xchg(status, total);
        mem_fence(CLK_GLOBAL_MEM_FENCE);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    output[get_local_id(0)] = 1;
}
