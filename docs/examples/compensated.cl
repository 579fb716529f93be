// A sum, and what rounding has dropped from it.
typedef float2 pscan_value;

pscan_value pscan_identity(void)
{
    return (float2)(0, 0);
}

pscan_value pscan_combine(pscan_value a, pscan_value b)
{
    const float sum = a.x + b.x, from_b = sum - a.x;
    const float dropped = (a.x - (sum - from_b)) + (b.x - from_b);
    return (float2)(sum, a.y + b.y + dropped);
}
