/*
 * A program for a cluster that SimGrid simulates, on whose clock usleep stands for computing.
 *
 *     cluster grid|ring|lockstep STEPS SECONDS NOISE EXCESS SHORT_STEPS OVERHEAD
 *
 * Ranks wait for four neighbours, for two, or for all. The middle one has the share EXCESS more
 * work until a remap, which takes a step. SHORT_STEPS even steps of 20 µs come first. The share
 * OVERHEAD is added to each step but not to its load. It prints, as JSON, how its steps went
 * without qremap and with it.
 */
#include <math.h>
#include <qremap/qremap-mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_NEIGHBOURS = 4 };
static const double short_step = 20e-6;

struct program {
    const char *coupling;
    int steps, short_steps;
    double seconds, noise, excess, overhead;
    int rank, ranks;
};

struct outcome {
    double seconds; /* without the remaps */
    int remaps;
    int first_remap; /* after so many of the long steps */
};

static void communicate(const struct program *program)
{
    if (strcmp(program->coupling, "lockstep") == 0) {
        MPI_Barrier(MPI_COMM_WORLD);
        return;
    }
    int rank = program->rank, ranks = program->ranks, side = (int)sqrt(ranks);
    int offsets[MOST_NEIGHBOURS] = {1, ranks - 1, side, ranks - side};
    int count = strcmp(program->coupling, "ring") == 0 ? 2 : MOST_NEIGHBOURS;
    double edge = 0, halo[MOST_NEIGHBOURS];
    MPI_Request requests[2 * MOST_NEIGHBOURS];
    for (int i = 0; i < count; i++) {
        MPI_Irecv(&halo[i], 1, MPI_DOUBLE, (rank + offsets[i ^ 1]) % ranks, i, MPI_COMM_WORLD,
                  &requests[i]);
        MPI_Isend(&edge, 1, MPI_DOUBLE, (rank + offsets[i]) % ranks, i, MPI_COMM_WORLD,
                  &requests[count + i]);
    }
    /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it ignores the count. */
    MPI_Waitall(2 * count, requests, MPI_STATUSES_IGNORE);
}

static void compute(double seconds)
{
    usleep((useconds_t)(1e6 * seconds));
}

/* The noise is the same in every call. */
static struct outcome play(const struct program *program, qremap_mpi *advice)
{
    unsigned short seed[3] = {1, (unsigned short)(program->rank * 40503), program->rank};
    double excess = program->rank == program->ranks / 2 ? program->excess : 0;
    struct outcome outcome = {0};
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int step = 1 - program->short_steps; step <= program->steps; step++) {
        double busy = step < 1 ? short_step : program->seconds * (1 + excess);
        busy *= 1 - program->noise * log(1 - erand48(seed));
        compute(busy + program->overhead * program->seconds);
        communicate(program);
        if (!qremap_mpi_end_step(advice, busy, NULL, NULL))
            continue;
        compute(step < 1 ? short_step : program->seconds);
        qremap_mpi_remapped(advice);
        if (step < 1)
            continue;
        excess = 0;
        if (outcome.remaps++ == 0)
            outcome.first_remap = step;
    }
    MPI_Barrier(MPI_COMM_WORLD);
    outcome.seconds = MPI_Wtime() - start - outcome.remaps * program->seconds;
    return outcome;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    struct program program = {.coupling = argv[1],
                              .steps = (int)strtod(argv[2], NULL),
                              .seconds = strtod(argv[3], NULL),
                              .noise = strtod(argv[4], NULL),
                              .excess = strtod(argv[5], NULL),
                              .short_steps = (int)strtod(argv[6], NULL),
                              .overhead = strtod(argv[7], NULL)};
    MPI_Comm_rank(MPI_COMM_WORLD, &program.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &program.ranks);

    struct outcome plain = play(&program, NULL);
    qremap_mpi *advice = qremap_mpi_open(MPI_COMM_WORLD, "cluster",
                                         &(struct qremap_options){.unit = QREMAP_SECONDS});
    struct outcome advised = play(&program, advice);
    qremap_mpi_close(advice);
    if (program.rank == 0)
        printf("{\"plain\": %g, \"advised\": %g, \"remaps\": %d, \"first_remap\": %d}\n",
               plain.seconds, advised.seconds, advised.remaps, advised.first_remap);
    return MPI_Finalize();
}
