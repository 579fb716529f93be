// A padded struct, under an operator that a compiler would like to fuse.
typedef struct {
    float scale, shift;
    uchar seen;
} pscan_value;

pscan_value pscan_identity(void)
{
    const pscan_value none = {1, 0, 0};
    return none;
}

pscan_value pscan_combine(pscan_value a, pscan_value b)
{
    const pscan_value both = {a.scale * b.scale, a.shift * b.scale + b.shift, a.seen | b.seen};
    return both;
}
