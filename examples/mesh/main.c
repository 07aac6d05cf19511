/*
 * An adaptive-mesh solver that can partition only at a regrid, and asks qremap whether to.
 * It runs one job for each POLICY:SEED, and prints the time that it lost.
 */
#include <err.h>
#include <math.h>
#include <p4est.h>
#include <qremap/qremap-mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "heat.h"

#define USAGE                                                                                      \
    "usage: mesh [-c] [-d STEPS] [-l LEVEL] [-n STEPS] POLICY[:SEED]...\n"                         \
    "  POLICY  qremap; weights, which is qremap with its weights; always; never; or the\n"         \
    "          max / mean above which to partition, such as 1.1\n"                                 \
    "  -c      count cells and solve nothing, to try more ranks than there are cores\n"            \
    "  -d      a partition also costs this many steps, as when a solver must be set up again\n"    \
    "  -l      the finest level, from 5 to 14 (8)\n"                                               \
    "  -n      the steps of a job (1000)"

enum { REGRID_INTERVAL = 10 };
static const double counted_cell_seconds = 1e-4;

struct settings {
    bool counts;
    int extra_steps;
    int level;
    int steps;
};

struct job {
    struct settings settings;
    struct heat *heat;
    qremap_mpi *advice; /* NULL under a threshold, which every call accepts */
    bool weighted;
    double threshold;

    double *busy; /* this rank's seconds in each step */
    double partition_time;
    int partitions;
};

static double over_ranks(MPI_Op operation, double value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, operation, MPI_COMM_WORLD);
    return value;
}

static double mean_over_ranks(double value)
{
    int ranks = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    return over_ranks(MPI_SUM, value) / ranks;
}

/* The seconds of `steps` steps on this rank's cells, which qremap gets in place of the clock's. */
static double count_time(const struct job *job, int steps)
{
    double seconds = counted_cell_seconds * heat_cells(job->heat) * steps;
    qremap_mpi_set_elapsed(job->advice, seconds);
    return seconds;
}

/* Returns this rank's busy time. */
static double advance(struct job *job)
{
    if (job->settings.counts)
        return count_time(job, 1);
    heat_exchange(job->heat);
    double start = MPI_Wtime();
    heat_advance(job->heat, 0.8);
    return MPI_Wtime() - start;
}

static void partition(struct job *job)
{
    double start = MPI_Wtime();
    heat_partition(job->heat, job->weighted ? qremap_mpi_weight(job->advice) : 1);
    if (job->settings.counts) {
        job->partition_time += count_time(job, job->settings.extra_steps);
    } else {
        qremap_mpi_pause(job->advice); /* every regrid needs this, partitioned or not */
        double paused = MPI_Wtime();
        heat_connect(job->heat);
        start += MPI_Wtime() - paused;
        qremap_mpi_resume(job->advice);
        for (int step = 0; step < job->settings.extra_steps; step++)
            heat_advance(job->heat, 0);
        job->partition_time += over_ranks(MPI_MAX, MPI_Wtime() - start);
    }
    job->partitions++;
}

static bool should_partition(const struct job *job)
{
    double cells = heat_cells(job->heat);
    if (job->advice)
        return qremap_mpi_ask(job->advice, cells, REGRID_INTERVAL, QREMAP_UNKNOWN);
    return over_ranks(MPI_MAX, cells) > job->threshold * mean_over_ranks(cells);
}

static void solve(struct job *job)
{
    for (int step = 1; step <= job->settings.steps; step++) {
        job->busy[step - 1] = advance(job);
        qremap_mpi_end_step(job->advice, heat_cells(job->heat), NULL,
                            &(struct qremap_step_options){.cannot_remap = true});
        if (step % REGRID_INTERVAL != 0 || step == job->settings.steps)
            continue;
        heat_regrid(job->heat, step);
        if (should_partition(job)) {
            partition(job);
            qremap_mpi_remapped(job->advice);
        } else if (!job->settings.counts) {
            heat_connect(job->heat);
            qremap_mpi_resume(job->advice); /* that was no part of the next step */
        }
    }
}

