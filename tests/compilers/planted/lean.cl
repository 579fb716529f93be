// An SM holds eight of these groups, which is as many work-items as it takes.
kernel __attribute__((reqd_work_group_size(256, 1, 1))) void pscan_scan(global uint *x)
{
    x[get_global_id(0)]++;
}
