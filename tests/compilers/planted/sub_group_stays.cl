// Each kernel is held to its own requirement.
kernel __attribute__((intel_reqd_sub_group_size(32))) void wide(global uint *x)
{
    x[get_global_id(0)] = intel_sub_group_shuffle(x[get_global_id(0)], 31);
}

kernel __attribute__((intel_reqd_sub_group_size(16))) void narrow(global uint *x)
{
    x[get_global_id(0)] = intel_sub_group_shuffle(x[get_global_id(0)], 15);
}
