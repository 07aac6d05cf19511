/* The calls in C. The solver is a stand-in: particles pile up on rank 0 until a remap. */
#include <qremap/qremap-mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank = 0;
    int cells = 100;
    int particles = 100;
    int remaps = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    struct qremap_options options = {.kinds = "cells,particles"};
    qremap_mpi *advice = qremap_mpi_open(MPI_COMM_WORLD, "solver", &options);
    for (int step = 0; step < 200; step++) {
        particles += rank == 0 ? 100 : 0;
        usleep(4 * cells + particles); /* compute */
        double busy = qremap_mpi_elapsed(advice);
        MPI_Barrier(MPI_COMM_WORLD); /* exchange boundaries */
        double counts[] = {cells, particles};
        if (qremap_mpi_end_step(advice, busy, counts, NULL)) {
            double weights[] = {1, 1};
            qremap_mpi_item_weights(advice, weights); /* for the partitioner */
            particles = 100;
            usleep(5000); /* move data */
            qremap_mpi_remapped(advice);
            remaps++;
        }
    }
    qremap_mpi_close(advice);

    printf("rank %d: %d remaps\n", rank, remaps);
    return MPI_Finalize();
}