/* Lost time is that of the partitions, and of waiting for each step's slowest rank. */
static double lost_time(const struct job *job)
{
    double busy = 0;
    for (int step = 0; step < job->settings.steps; step++)
        busy += job->busy[step];
    MPI_Allreduce(MPI_IN_PLACE, job->busy, job->settings.steps, MPI_DOUBLE, MPI_MAX,
                  MPI_COMM_WORLD);
    double slowest = 0;
    for (int step = 0; step < job->settings.steps; step++)
        slowest += job->busy[step];
    return slowest - mean_over_ranks(busy) + mean_over_ranks(job->partition_time);
}

static int integer_of(const char *text, long least, long most)
{
    char *end = NULL;
    long value = strtol(text, &end, 10);
    if (end == text || *end || value < least || value > most)
        errx(EXIT_FAILURE, "expected a number from %ld to %ld, not '%s'\n" USAGE, least, most,
             text);
    return (int)value;
}

static double threshold_of(const char *policy)
{
    if (strcmp(policy, "always") == 0 || strcmp(policy, "never") == 0)
        return *policy == 'a' ? 0 : HUGE_VAL;
    char *end = NULL;
    double threshold = strtod(policy, &end);
    if (*end || !(threshold >= 1))
        errx(EXIT_FAILURE, "unknown policy '%s'\n" USAGE, policy);
    return threshold;
}

static void make_run(struct settings settings, char *argument, bool prints)
{
    const char *policy = strsep(&argument, ":");
    int seed = argument ? integer_of(argument, 0, 1000000) : 0;
    struct job job = {.settings = settings,
                      .heat = heat_create(MPI_COMM_WORLD, settings.level, seed),
                      .weighted = strcmp(policy, "weights") == 0,
                      .busy = P4EST_ALLOC(double, settings.steps)};
    if (job.weighted || strcmp(policy, "qremap") == 0)
        job.advice = qremap_mpi_open(MPI_COMM_WORLD, "mesh",
                                     &(struct qremap_options){.steps = settings.steps});
    else
        job.threshold = threshold_of(policy);

    double start = MPI_Wtime();
    solve(&job);
    double seconds = MPI_Wtime() - start;
    qremap_mpi_close(job.advice);

    double lost = lost_time(&job);
    double conserved = settings.counts ? 1 : heat_conserved(job.heat);
    if (prints) {
        printf("%s:%d  %d partitions  %.6f s lost", policy, seed, job.partitions, lost);
        printf(settings.counts ? "\n" : "  %.3f s in all  %.9f of the heat kept\n", seconds,
               conserved);
    }
    P4EST_FREE(job.busy);
    heat_destroy(job.heat);
}

static struct settings read_settings(int argc, char **argv)
{
    struct settings settings = {.level = 8, .steps = 1000};
    for (int option; (option = getopt(argc, argv, "cd:l:n:")) != -1;) {
        if (option == 'c')
            settings.counts = true;
        else if (option == 'd')
            settings.extra_steps = integer_of(optarg, 0, 1000000);
        else if (option == 'l')
            settings.level = integer_of(optarg, 5, 14);
        else if (option == 'n')
            settings.steps = integer_of(optarg, 1, 100000000);
        else
            errx(EXIT_FAILURE, USAGE);
    }
    if (optind == argc)
        errx(EXIT_FAILURE, USAGE);
    return settings;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    struct settings settings = read_settings(argc, argv);
    sc_init(MPI_COMM_WORLD, 0, 0, NULL, SC_LP_ERROR);
    p4est_init(NULL, SC_LP_ERROR);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = optind; i < argc; i++)
        make_run(settings, argv[i], rank == 0);
    sc_finalize();
    return MPI_Finalize();
}
