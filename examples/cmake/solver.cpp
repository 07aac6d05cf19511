// The calls in C++. The solver is a stand-in: particles pile up on rank 0 until a remap.
#include <qremap/qremap-mpi.h>

#include <chrono>
#include <cstdio>
#include <memory>
#include <thread>

static int solve(int rank)
{
    qremap_options options{};
    options.kinds = "cells,particles";
    std::unique_ptr<qremap_mpi, int (*)(qremap_mpi *)> advice(
        qremap_mpi_open(MPI_COMM_WORLD, "solver", &options), qremap_mpi_close);
    double cells = 100;
    double particles = 100;
    int remaps = 0;
    for (int step = 0; step < 200; step++) {
        particles += rank == 0 ? 100 : 0;
        std::this_thread::sleep_for((4 * cells + particles) * std::chrono::microseconds(1));
        double busy = qremap_mpi_elapsed(advice.get());
        MPI_Barrier(MPI_COMM_WORLD); // exchange boundaries
        double counts[] = {cells, particles};
        if (qremap_mpi_end_step(advice.get(), busy, counts, nullptr)) {
            double weights[2];
            qremap_mpi_item_weights(advice.get(), weights); // for the partitioner
            particles = 100;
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
