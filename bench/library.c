/*
 * The time that the library's calls add to a job whose steps have a given length.
 * bench/library.py starts the daemon, then this: mpirun library
 */
#include <err.h>
#include <math.h>
#include <qremap/qremap-mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* Blocks with and without the calls take turns, so that a noisy moment favours neither. */
enum { ROUNDS = 9, REMAP_STEPS = 20, REGRID_INTERVAL = 10 };
static const double block_seconds = 0.05;
static const double step_lengths[] = {20e-6, 50e-6, 1e-3, 100e-3};

static const struct variant {
    const char *name;
    struct qremap_options options;
    const char *rule;
    bool asks;
    bool without_mpi;
} variants[] = {
    {.name = "Default"},
    {.name = "With two kinds", .options.kinds = "cells,particles"},
    {.name = "libqremap, on one rank", .without_mpi = true},
    {.name = "No daemon", .options.socket = "/dev/null"},
    {.name = "threshold:10:1.1", .rule = "threshold:10:1.1"},
    {.name = "ask at every 10th step", .asks = true},
    {.name = "every = 1", .options.every = 1},
};

/* With neither handle, it is a job without qremap. */
struct solver {
    qremap_mpi *advice;
    qremap_job *job;
    bool asks;
    bool counts;
    double step_length;
    int rank;
    int age; /* steps since the latest remap */
};

static void work(double seconds)
{
    for (double end = MPI_Wtime() + seconds; MPI_Wtime() < end;)
        continue;
}

static bool should_remap(struct solver *solver)
{
    double load = 1000 + 0.2 * solver->rank * ++solver->age;
    if (solver->job)
        return qremap_step(solver->job, 1000 + 0.2 * solver->age, 1000 + 0.1 * solver->age);
    if (solver->counts)
        return qremap_mpi_end_step(solver->advice, 1e-3 * load * solver->step_length,
                                   (double[]){500, load - 500}, NULL);
    if (!solver->asks)
        return qremap_mpi_end_step(solver->advice, load, NULL, NULL);
    qremap_mpi_end_step(solver->advice, load, NULL,
                        &(struct qremap_step_options){.cannot_remap = true});
    return solver->age % REGRID_INTERVAL == 0 &&
           qremap_mpi_ask(solver->advice, load, REGRID_INTERVAL, QREMAP_UNKNOWN);
}

static void remap(struct solver *solver)
{
    double cost = REMAP_STEPS * solver->step_length;
    qremap_report_remap(solver->job, cost);
    qremap_mpi_weight(solver->advice);
    qremap_mpi_set_elapsed(solver->advice, cost);
    qremap_mpi_remapped(solver->advice);
    solver->age = 0;
}

/* The slowest rank's seconds for a step, with the calls around remaps but not the remaps. */
static double time_block(struct solver *solver)
{
    int steps = (int)ceil(block_seconds / solver->step_length);
    MPI_Barrier(MPI_COMM_WORLD);
    qremap_mpi_resume(solver->advice);
    qremap_resume(solver->job);
    double seconds = -MPI_Wtime();
    for (int step = 0; step < steps; step++) {
        work(solver->step_length);
        if (should_remap(solver))
            remap(solver);
    }
    seconds += MPI_Wtime();
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds / steps;
}

static int compare(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static double median(double values[ROUNDS])
{
    qsort(values, ROUNDS, sizeof *values, compare);
    return values[ROUNDS / 2];
}

static double added_share(const struct variant *variant, double step_length, int rank)
{
    struct solver bare = {.step_length = step_length};
    struct solver advised = {.asks = variant->asks,
                             .counts = variant->options.kinds != NULL,
                             .step_length = step_length,
                             .rank = rank};
    setenv("QREMAP_RULE", variant->rule ? variant->rule : "qremap", true);
    if (!variant->without_mpi)
        advised.advice = qremap_mpi_open(MPI_COMM_WORLD, "bench", &variant->options);
    else if (rank == 0)
        advised.job = qremap_open("bench", &variant->options);
    double bare_times[ROUNDS];
    double advised_times[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        bare_times[round] = time_block(&bare);
        advised_times[round] = time_block(&advised);
    }
    bool saved = qremap_mpi_close(advised.advice) == 0 || qremap_close(advised.job) == 0;
    if (!saved && rank == 0 && !variant->options.socket)
        errx(EXIT_FAILURE, "the daemon was lost, so the times would flatter the library");
    return median(advised_times) / median(bare_times) - 1;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank != 0 && !freopen("/dev/null", "w", stdout))
        err(EXIT_FAILURE, "/dev/null");
    size_t lengths = sizeof step_lengths / sizeof *step_lengths;
    printf("%-24s", "steps of");
    for (size_t i = 0; i < lengths; i++)
        printf("%7g ms", 1e3 * step_lengths[i]);
    for (size_t variant = 0; variant < sizeof variants / sizeof *variants; variant++) {
        printf("\n%-24s", variants[variant].name);
        for (size_t i = 0; i < lengths; i++)
            printf("%9.2f%%", 100 * added_share(&variants[variant], step_lengths[i], rank));
    }
    printf("\n");
    return MPI_Finalize();
}
