/*
 * An adaptive-mesh solver that can partition only at a regrid, and asks qremap whether to.
 * It makes one run for each POLICY:SEED, and prints the time that the run lost.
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
    "  -n      the steps of a run (1000)"

enum { REGRID_INTERVAL = 10 };
static const double counted_cell_seconds = 1e-4;

struct settings {
    bool counts;
    int extra_steps;
    int level;
    int steps;
};

struct run {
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
static double count_time(const struct run *run, int steps)
{
    double seconds = counted_cell_seconds * heat_cells(run->heat) * steps;
    qremap_mpi_set_elapsed(run->advice, seconds);
    return seconds;
}

/* Returns this rank's busy time. */
static double advance(struct run *run)
{
    if (run->settings.counts)
        return count_time(run, 1);
    heat_exchange(run->heat);
    double start = MPI_Wtime();
    heat_advance(run->heat, 0.8);
    return MPI_Wtime() - start;
}

static void partition(struct run *run)
{
    double start = MPI_Wtime();
    heat_partition(run->heat, run->weighted ? qremap_mpi_weight(run->advice) : 1);
    if (run->settings.counts) {
        run->partition_time += count_time(run, run->settings.extra_steps);
    } else {
        qremap_mpi_pause(run->advice); /* every regrid needs this, partitioned or not */
        double paused = MPI_Wtime();
        heat_connect(run->heat);
        start += MPI_Wtime() - paused;
        qremap_mpi_resume(run->advice);
        for (int step = 0; step < run->settings.extra_steps; step++)
            heat_advance(run->heat, 0);
        run->partition_time += over_ranks(MPI_MAX, MPI_Wtime() - start);
    }
    run->partitions++;
}

static bool should_partition(const struct run *run)
{
    double cells = heat_cells(run->heat);
    if (run->advice)
        return qremap_mpi_ask(run->advice, cells, REGRID_INTERVAL, QREMAP_UNKNOWN);
    return over_ranks(MPI_MAX, cells) > run->threshold * mean_over_ranks(cells);
}

static void solve(struct run *run)
{
    for (int step = 1; step <= run->settings.steps; step++) {
        run->busy[step - 1] = advance(run);
        qremap_mpi_step_only(run->advice, heat_cells(run->heat));
        if (step % REGRID_INTERVAL != 0 || step == run->settings.steps)
            continue;
        heat_regrid(run->heat, step);
        if (should_partition(run)) {
            partition(run);
            qremap_mpi_remapped(run->advice);
        } else if (!run->settings.counts) {
            heat_connect(run->heat);
            qremap_mpi_resume(run->advice); /* that was no part of the next step */
        }
    }
}

/* Lost time is that of the partitions, and of waiting for each step's slowest rank. */
static double lost_time(const struct run *run)
{
    double busy = 0;
    for (int step = 0; step < run->settings.steps; step++)
        busy += run->busy[step];
    MPI_Allreduce(MPI_IN_PLACE, run->busy, run->settings.steps, MPI_DOUBLE, MPI_MAX,
                  MPI_COMM_WORLD);
    double slowest = 0;
    for (int step = 0; step < run->settings.steps; step++)
        slowest += run->busy[step];
    return slowest - mean_over_ranks(busy) + mean_over_ranks(run->partition_time);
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
    struct run run = {.settings = settings,
                      .heat = heat_create(MPI_COMM_WORLD, settings.level, seed),
                      .weighted = strcmp(policy, "weights") == 0,
                      .busy = P4EST_ALLOC(double, settings.steps)};
    if (run.weighted || strcmp(policy, "qremap") == 0)
        run.advice = qremap_mpi_open(MPI_COMM_WORLD, "mesh",
                                     &(struct qremap_options){.steps = settings.steps});
    else
        run.threshold = threshold_of(policy);

    double start = MPI_Wtime();
    solve(&run);
    double seconds = MPI_Wtime() - start;
    qremap_mpi_close(run.advice);

    double lost = lost_time(&run);
    double conserved = settings.counts ? 1 : heat_conserved(run.heat);
    if (prints) {
        printf("%s:%d  %d partitions  %.6f s lost", policy, seed, run.partitions, lost);
        printf(settings.counts ? "\n" : "  %.3f s in all  %.9f of the heat kept\n", seconds,
               conserved);
    }
    P4EST_FREE(run.busy);
    heat_destroy(run.heat);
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
