#include "forecast/costs.h"

#include <math.h>
#include <string.h>

/* Each has a scatter of its own. A slow rank spoils only the second. */
enum { WITHIN_RANKS, BETWEEN_RANKS, COMPARISONS };
enum { ROUNDS = 3 };

static const double USUAL_NOISE = 0.05 * 0.05;
static const double LEAST_NOISE = 0.001 * 0.001;
static const double USUAL_SCATTER[COMPARISONS] = {1, 0.05 * 0.05};
static const double USUAL_ROWS = 2; /* what those are worth */
static const double TAIL = 2;       /* the degrees of freedom of Student's t */
static const double USUAL_OVERHEAD = 0.01, OVERHEAD_STRENGTH = 0.1, MISFIT_STRENGTH = 4;
static const double STANDING_OUT = 6;   /* in variances, for one rank */
static const double MOST_CONFLICT = 4;  /* in variances, for each term */
static const double LEAST_START = 0.01; /* of the prior's mode, so that no fit is stuck far off */
static const double KEPT = 0.8;         /* of the evidence, at each cycle */
static const double LEAST_ERROR = 0.1;  /* of a cost from another job */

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
        fit_add_row(&costs.evidence, kinds->count, row, cost > 0, pow(costs.errors[kind], -2) - 1);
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
static void add_rank(struct block *total, const struct samples *samples)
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

struct comparisons {
    struct fit fits[COMPARISONS];
    double jitter;
};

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

static void compare_rank(struct comparisons *sums, const struct samples *samples,
                         const struct cost_model *model, double scatter)
{
    struct cycle_misfit cycle;
    samples_compare(samples, model, &cycle);
    sums->jitter += cycle.jitter;
    double scale = greater(1 + cycle.mean.excess, 1);
    for (unsigned i = 0; i < samples->count; i++)
        add_row(&sums->fits[WITHIN_RANKS], model, &cycle.blocks[i], &cycle.mean,
                scale * scale * cycle.precisions[i]);
    sums->fits[WITHIN_RANKS].rows--; /* for the mean */
    add_row(&sums->fits[BETWEEN_RANKS], model, &cycle.mean, &(struct misfit){0},
            (TAIL + 1) / (TAIL + cycle.mean.excess * cycle.mean.excess / scatter));
}

static double scatter_of(const struct comparisons *sums, unsigned comparison,
                         const struct cost_model *model)
{
    const struct fit *fit = &sums->fits[comparison];
    double scatter =
        (fit_squares(fit, model->terms, model->costs) + USUAL_ROWS * USUAL_SCATTER[comparison]) /
        (fit->rows + USUAL_ROWS);
    return comparison == WITHIN_RANKS ? greater(scatter, 1) : scatter;
}

/* Fits the costs to this cycle alone, and returns its evidence. */
static struct fit fit_cycle(struct costs *costs, const struct fit_prior *prior,
                            const struct forecast_group *group, const struct rank_costs *ranks,
                            size_t count)
{
    struct cost_model *model = &costs->model;
    struct fit evidence;
    double noise = model->noise, scatter = 1;
    for (unsigned round = 0; round < ROUNDS; round++) {
        struct comparisons sums = {0};
        for (size_t rank = 0; rank < count; rank++)
            if (ranks[rank].samples.count > 0)
                compare_rank(&sums, &ranks[rank].samples, model, scatter);
        group_sum(group, &sums, sizeof sums);
        evidence = (struct fit){0};
        for (unsigned i = 0; i < COMPARISONS; i++)
            fit_add(&evidence, &sums.fits[i], 1 / scatter_of(&sums, i, model));
        fit_solve(&evidence, model->terms, prior, model->costs, costs->errors);
        scatter = scatter_of(&sums, BETWEEN_RANKS, model);
        double jumps = sums.fits[WITHIN_RANKS].rows;
        model->noise =
            clamp((sums.jitter + USUAL_ROWS * noise) / (jumps + USUAL_ROWS), LEAST_NOISE, 1);
    }
    return evidence;
}

