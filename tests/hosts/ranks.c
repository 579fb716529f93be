/* pscan_mpi_run under mpirun, with uneven and empty ranks. */
#include <pscan_mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "rank %d, line %d: %s (%s)\n", rank, __LINE__, #condition,             \
                    pscan_error_message());                                                        \
            MPI_Abort(MPI_COMM_WORLD, 1);                                                          \
        }                                                                                          \
    } while (0)

enum { LONGEST = 20000 };

static const size_t counts[] = {1000, 0, 3, 15001, 1};
static int rank, ranks;
static size_t first, whole;
static pscan_context *ps;

static pscan_plan *plan_for(pscan_problem problem)
{
    pscan_plan *plan = NULL;
    CHECK(pscan_plan_create(ps, &problem, &plan) == PSCAN_OK);
    return plan;
}

/* The maps x -> a * x + b, which do not commute. */
static void check_order(bool reverse)
{
    static uint32_t all[LONGEST][2], got[LONGEST][2];
    uint32_t init[2] = {3, 4}, total[2], y[2] = {3, 4};
    pscan_plan *plan =
        plan_for((pscan_problem){.kind = PSCAN_EXCLUSIVE,
                                 .op = PSCAN_CUSTOM_OP,
                                 .input = PSCAN_CUSTOM_TYPE,
                                 .reverse = reverse,
                                 .value_size = 8,
                                 .source = "typedef uint2 pscan_value;\n"
                                           "uint2 pscan_identity(void) { return (uint2)(1, 0); }\n"
                                           "uint2 pscan_combine(uint2 f, uint2 g) { return "
                                           "(uint2)(g.x * f.x, g.x * f.y + g.y); }"});
    for (uint32_t i = 0; i < whole; i++) {
        all[i][0] = 2 * i + 3;
        all[i][1] = i * i;
    }
    CHECK(pscan_mpi_run(plan, MPI_COMM_WORLD, all[first], got, counts[rank], init, total) ==
          PSCAN_OK);
    for (size_t k = 0; k < whole; k++) {
        size_t i = reverse ? whole - 1 - k : k;
        CHECK(i < first || i >= first + counts[rank] || memcmp(got[i - first], y, sizeof y) == 0);
        y[0] *= all[i][0];
        y[1] = all[i][0] * y[1] + all[i][1];
    }
    CHECK(memcmp(total, y, sizeof y) == 0);
}

/* With a zero first on every rank, its result must be the very last one of the rank before. */
static void check_floats_meet(void)
{
    static float x[LONGEST];
    float ends[2] = {-1, -1}, all_ends[5][2], total, before = 0;
    for (size_t i = 0; i < counts[rank]; i++)
        x[i] = i ? 1 / (float)(first + i) : 0;
    CHECK(pscan_mpi_run(plan_for((pscan_problem){.input = PSCAN_F32}), MPI_COMM_WORLD, x, x,
                        counts[rank], NULL, &total) == PSCAN_OK);
    if (counts[rank]) {
        ends[0] = x[0];
        ends[1] = x[counts[rank] - 1];
    }
    MPI_Allgather(ends, 2, MPI_FLOAT, all_ends, 2, MPI_FLOAT, MPI_COMM_WORLD);
    for (int r = 0; r < ranks; r++) {
        CHECK(!counts[r] || all_ends[r][0] == before);
        before = counts[r] ? all_ends[r][1] : before;
    }
    CHECK(total == before && total > 7);
}

/* The product of the first rank is far below the range, and the fourth brings it back. */
static void check_products_keep_their_range(void)
{
    static float x[LONGEST];
    const float init = 3;
    float total = -1, reduced = -1;
    for (size_t i = 0; i < counts[rank]; i++)
        x[i] = rank == 0 ? 0.5F : rank == 3 && i < counts[0] ? 2 : 1;
    pscan_problem problem = {.kind = PSCAN_REDUCE, .op = PSCAN_PRODUCT, .input = PSCAN_F32};
    CHECK(pscan_mpi_run(plan_for(problem), MPI_COMM_WORLD, x, &reduced, counts[rank], &init,
                        NULL) == PSCAN_OK);
    problem.kind = PSCAN_INCLUSIVE;
    CHECK(pscan_mpi_run(plan_for(problem), MPI_COMM_WORLD, x, x, counts[rank], &init, &total) ==
          PSCAN_OK);
    CHECK(total == (ranks > 3 ? init : 0) && reduced == total);
    CHECK(!counts[rank] || x[counts[rank] - 1] == (rank >= 3 ? init : 0));
}

