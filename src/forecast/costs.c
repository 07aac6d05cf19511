#include "forecast/costs.h"

#include <math.h>
#include <string.h>

enum { MOST_ROUNDS = 4 };

static const double USUAL_NOISE = 0.05 * 0.05;
static const double LEAST_NOISE = 0.001 * 0.001;
static const double USUAL_SCATTER[COMPARISONS] = {1, 0.05 * 0.05};
static const double USUAL_ROWS = 2; /* what those are worth */
static const double TAIL = 2;       /* the degrees of freedom of Student's t */
static const double USUAL_OVERHEAD = 0.01, OVERHEAD_STRENGTH = 0.1, MISFIT_STRENGTH = 4;
static const double STANDING_OUT = 6;   /* in variances, for one rank */
static const double MOST_CONFLICT = 4;  /* in variances, for each term */
static const double LEAST_START = 0.01; /* of the prior's mode, so that no fit is stuck far off */
static const double SETTLED = 0.03, STEADY_SCATTER = 4, NEAR = 2; /* of the fit, in one round */
static const double KEPT = 0.8;        /* of the evidence, at each cycle */
static const double LEAST_ERROR = 0.1; /* of a cost from another job */

struct costs costs_recall(const struct forecast_kinds *kinds, const double memory[FORECAST_MEMORY])
{
    struct costs costs = {.learned = true, .model = {kinds->count + 1, .noise = USUAL_NOISE}};
    for (unsigned kind = 0; kind < kinds->count; kind++) {
        struct remembered_kind known;
        costs.learned &= forecast_recall(memory, kinds->names[kind], &known);
        double cost = known.cost > 0 ? clamp(known.cost, TINY_AMOUNT, 1 / TINY_AMOUNT) : 0;
        costs.model.costs[kind] = cost;
        costs.errors[kind] = clamp(known.error, LEAST_ERROR, 1);
        costs.counts[kind] = bounded(known.count);
        double row[FIT_TERMS] = {0};
        row[kind] = cost > 0 ? 1 / cost : 0;
        fit_add_row(&costs.evidence, kinds->count, row, cost > 0,
                    1 / (costs.errors[kind] * costs.errors[kind]) - 1);
    }
    costs.learned &= dot(costs.model.costs, costs.counts, kinds->count) > 0;
    return costs;
}

void costs_remember(const struct costs *costs, const struct forecast_kinds *kinds,
                    double memory[FORECAST_MEMORY])
{
    for (unsigned kind = kinds->count; kind-- > 0;) {
        struct remembered_kind known;
        forecast_recall(memory, kinds->names[kind], &known);
        forecast_remember(memory,
                          &(struct remembered_kind){known.name, costs->model.costs[kind],
                                                    costs->errors[kind], costs->counts[kind]});
    }
}

/* The costs */

/* Adds a rank's mean step, so that `steps` counts the ranks. */
static void add_mean_step(struct block *total, const struct samples *samples)
{
    for (unsigned i = 0; i < samples->count; i++) {
        total->seconds += samples->blocks[i].seconds / samples->count;
        for (unsigned term = 0; term < FIT_TERMS; term++)
            total->counts[term] += samples->blocks[i].counts[term] / samples->count;
    }
    total->steps += samples->count > 0;
}

/*
 * Before any data, the kinds take equal shares of the time. Hardware and clock rates change, so of
 * earlier costs only the proportions hold.
 */
static struct fit_prior start_fit(struct costs *costs)
{
    struct cost_model *model = &costs->model;
    unsigned kinds = model->terms - 1, present = 0, known = 0;
    for (unsigned kind = 0; kind < kinds; kind++) {
        present += costs->counts[kind] > 0;
        known += costs->counts[kind] > 0 && model->costs[kind] > 0;
    }
    double scale = known == 0 ? 1
                              : model->mean_seconds * known / present /
                                    dot(model->costs, costs->counts, model->terms);
    fit_rescale(&costs->evidence, model->terms, model->costs, scale);

