// Nothing forbids contraction here.
kernel void planted(global float *y, global const float *gates, global const float *x)
{
    const size_t i = get_global_id(0);
    y[i] = gates[i] * y[i] + x[i];
}
