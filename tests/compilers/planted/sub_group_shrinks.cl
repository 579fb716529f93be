// A real call makes Intel's compiler use sub-groups of 16, and say nothing.
__attribute__((noinline)) uint square(uint x)
{
    return x * x;
}

kernel __attribute__((intel_reqd_sub_group_size(32))) void planted(global uint *x)
{
    x[get_global_id(0)] = intel_sub_group_shuffle(square(x[get_global_id(0)]), 31);
}
