/* The four calls in C. The solver is a stand-in: work piles up on rank 0 until a remap. */
#include <qremap/qremap-mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank = 0;
    int cells = 200;
    int remaps = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    qremap_mpi *advice = qremap_mpi_open(MPI_COMM_WORLD, "solver", NULL);
    for (int step = 0; step < 200; step++) {
        cells += rank == 0 ? 20 : 0;
        usleep(cells); /* compute */
        if (qremap_mpi_step(advice, cells)) {
            cells = 200;
            usleep(1000); /* move data */
            qremap_mpi_remapped(advice);
            remaps++;
        }
    }
    qremap_mpi_close(advice);

    printf("rank %d: %d remaps\n", rank, remaps);
    return MPI_Finalize();
}
