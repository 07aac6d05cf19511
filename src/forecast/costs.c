#include "forecast/costs.h"

#include <math.h>
#include <string.h>

#include "base/clamp.h"
#include "forecast/amounts.h"

/*
 * Three comparisons bear on the costs, each with a scatter of its own. A slow rank spoils only the
 * last, and uncounted work the first least.
 */
enum { WITHIN_CYCLE, BETWEEN_CYCLES, BETWEEN_RANKS, COMPARISONS };
enum { ROUNDS = 4, REWEIGHTINGS = 2 };

static const double USUAL_NOISE = 0.05 * 0.05;
static const double LEAST_NOISE = 0.001 * 0.001;
static const double USUAL_SCATTER[COMPARISONS] = {1, 0.05 * 0.05, 0.05 * 0.05};
static const double USUAL_ROWS = 2; /* what those are worth */
static const double TAIL = 2;       /* the degrees of freedom of Student's t */
static const double USUAL_OVERHEAD = 0.01, OVERHEAD_STRENGTH = 0.1;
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

/* Adds a rank's latest steps as one, so that `steps` counts the ranks. */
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

    struct fit_prior prior;
    for (unsigned term = 0; term <= kinds; term++) {
        double share = term < kinds ? 1.0 / present : USUAL_OVERHEAD;
        double *cost = &model->costs[term];
        *cost *= scale;
        prior.strength[term] = term < kinds ? 1 : OVERHEAD_STRENGTH;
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

static double robust_weight(double residual, double scatter)
{
    return (TAIL + 1) / (TAIL + residual * residual / scatter);
}

static void compare_rank(struct comparisons *sums, const struct samples *samples,
                         const struct cost_model *model, const double scatter[COMPARISONS])
{
    struct cycle_misfit cycle;
    samples_compare(samples, model, &cycle);
    sums->jitter += cycle.jitter;
    double scale = greater(1 + cycle.mean.excess, 1);
    for (unsigned i = 0; i < samples->count; i++)
        add_row(&sums->fits[WITHIN_CYCLE], model, &cycle.blocks[i], &cycle.mean,
                scale * scale * cycle.precisions[i]);
    sums->fits[WITHIN_CYCLE].rows--; /* for the mean */
    if (samples->previous.steps > 0) {
        struct misfit before = model_misfit(model, &samples->previous);
        add_row(
            &sums->fits[BETWEEN_CYCLES], model, &before, &cycle.mean,
            robust_weight((before.excess - cycle.mean.excess) / scale, scatter[BETWEEN_CYCLES]));
    }
    add_row(&sums->fits[BETWEEN_RANKS], model, &cycle.mean, &(struct misfit){0},
            robust_weight(cycle.mean.excess, scatter[BETWEEN_RANKS]));
}

static double scatter_of(const struct comparisons *sums, unsigned comparison,
                         const struct cost_model *model)
{
    const struct fit *fit = &sums->fits[comparison];
    double scatter =
        (fit_squares(fit, model->terms, model->costs) + USUAL_ROWS * USUAL_SCATTER[comparison]) /
        (fit->rows + USUAL_ROWS);
    return comparison == WITHIN_CYCLE ? greater(scatter, 1) : scatter;
}

/* Fits the costs to this cycle alone, and returns its evidence. */
static struct fit fit_cycle(struct costs *costs, const struct fit_prior *prior,
                            const struct forecast_group *group, const struct rank_costs *ranks,
                            size_t count)
{
    struct cost_model *model = &costs->model;
    struct fit evidence;
    double noise = model->noise, scatter[COMPARISONS] = {1, 1, 1};
    for (unsigned round = 0; round < ROUNDS; round++) {
        struct comparisons sums = {0};
        for (size_t rank = 0; rank < count; rank++)
            if (ranks[rank].samples.count > 0)
                compare_rank(&sums, &ranks[rank].samples, model, scatter);
        group_sum(group, &sums, sizeof sums);
        for (unsigned pass = 0; pass < REWEIGHTINGS; pass++) {
            evidence = (struct fit){0};
            for (unsigned i = 0; i < COMPARISONS; i++)
                fit_add(&evidence, &sums.fits[i], 1 / scatter_of(&sums, i, model));
            fit_solve(&evidence, model->terms, prior, model->costs, costs->errors);
        }
        for (unsigned i = 0; i < COMPARISONS; i++)
            scatter[i] = scatter_of(&sums, i, model);
        double jumps = sums.fits[WITHIN_CYCLE].rows;
        model->noise =
            clamp((sums.jitter + USUAL_ROWS * noise) / (jumps + USUAL_ROWS), LEAST_NOISE, 1);
    }
    costs->unsteady = sqrt(scatter[BETWEEN_CYCLES]);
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

/* Returns how much of the ranks' previous excesses has lasted. */
static double measure_excesses(struct costs *costs, const struct forecast_group *group,
                               struct rank_costs *ranks, size_t count)
{
    struct {
        double squared, times_previous, previous_squared, variance;
    } sums = {0};
    for (struct rank_costs *rank = ranks; rank < ranks + count; rank++) {
        rank->variance = 0;
        if (rank->samples.count == 0)
            continue;
        struct cycle_misfit cycle;
        samples_compare(&rank->samples, &costs->model, &cycle);
        rank->excess = cycle.level;
        rank->variance = cycle.variance;
        sums.squared += cycle.level * cycle.level;
        sums.times_previous += cycle.level * rank->previous_excess;
        sums.previous_squared += rank->previous_excess * rank->previous_excess;
        sums.variance += cycle.variance;
    }
    group_sum(group, &sums, sizeof sums);
    costs->missed = sqrt(greater(sums.squared - sums.variance, 0) / costs->ranks);
    return clamp(sums.times_previous / (sums.previous_squared + sums.variance), 0, 1);
}

/*
 * A rank's excess is drawn towards what its previous one suggests: little if the ranks differ by
 * more than noise, or if this one stands out as none of so many would by chance.
 */
static void find_excesses(struct costs *costs, const struct forecast_group *group,
                          struct rank_costs *ranks, size_t count)
{
    double persistence = measure_excesses(costs, group, ranks, count);
    double chance = STANDING_OUT + 2 * log(costs->ranks), scores = 0;
    for (const struct rank_costs *rank = ranks; rank < ranks + count; rank++)
        if (rank->variance > 0)
            scores +=
                lesser(pow(rank->excess - persistence * rank->previous_excess, 2) / rank->variance,
                       chance);
    group_sum(group, &scores, sizeof scores);
    double by_noise = costs->ranks + sqrt(2 * costs->ranks); /* the mean, and a deviation more */
    for (struct rank_costs *rank = ranks; rank < ranks + count; rank++) {
        double news = rank->excess - persistence * rank->previous_excess;
        double doubt = lesser(by_noise / (scores + TINY_AMOUNT),
                              pow(chance * rank->variance / (news * news + TINY_AMOUNT), 2));
        rank->excess -= lesser(doubt, 1) * news;
    }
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
