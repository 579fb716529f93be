// An array that is too large for registers, and is indexed at run time.
kernel __attribute__((reqd_work_group_size(256, 1, 1))) void pscan_scan(global uint *x)
{
    uint table[1024];
    for (uint i = 0; i < x[0]; i++)
        table[i] = x[i] * get_global_id(0);
    x[get_global_id(0)] = table[x[get_global_id(0)]];
}