static void check_indices(bool reverse)
{
    static uint64_t got[LONGEST];
    uint64_t sum = 0;
    pscan_problem problem = {
        .input = PSCAN_U64,
        .reverse = reverse,
        .hooks = PSCAN_HOOK_LOAD | PSCAN_HOOK_STORE,
        .source = "ulong pscan_load(ulong x, ulong i, pscan_env e) { return i; }\n"
                  "ulong pscan_store(ulong y, ulong i, pscan_env e) { return y << 20 | i; }"};
    const uint64_t all = whole * (whole - 1) / 2;
    CHECK(pscan_mpi_run(plan_for(problem), MPI_COMM_WORLD, NULL, got, counts[rank], NULL, &sum) ==
          PSCAN_OK);
    CHECK(sum == all);
    for (uint64_t i = first; i < first + counts[rank]; i++)
        CHECK(got[i - first] == ((reverse ? all - i * (i - 1) / 2 : i * (i + 1) / 2) << 20 | i));
    problem.kind = PSCAN_REDUCE;
    CHECK(pscan_mpi_run(plan_for(problem), MPI_COMM_WORLD, NULL, &sum, counts[rank], NULL, NULL) ==
          PSCAN_OK);
    CHECK(sum == all << 20);
}

static void check_reductions_and_errors(void)
{
    static int32_t x[LONGEST];
    int64_t sum = -1;
    pscan_plan *plan =
        plan_for((pscan_problem){.kind = PSCAN_REDUCE, .input = PSCAN_I32, .output = PSCAN_I64});
    for (size_t i = 0; i < counts[rank]; i++)
        x[i] = INT32_MAX;
    bool is_last = rank == ranks - 1;
    CHECK(pscan_mpi_run(plan, MPI_COMM_WORLD, is_last ? NULL : x, &sum, 1, NULL, NULL) ==
          PSCAN_ERROR_ARGUMENT);
    CHECK(strstr(pscan_error_message(), is_last ? "input" : "failed") && sum == -1);
    CHECK(pscan_mpi_run(rank ? plan : NULL, MPI_COMM_WORLD, x, &sum, 1, NULL, NULL) ==
          PSCAN_ERROR_ARGUMENT);
    CHECK(ranks == 1 || pscan_mpi_run(plan, MPI_COMM_WORLD, x, &sum, 1, rank ? &sum : NULL, NULL) ==
                            PSCAN_ERROR_ARGUMENT);
    CHECK(pscan_mpi_run(plan, MPI_COMM_NULL, x, &sum, 1, NULL, NULL) == PSCAN_ERROR_ARGUMENT);

    CHECK(pscan_mpi_run(plan, MPI_COMM_WORLD, x, &sum, counts[rank], NULL, NULL) == PSCAN_OK);
    CHECK(sum == (int64_t)whole * INT32_MAX);
    CHECK(pscan_mpi_run(plan, MPI_COMM_WORLD, NULL, &sum, 0, NULL, NULL) == PSCAN_OK && sum == 0);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    CHECK(ranks <= 5 && pscan_open_device(0, "", &ps) == PSCAN_OK);
    for (int r = 0; r < ranks; r++) {
        first += r < rank ? counts[r] : 0;
        whole += counts[r];
    }
    check_order(false);
    check_order(true);
    check_indices(false);
    check_indices(true);
    check_floats_meet();
    check_products_keep_their_range();
    check_reductions_and_errors();
    return MPI_Finalize();
}
