/* What a remap costs: guessed, remembered, then measured. */
#include "advisor/price.h"

#include "advisor/memory.h"

static const double UNKNOWN_COST_STEPS = 2;
static const double MIGRATION_MEMORY = 0.95; /* kept at each remap */
static const double MIGRATION_DOUBT = 0.015; /* in squared relative changes */
static const double MIGRATION_MOST = 0.9;    /* of the whole cost */

static bool similar(double a, double b)
{
    return a < 2 * b && b < 2 * a;
}

void price_expect(struct price *price, const double *memory, double balanced_step)
{
    /* One measurement alone may have been a wild one, and no remap would follow to correct it. */
    bool known = memory[MEMORY_COSTS_SEEN] >= 2;
    double remembered = known ? recall(memory, MEMORY_COST, 0) * balanced_step : 0;
    bool guess_is_new = !similar(price->guess, recall(memory, MEMORY_GUESS, 0) * balanced_step);
    if (price->guess > 0 && (guess_is_new || !known))
        price->usual = price->guess;
    else
        price->usual = known ? remembered : UNKNOWN_COST_STEPS * balanced_step;
    price->usual = as_duration(price->usual);
    price->before[0] = known ? price->usual : 0;
    price->before[1] = remembered;
}

static double relative_change(double from, double to)
{
    return 2 * (to - from) / (fabs(to) + fabs(from) + SHORTEST_DURATION);
}

static void learn_migration(const struct price *price, double *memory, double cost, double loss)
{
    double x = relative_change(price->last_loss, loss), y = relative_change(price->last_cost, cost);
    accumulate(memory, MEMORY_MIGRATION_XY, MIGRATION_MEMORY, x * y);
    accumulate(memory, MEMORY_MIGRATION_XX, MIGRATION_MEMORY, x * x);
    accumulate(memory, MEMORY_MIGRATION_YY, MIGRATION_MEMORY, y * y);
}

void price_measure(struct price *price, double *memory, double balanced_step, double cost,
                   double loss)
{
    cost = as_duration(cost);
    if (price->last_cost > 0)
        learn_migration(price, memory, cost, loss);
    price->last_cost = cost;
    price->last_loss = loss;
    if (price->before[0] == 0)
        price->usual = price->before[0] = cost;
    else
        price->usual = running_median(price->before, cost);
    accumulate(memory, MEMORY_COSTS_SEEN, 1, 1);
    memory[MEMORY_COST] = price->usual / balanced_step;
    memory[MEMORY_GUESS] = price->guess / balanced_step;
}

/* The slope counts only as far as it explains the changes in cost, which may be noise. */
double price_fixed(const struct price *price, const double *memory)
{
    double xy = recall(memory, MEMORY_MIGRATION_XY, 0);
    double slope = xy / (recall(memory, MEMORY_MIGRATION_XX, 0) + MIGRATION_DOUBT);
    double explained = slope * xy / (recall(memory, MEMORY_MIGRATION_YY, 0) + MIGRATION_DOUBT);
    return price->usual * (1 - fmin(slope * explained, MIGRATION_MOST));
}
