/*
 * A 2-D particle-in-cell program. Clouds of plasma drift through a thin background, and nobody has
 * said what a cell, a particle or a collision costs. Every policy computes the same result.
 */
#include <inttypes.h>
#include <limits.h>
#include <qremap/qremap-mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "domain.h"
#include "patch.h"

static const char usage[] =
    "Usage: mpirun pic POLICY [STEPS [PATCHES [SEED]]]\n"
    "  qremap                             remap when, and with the weights that, qremap advises\n"
    "  rule:EVERY:RATIO:CELL:COLLISION    every so many steps, if max/mean is above the ratio,\n"
    "                                     with these weights, where a particle weighs 1\n"
    "  timed:EVERY:RATIO:CELL:COLLISION   the same, with each rank's weights scaled by its timer\n"
    "PATCHES is a power of two, from 512 to 1048576.\n";

struct rule {
    bool timed;
    int every;
    double ratio;
    double weights[KINDS];
};

struct outcome {
    double start;
    double busy; /* this rank's seconds */
    int remaps;
};

/* Setting up is not timed, under any policy. */
static struct outcome set_up(struct domain *domain, const double weights[KINDS])
{
    domain_remap(domain, weights);
    MPI_Barrier(MPI_COMM_WORLD);
    return (struct outcome){.start = MPI_Wtime()};
}

static struct outcome run_with_qremap(struct domain *domain, int steps)
{
    double counts[KINDS], weights[KINDS];
    struct qremap_options options = {.kinds = "cells,particles,collisions"};
    qremap_mpi *advice = qremap_mpi_open(MPI_COMM_WORLD, "pic", &options);
    qremap_mpi_item_weights(advice, weights);
    struct outcome outcome = set_up(domain, weights);
    qremap_mpi_resume(advice); /* the first mapping is no part of a step */

    for (int step = 0; step < steps; step++) {
        double busy = domain_step(domain);
        outcome.busy += busy;
        domain_count(domain, counts);
        if (qremap_mpi_end_step(advice, busy, counts, NULL)) {
            qremap_mpi_item_weights(advice, weights);
            domain_remap(domain, weights);
            qremap_mpi_remapped(advice);
            outcome.remaps++;
        }
    }
    qremap_mpi_close(advice);
    return outcome;
}

static double mean_over_ranks(double value)
{
    int ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return value / ranks;
}

static double max_over_ranks(double value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return value;
}

/* Returns whether it remapped. `busy` covers the steps since the previous check. */
static bool apply_rule(struct domain *domain, const struct rule *rule, double busy)
{
    double counts[KINDS], weights[KINDS], weight = 0;
    domain_count(domain, counts);
    for (int kind = 0; kind < KINDS; kind++)
        weight += rule->weights[kind] * counts[kind];
    double load = rule->timed ? busy : weight;
    double most = max_over_ranks(load);
    if (most <= rule->ratio * mean_over_ranks(load))
        return false;
    for (int kind = 0; kind < KINDS; kind++)
        weights[kind] = weight > 0 ? rule->weights[kind] * load / weight : 0;
    domain_remap(domain, weights);
    return true;
}

static struct outcome run_with_rule(struct domain *domain, int steps, const struct rule *rule)
{
    struct outcome outcome = set_up(domain, rule->weights);
    double checked = 0;
    for (int step = 1; step <= steps; step++) {
        outcome.busy += domain_step(domain);
        if (step % rule->every == 0 && step < steps) {
            outcome.remaps += apply_rule(domain, rule, outcome.busy - checked);
            checked = outcome.busy;
        }
    }
    return outcome;
}

/* Without a rule, qremap advises. The time lost is all that the mean rank was not busy. */
static void run(const struct rule *rule, int steps, int patches, int seed)
{
    struct domain *domain = domain_create(patches, seed);
    struct outcome outcome =
        rule ? run_with_rule(domain, steps, rule) : run_with_qremap(domain, steps);
    double seconds = max_over_ranks(MPI_Wtime() - outcome.start);
    double lost = seconds - mean_over_ranks(outcome.busy);
    uint64_t checksum = domain_checksum(domain);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        printf("seconds %.6f lost %.6f remaps %d checksum %016" PRIx64 "\n", seconds, lost,
               outcome.remaps, checksum);
    domain_destroy(domain);
}

/* Reads a number from 0 to INT_MAX and the character after it, or returns -1. */
static double read_number(const char **text, char follower)
{
    char *end = NULL;
    double number = strtod(*text, &end);
    if (end == *text || *end != follower || !(number >= 0 && number <= INT_MAX))
        return -1;
    *text = follower ? end + 1 : end;
    return number;
}

static bool parse_rule(const char *text, struct rule *rule)
{
    rule->timed = strncmp(text, "timed:", strlen("timed:")) == 0;
    if (!rule->timed && strncmp(text, "rule:", strlen("rule:")) != 0)
        return false;
    text = strchr(text, ':') + 1;
    rule->every = (int)read_number(&text, ':');
    rule->ratio = read_number(&text, ':');
    rule->weights[CELL] = read_number(&text, ':');
    rule->weights[PARTICLE] = 1;
    rule->weights[COLLISION] = read_number(&text, '\0');
    return rule->every > 0 && rule->ratio >= 0 && rule->weights[CELL] >= 0 &&
           rule->weights[COLLISION] >= 0;
}

static int parse_count(const char *text)
{
    return (int)read_number(&text, '\0');
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    struct rule rule;
    bool advised = argc > 1 && strcmp(argv[1], "qremap") == 0;
    int steps = argc > 2 ? parse_count(argv[2]) : 2000;
    int patches = argc > 3 ? parse_count(argv[3]) : TILE_WIDTH * TILE_HEIGHT;
    int seed = argc > 4 ? parse_count(argv[4]) : 1;
    bool valid = argc > 1 && argc <= 5 && (advised || parse_rule(argv[1], &rule)) && steps > 0 &&
                 patches >= TILE_WIDTH * TILE_HEIGHT && patches <= 1 << 20 &&
                 (patches & (patches - 1)) == 0 && seed >= 0;
    if (valid)
        run(advised ? NULL : &rule, steps, patches, seed);
    else
        fputs(usage, stderr);
    MPI_Finalize();
    return valid ? EXIT_SUCCESS : EXIT_FAILURE;
}