    /* Once remaps have evened the seconds, an overhead would explain away any misfit. */
    double overhead_strength = OVERHEAD_STRENGTH + MISFIT_STRENGTH * costs->unsteady * costs->ranks;
    struct fit_prior prior;
    for (unsigned term = 0; term <= kinds; term++) {
        double share = term < kinds ? 1.0 / present : USUAL_OVERHEAD;
        double *cost = &model->costs[term];
        *cost *= scale;
        prior.strength[term] = term < kinds ? 1 : overhead_strength;
        prior.mode[term] = costs->counts[term] > 0
                               ? share * model->mean_seconds / costs->counts[term]
                           : *cost > 0 ? *cost
                                       : 1;
        *cost = *cost > 0 ? *cost : prior.mode[term];
    }
    return prior;
}

/* A row of Gauss and Newton's method, for the difference of two misfits. */
static void add_row(struct fit *fit, const struct cost_model *model, const struct misfit *misfit,
                    const struct misfit *from, double weight)
{
    double row[FIT_TERMS], scale = 1 / greater(1 + from->excess, 1);
    for (unsigned term = 0; term < model->terms; term++)
        row[term] = misfit->gradient[term] - from->gradient[term];
    double target = dot(row, model->costs, model->terms) + scale * (misfit->excess - from->excess);
    fit_add_row(fit, model->terms, row, target, weight);
}

void costs_add_rank(const struct costs *costs, const struct rank_costs *rank,
                    struct cost_sums *sums)
{
    const struct samples *samples = &rank->samples;
    const struct cost_model *model = &costs->model;
    add_mean_step(&sums->total, samples);
    if (samples->count == 0 || costs->ranks == 0)
        return;
    struct cycle_misfit cycle;
    samples_compare(samples, model, &cycle);
    sums->jitter += cycle.jitter;
    double scale = greater(1 + cycle.mean.excess, 1);
    for (unsigned i = 0; i < samples->count; i++)
        add_row(&sums->fits[WITHIN_RANKS], model, &cycle.blocks[i], &cycle.mean,
                scale * scale * cycle.precisions[i]);
    sums->fits[WITHIN_RANKS].rows--; /* for the mean */
    add_row(&sums->fits[BETWEEN_RANKS], model, &cycle.mean, &(struct misfit){0},
            (TAIL + 1) / (TAIL + cycle.mean.excess * cycle.mean.excess / costs->scatter));
}

static double scatter_of(const struct cost_sums *sums, unsigned comparison,
                         const struct cost_model *model)
{
    const struct fit *fit = &sums->fits[comparison];
    double scatter =
        (fit_squares(fit, model->terms, model->costs) + USUAL_ROWS * USUAL_SCATTER[comparison]) /
        (fit->rows + USUAL_ROWS);
    return comparison == WITHIN_RANKS ? greater(scatter, 1) : scatter;
}

static bool is_near(double a, double b, double factor)
{
    return a < factor * b && b < factor * a;
}

static void start_near(double *costs, unsigned terms, const struct fit_prior *prior)
{
    for (unsigned term = 0; term < terms; term++)
        costs[term] =
            clamp(costs[term], LEAST_START * prior->mode[term], prior->mode[term] / LEAST_START);
}

/* Fits the costs to this cycle alone. Returns whether the ranks' weights in that fit still hold. */
static bool fit_cycle(struct costs *costs, const struct fit_prior *prior,
                      const struct cost_sums *sums)
{
    struct cost_model *model = &costs->model;
    const struct fit *between = &sums->fits[BETWEEN_RANKS];
    double before = fit_squares(between, model->terms, model->costs), scatter = costs->scatter;
    costs->evidence = (struct fit){0};
    for (unsigned i = 0; i < COMPARISONS; i++)
        fit_add(&costs->evidence, &sums->fits[i], 1 / scatter_of(sums, i, model));
    start_near(model->costs, model->terms, prior);
    fit_solve(&costs->evidence, model->terms, prior, model->costs, costs->errors);
    costs->scatter = scatter_of(sums, BETWEEN_RANKS, model);
    double gained = before - fit_squares(between, model->terms, model->costs);
    return gained < SETTLED * SETTLED * between->rows &&
           is_near(scatter, costs->scatter, STEADY_SCATTER);
}

