// AMD and Intel divide integers with fused multiply-adds, which must not count.
#pragma OPENCL FP_CONTRACT OFF

kernel void planted(global float *y, global const float *gates, global const float *x,
                    global ulong *wide, global ushort *narrow)
{
    const size_t i = get_global_id(0);
    y[i] = gates[i] * y[i] + x[i];
    wide[i] /= wide[i + 1];
    wide[i + 2] /= (uint)wide[i + 3];
    narrow[i] /= narrow[i + 1];
}
