// The header and the library from C++.
#include <pscan.h>

#include <vector>

int main()
{
    std::vector<double> x{0.5, 1, 2};
    pscan_problem problem{};
    problem.input = PSCAN_F64;
    pscan_context *ps = nullptr;
    pscan_plan *plan = nullptr;
    return pscan_open_device(0, "", &ps) || pscan_plan_create(ps, &problem, &plan) ||
           pscan_run(plan, x.data(), x.data(), x.size(), nullptr, nullptr) || x[2] != 3.5;
}