/* Earlier cycles count too, unless no costs suit both them and this one. */
static void join(struct costs *costs, struct costs *earlier, const struct fit_prior *prior)
{
    unsigned terms = costs->model.terms;
    double apart = KEPT * fit_squares(&earlier->evidence, terms, earlier->model.costs) +
                   fit_squares(&costs->evidence, terms, costs->model.costs);
    struct fit both = costs->evidence;
    fit_add(&both, &earlier->evidence, KEPT);
    fit_solve(&both, terms, prior, earlier->model.costs, earlier->errors);
    if (!(fabs(fit_squares(&both, terms, earlier->model.costs) - apart) < MOST_CONFLICT * terms))
        return;
    costs->evidence = both;
    memcpy(costs->model.costs, earlier->model.costs, sizeof costs->model.costs);
    memcpy(costs->errors, earlier->errors, sizeof costs->errors);
}

enum fit_state costs_refit(struct costs *costs, const struct costs *earlier,
                           const struct cost_sums *sums, unsigned round)
{
    struct cost_model *model = &costs->model;
    const struct block *total = &sums->total;
    if (total->seconds == 0 || dot(total->counts, total->counts, model->terms - 1) == 0)
        return FIT_EMPTY;
    struct costs start = *earlier;
    start.ranks = total->steps;
    start.model.mean_seconds = total->seconds / total->steps;
    for (unsigned term = 0; term < model->terms; term++)
        start.counts[term] = total->counts[term] / total->steps;
    struct fit_prior prior = start_fit(&start);
    if (round == 0 &&
        !(is_near(model->mean_seconds, start.model.mean_seconds, NEAR) &&
          is_near(dot(model->costs, start.counts, model->terms), model->mean_seconds, NEAR))) {
        *costs = start;
        costs->scatter = model->noise = 1; /* or costs that are far off would pick their outliers */
        start_near(model->costs, model->terms, &prior);
        return FIT_UNSETTLED;
    }
    bool settled = fit_cycle(costs, &prior, sums);
    model->noise = clamp((sums->jitter + USUAL_ROWS * earlier->model.noise) /
                             (sums->fits[WITHIN_RANKS].rows + USUAL_ROWS),
                         LEAST_NOISE, 1);
    if (!settled && round + 1 < MOST_ROUNDS)
        return FIT_UNSETTLED;

    join(costs, &start, &prior);
    costs->learned = true;
    costs->ranks = start.ranks;
    model->mean_seconds = start.model.mean_seconds;
    for (unsigned term = 0; term < model->terms; term++) {
        costs->counts[term] = start.counts[term];
        model->costs[term] *= earlier->model.costs[term] > 0 || start.counts[term] > 0;
    }
    return FIT_DONE;
}

/* What they miss */

static double by_chance(const struct costs *costs)
{
    return STANDING_OUT + 2 * log(costs->ranks);
}

void costs_add_excess(const struct costs *costs, struct rank_costs *rank, struct excess_sums *sums)
{
    rank->score = INFINITY;
    if (rank->samples.count == 0)
        return;
    struct cycle_misfit cycle;
    samples_compare(&rank->samples, &costs->model, &cycle);
    rank->excess = cycle.level;
    rank->score = cycle.level * cycle.level / cycle.variance + TINY_AMOUNT;
    sums->squares += cycle.level * cycle.level - cycle.variance;
    sums->scores += lesser(rank->score, by_chance(costs));
    sums->changes += fabs(cycle.level - rank->samples.previous_excess);
}

/* An excess counts if the ranks differ by more than noise, or it stands out beyond chance. */
void costs_shrink_excesses(struct costs *costs, const struct excess_sums *sums,
                           struct rank_costs *ranks, size_t count)
{
    costs->missed = sqrt(greater(sums->squares, 0) / costs->ranks);
    costs->unsteady = sums->changes / costs->ranks;
    double by_noise = costs->ranks + sqrt(2 * costs->ranks); /* the mean, and a deviation more */
    double doubt = lesser(by_noise / sums->scores, 1), chance = by_chance(costs);
    for (struct rank_costs *rank = ranks; rank < ranks + count; rank++)
        rank->excess *= 1 - lesser(doubt, pow(chance / rank->score, 2));
}
