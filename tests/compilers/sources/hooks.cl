// The loaded product is added next, so a compiler would like to fuse the two.
float pscan_load(float x, ulong i, pscan_env e)
{
    return x * e.table[i];
}

float pscan_store(float y, ulong i, pscan_env e)
{
    return y * y + e.table[i];
}

bool pscan_keep(float x, ulong i, pscan_env e)
{
    return x > e.table[i];
}
