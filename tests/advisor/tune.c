/*
 * Usage: tune GENERATIONS
 * Searches for better fitted numbers than those of advisor/tuning.h, by an evolution strategy, and
 * prints them.
 */
#include <stdio.h>
#include <stdlib.h>

#include "families.h"
#include "score.h"
#include "varied.h"

#define ROW(name, value) {#name, &(name), value},
static const struct {
    const char *name;
    double *variable;
    double start;
} CONSTANTS[] = {ADVISOR_FITTED(ROW)};

enum { COUNT = sizeof CONSTANTS / sizeof *CONSTANTS, CANDIDATES = 14, PARENTS = 5 };
enum { RANDOM_CASES = 300, MOST_CASES = 1000 };

static struct scored_case *cases[MOST_CASES];
static size_t case_count;

static void add_invented_cases(struct random *random)
{
    for (const struct situation *situation = situations_for_tuning; situation->name; situation++)
        for (int cost = 0; cost < COSTS; cost++)
            cases[case_count++] = case_create(situation_traits(situation, situation_costs[cost]),
                                              random_bits(random));
    for (int i = 0; i < RANDOM_CASES; i++)
        cases[case_count++] = case_create(random_traits(random, AWKWARD), random_bits(random));
}

struct candidate {
    double logs[COUNT]; /* of each constant over its starting value */
    double loss;
};

static void adopt(const struct candidate *candidate)
{
    for (size_t i = 0; i < COUNT; i++)
        *CONSTANTS[i].variable = CONSTANTS[i].start * exp(candidate->logs[i]);
}

/* Trained profiles count most, and bad cases and training that harms count extra. */
static double loss_of(const struct candidate *candidate)
{
    double loss = 0;
    adopt(candidate);
    for (size_t i = 0; i < case_count; i++) {
        struct score score = case_score(cases[i], LEARNS_ALL);
        loss += log(score.warm) + 0.4 * log(score.cold) + 2 * fmax(log(score.warm / 1.08), 0) +
                fmax(log(score.warm / score.cold), 0);
    }
    return loss / (double)case_count;
}

static int by_loss(const void *a, const void *b)
{
    double first = ((const struct candidate *)a)->loss,
           second = ((const struct candidate *)b)->loss;
    return (first > second) - (first < second);
}

/* Candidates come in opposite pairs, and the centre moves towards the mean of the best. */
static void evolve(struct candidate *centre, double spread, struct random *random)
{
    struct candidate candidates[CANDIDATES];
    for (int c = 0; c < CANDIDATES; c++) {
        for (size_t i = 0; i < COUNT; i++) {
            bool is_share = CONSTANTS[i].start > 0.75 && CONSTANTS[i].start < 1;
            candidates[c].logs[i] =
                c % 2 ? 2 * centre->logs[i] - candidates[c - 1].logs[i]
                      : centre->logs[i] + spread * (is_share ? 0.25 : 1) * random_normal(random);
        }
        candidates[c].loss = loss_of(&candidates[c]);
    }
    qsort(candidates, CANDIDATES, sizeof *candidates, by_loss);
    for (size_t i = 0; i < COUNT; i++) {
        double step = 0;
        for (int c = 0; c < PARENTS; c++)
            step += (candidates[c].logs[i] - centre->logs[i]) / PARENTS;
        centre->logs[i] += step;
    }
}

int main(int argc, char **argv)
{
    long generations = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    if (generations < 1) {
        fputs("usage: tune GENERATIONS \n", stderr);
        return EXIT_FAILURE;
    }
    struct random random = {2};
    add_invented_cases(&random);

    struct candidate centre = {0};
    for (long generation = 0; generation < generations; generation++) {
        fprintf(stderr, "generation %ld: %.5f\n", generation, loss_of(&centre));
        /* New exploration draws, so that no constant is fitted to one set of them. */
        for (size_t i = 0; i < case_count; i++)
            for (int run = 0; run < ALL_RUNS; run++)
                cases[i]->runs[run].exploration_seed = random_bits(&random);
        evolve(&centre, 0.3 - 0.15 * (double)generation / (double)generations, &random);
    }
    adopt(&centre);
    for (size_t i = 0; i < COUNT; i++)
        printf("NUMBER(%s, %.3g)\n", CONSTANTS[i].name, *CONSTANTS[i].variable);
    return EXIT_SUCCESS;
}
