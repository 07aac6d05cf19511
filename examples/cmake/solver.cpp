// The four calls in C++. The solver is a stand-in: work piles up on rank 0 until a remap.
#include <qremap/qremap-mpi.h>

#include <chrono>
#include <cstdio>
#include <memory>
#include <thread>

static int solve(int rank)
{
    std::unique_ptr<qremap_mpi, int (*)(qremap_mpi *)> advice(
        qremap_mpi_open(MPI_COMM_WORLD, "solver", nullptr), qremap_mpi_close);
    int cells = 200;
    int remaps = 0;
    for (int step = 0; step < 200; step++) {
        cells += rank == 0 ? 100 : 0;
        std::this_thread::sleep_for(std::chrono::microseconds(cells)); // compute
        MPI_Barrier(MPI_COMM_WORLD);                                   // exchange boundaries
        if (qremap_mpi_step(advice.get(), cells)) {
            cells = 200;
            std::this_thread::sleep_for(std::chrono::milliseconds(5)); // move data
            qremap_mpi_remapped(advice.get());
            remaps++;
        }
    }
    return remaps;
}

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    std::printf("rank %d: %d remaps\n", rank, solve(rank));
    return MPI_Finalize();
}
