kernel void planted(global uint *x)
{
    x[0] = undeclared;
}
