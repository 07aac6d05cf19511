/*
 * Makes the collective calls in a seeded, random order, on ranks that drift apart, and fails if
 * they disagree. Its jobs end in each phase of an exchange, in the way that the argument names:
 *
 *     mixed close|close_local|after_finalize|never
 */
#include <qremap/qremap-mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/random.h"

enum { JOBS = 10, CALLS = 150, KINDS = 2 };

struct ranks {
    struct random all, own; /* the first draws the same on every rank */
    int rank;
};

/* Rank 0 is always the busiest, so that remaps are advised. */
static int step(qremap_mpi *job, struct ranks *ranks, struct qremap_step_options options)
{
    double counts[KINDS] = {100, 100 * random_uniform(&ranks->own) + 300 * (ranks->rank == 0)};
    options.seconds = 1e-4 * (counts[0] + counts[1]);
    double load = random_uniform(&ranks->own) < 0.05 ? QREMAP_NO_LOAD : options.seconds;
    return qremap_mpi_end_step(job, load, counts, &options);
}

static int call(qremap_mpi *job, struct ranks *ranks)
{
    double weights[KINDS];
    switch (random_bits(&ranks->all) % 30) {
    case 0:
        return qremap_mpi_ask(job, 1 + ranks->rank, 5, QREMAP_UNKNOWN);
    case 1:
        return qremap_mpi_ask_plan(job, 0.01);
    case 2:
        return qremap_mpi_item_weights(job, weights);
    case 3:
        return qremap_mpi_weight(job) > 0;
    case 4:
        qremap_mpi_remapped(job);
        return 0;
    case 5:
        return step(job, ranks, (struct qremap_step_options){.steps = 30});
    case 6:
        return step(job, ranks, (struct qremap_step_options){.steps = 3});
    default:
        return step(
            job, ranks,
            (struct qremap_step_options){.cannot_remap = random_uniform(&ranks->all) < 0.2});
    }
}

static bool all_agree(const int answers[JOBS * CALLS])
{
    static int first[JOBS * CALLS];
    memcpy(first, answers, sizeof first);
    MPI_Bcast(first, JOBS * CALLS, MPI_INT, 0, MPI_COMM_WORLD);
    return memcmp(first, answers, sizeof first) == 0;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const char *ending = argv[1];
    struct ranks ranks = {.all = {1}};
    MPI_Comm_rank(MPI_COMM_WORLD, &ranks.rank);
    ranks.own.state = 2 + (uint64_t)ranks.rank;

    static int answers[JOBS * CALLS];
    qremap_mpi *jobs[JOBS];
    int advised = 0;
    for (int job = 0; job < JOBS; job++) {
        jobs[job] = qremap_mpi_open(MPI_COMM_WORLD, "mixed",
                                    &(struct qremap_options){.kinds = "cells,particles"});
        for (int i = 0; i < CALLS; i++)
            answers[job * CALLS + i] =
                2 * (int)qremap_mpi_source(jobs[job]) + call(jobs[job], &ranks);
        for (int i = 0; i < job; i++)
            advised += step(jobs[job], &ranks, (struct qremap_step_options){0});
        if (strcmp(ending, "close") == 0)
            qremap_mpi_close(jobs[job]);
        else if (strcmp(ending, "close_local") == 0)
            qremap_mpi_close_local(jobs[job]);
    }
    bool agree = all_agree(answers);
    MPI_Finalize();
    for (int job = 0; job < JOBS && strcmp(ending, "after_finalize") == 0; job++)
        qremap_mpi_close(jobs[job]);
    if (ranks.rank == 0)
        printf("%d\n", advised);
    return !agree;
}
