// Only one of the two paths to the store waits for the swap.
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

kernel void planted(volatile global ulong *status, global uint *output, ulong total, uint waits)
{
    atom_xchg(status + get_local_id(0), total);
    if (waits) {
#ifdef __GFX9__
        __asm__ volatile("s_waitcnt vmcnt(0)" : : : "memory");
#else
        __asm__ volatile("s_waitcnt_vscnt null, 0x0" : : : "memory");
#endif
    }
    output[get_local_id(0)] = 1;
}