/* Earlier cycles count too, unless no costs suit both them and this one. */
static void fit_costs(struct costs *costs, const struct forecast_group *group,
                      const struct rank_costs *ranks, size_t count)
{
    struct fit_prior prior = start_fit(costs);
    struct costs joint = *costs;
    unsigned terms = costs->model.terms;
    double apart = KEPT * fit_squares(&joint.evidence, terms, joint.model.costs);
    for (unsigned term = 0; term < terms; term++)
        costs->model.costs[term] = clamp(costs->model.costs[term], LEAST_START * prior.mode[term],
                                         prior.mode[term] / LEAST_START);
    costs->evidence = fit_cycle(costs, &prior, group, ranks, count);
    apart += fit_squares(&costs->evidence, terms, costs->model.costs);

    struct fit both = costs->evidence;
    fit_add(&both, &joint.evidence, KEPT);
    fit_solve(&both, terms, &prior, joint.model.costs, joint.errors);
    double conflict = fit_squares(&both, terms, joint.model.costs) - apart;
    if (!(fabs(conflict) < MOST_CONFLICT * terms))
        return;
    costs->evidence = both;
    memcpy(costs->model.costs, joint.model.costs, sizeof costs->model.costs);
    memcpy(costs->errors, joint.errors, sizeof costs->errors);
}

/* What they miss */

/* An excess counts if the ranks differ by more than noise, or it stands out beyond chance. */
static void find_excesses(struct costs *costs, const struct forecast_group *group,
                          struct rank_costs *ranks, size_t count)
{
    double chance = STANDING_OUT + 2 * log(costs->ranks);
    struct {
        double squares, scores, changes;
    } sums = {0};
    for (struct rank_costs *rank = ranks; rank < ranks + count; rank++) {
        rank->score = INFINITY;
        if (rank->samples.count == 0)
            continue;
        struct cycle_misfit cycle;
        samples_compare(&rank->samples, &costs->model, &cycle);
        rank->excess = cycle.level;
        rank->score = cycle.level * cycle.level / cycle.variance + TINY_AMOUNT;
        sums.squares += cycle.level * cycle.level - cycle.variance;
        sums.scores += lesser(rank->score, chance);
        sums.changes += fabs(cycle.level - rank->samples.previous_excess);
    }
    group_sum(group, &sums, sizeof sums);
    costs->missed = sqrt(greater(sums.squares, 0) / costs->ranks);
    costs->unsteady = sums.changes / costs->ranks;
    double by_noise = costs->ranks + sqrt(2 * costs->ranks); /* the mean, and a deviation more */
    for (struct rank_costs *rank = ranks; rank < ranks + count; rank++)
        rank->excess *= 1 - lesser(lesser(by_noise / sums.scores, pow(chance / rank->score, 2)), 1);
}

bool costs_learn(struct costs *costs, const struct forecast_group *group, struct rank_costs *ranks,
                 size_t count)
{
    struct cost_model *model = &costs->model;
    unsigned kinds = model->terms - 1;
    struct block total = {0};
    for (size_t rank = 0; rank < count; rank++)
        add_rank(&total, &ranks[rank].samples);
    group_sum(group, &total, sizeof total);
    if (total.seconds == 0 || dot(total.counts, total.counts, kinds) == 0)
        return false;

    bool seen[FIT_TERMS];
    costs->ranks = total.steps;
    model->mean_seconds = total.seconds / total.steps;
    for (unsigned term = 0; term <= kinds; term++) {
        costs->counts[term] = total.counts[term] / total.steps;
        seen[term] = model->costs[term] > 0 || costs->counts[term] > 0;
    }
    fit_costs(costs, group, ranks, count);
    for (unsigned term = 0; term <= kinds; term++)
        model->costs[term] *= seen[term];
    find_excesses(costs, group, ranks, count);
    return costs->learned = true;
}
