/*
 * Usage: parts CASES [SEED]
 * Prints what each part of the advisor earns, on random applications that are drawn afresh unless a
 * seed is given. Figures are lost time over that of the best rule for the case.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "families.h"
#include "score.h"
#include "varied.h"

/* Added to both sides of a ratio, so that a job which loses next to nothing does not dominate. */
static const double NEGLIGIBLE = 0.01; /* of its run time */
static const double POOR = 1.5;

static const struct part PARTS[] = {
    {"Smoothing", {{&SMOOTHING, 0}}},
    {"The usual cycle", {{&PRESENT_WEIGHT, 1}, {&START_WEIGHT, 1}, {&FRESH_WEIGHT, 1}}},
    {"The standard error", {{&MARGIN_NOISE, 0}}},
    {"Exploration", {{&EXPLORATION, 0}}},
    {"Hidden imbalance", {{&HIDDEN_NOISE, ENDLESS}}},
    {"The work's trend", {{&TREND_STEPS, ENDLESS}}},
    {"Cost by imbalance", {{&LEAST_FIXED_SHARE, 1}}},
    {"Partial remaps", {{&LEAST_PARTIAL, ENDLESS}}},
    {"Keeping the first mapping", {{&PATIENCE, 0}}},
    {"Trials", {{&STANDING_TRIAL, ENDLESS}, {&LATER_TRIAL, ENDLESS}}},
    {"The deadline", {{&DEADLINE, ENDLESS}}},
    {"The budget", {{&CREDIT, ENDLESS}}}};

enum { MENON, STOP_AT_RISE, WHOLE, ROWS_OF_LEARNING = 4, FIRST_PART = WHOLE + ROWS_OF_LEARNING };
enum { ROWS = FIRST_PART + sizeof PARTS / sizeof *PARTS };

static const char *const TITLES[] = {"Menon's rule",    "Stop-At-Rise",     "The advisor",
                                     "Its table alone", "Its memory alone", "Neither"};

static struct score score_row(const struct scored_case *scored, int row)
{
    if (row < WHOLE) {
        double ratio = (row == MENON ? scored->menon : scored->stop_at_rise) / scored->best_rule;
        return (struct score){ratio, ratio};
    }
    switch_off(row < FIRST_PART ? NULL : &PARTS[row - FIRST_PART]);
    return case_score(scored, row < FIRST_PART ? (enum learned)(row - WHOLE) : LEARNS_ALL);
}

int main(int argc, char **argv)
{
    long cases = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    if (cases < 1) {
        fputs("usage: parts CASES [SEED]\n", stderr);
        return EXIT_FAILURE;
    }
    long seed = argc > 2 ? strtol(argv[2], NULL, 10) : time(NULL);
    struct random random = {(uint64_t)seed};
    struct {
        double cold, warm, poor;
        double squares; /* of the changes from the whole advisor */
    } sums[ROWS] = {0};
    for (long number = 0; number < cases; number++) {
        struct traits traits = random_traits(&random, AWKWARD);
        struct scored_case *scored = case_create(traits, random_bits(&random));
        double added = NEGLIGIBLE * traits.steps * (ALL_RUNS - TRAINING_RUNS) / scored->best_rule;
        double whole = 0;
        for (int row = 0; row < ROWS; row++) {
            struct score score = score_row(scored, row);
            double cold = log((score.cold + added) / (1 + added));
            double warm = log((score.warm + added) / (1 + added));
            whole = row <= WHOLE ? cold + warm : whole;
            sums[row].cold += cold / (double)cases;
            sums[row].warm += warm / (double)cases;
            sums[row].poor += (warm > log(POOR)) / (double)cases;
            sums[row].squares += pow((cold + warm - whole) / 2 / (double)cases, 2);
        }
        case_destroy(scored);
    }
    printf("%ld applications, seed %ld\n\n", cases, seed);
    printf("| | First job | After five | Then above %g | Standard error of the change |\n", POOR);
    for (int row = 0; row < ROWS; row++)
        printf("| %s%s | %.3f | %.3f | %.1f%% | %.3f |\n", row < FIRST_PART ? "" : "Off: ",
               row < FIRST_PART ? TITLES[row] : PARTS[row - FIRST_PART].name, exp(sums[row].cold),
               exp(sums[row].warm), 100 * sums[row].poor, sqrt(sums[row].squares));
    return EXIT_SUCCESS;
}
