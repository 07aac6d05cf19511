#include "forecast/summary.h"

#include <string.h>

enum { FRESH_STEPS = 3 };

static const double MEDIAN_VARIANCE = 0.45; /* of three values, over that of one */
static const double STALL = 0.4;            /* a greater jump, which a median ignores */
static const double REMEMBERED_CYCLES = 4;
static const double LEAST_SLOWNESS = 0.1, LASTING = 3; /* in usual changes from cycle to cycle */
static const double CUT_PRECISION = 1e4;
static const double RANK_NUMBERS = 0x1p32, SLOWNESS_STEPS = 1000;

void survey_observe(struct rank_survey *rank, double load)
{
    if (rank->steps == 0) {
        rank->loads = (struct recent){0};
    } else {
        double jump = fabs(load - rank->last_load);
        rank->squares += load * load;
        rank->squared_jumps += jump * jump;
        rank->without_stalls += pow(lesser(jump, STALL * lesser(load, rank->last_load)), 2);
    }
    if (rank->steps < FRESH_STEPS)
        recent_add(&rank->loads, load);
    rank->steps += rank->steps < FRESH_STEPS;
    rank->last_load = load;
}

static void follow(const struct survey *survey, double *mean, double value)
{
    *mean += (value - *mean) / clamp(survey->cycles, 1, REMEMBERED_CYCLES);
}

void survey_add_rank(const struct rank_survey *rank, struct survey_sums *sums)
{
    double load = recent_median(&rank->loads);
    sums->ranks++;
    sums->loads += load;
    sums->squared_loads += load * load;
    sums->squares += rank->squares;
    sums->squared_jumps += rank->squared_jumps;
    sums->without_stalls += rank->without_stalls;
}

void survey_loads(struct survey *survey, const struct survey_sums *sums)
{
    if (sums->loads == 0)
        return;
    survey->cycles++;
    double jumps = 2 * sums->squares + TINY_AMOUNT * TINY_AMOUNT;
    double variance = sums->ranks * sums->squared_loads / (sums->loads * sums->loads) - 1;
    struct forecast_summary *summary = &survey->summary;
    summary->ranks = sums->ranks;
    summary->noise = sqrt(lesser(sums->squared_jumps / jumps, 1));
    variance -= MEDIAN_VARIANCE * sums->without_stalls / jumps;
    follow(survey, &summary->spread, sqrt(greater(variance, 0)));
}

/* Neighbours compete for different places. A place holds slowness and rank in one number. */
void survey_slow_ranks(struct forecast_summary *summary, const struct forecast_group *group,
                       const struct costs *costs, const struct rank_costs *ranks, size_t count)
{
    double places[FORECAST_SLOW_RANKS] = {0};
    double least = greater(LEAST_SLOWNESS, LASTING * costs->unsteady);
    summary->slow_count = 0;
    for (size_t i = 0; i < count; i++) {
        double excess = ranks[i].excess;
        if (excess < least)
            continue;
        size_t rank = group->first_rank + i;
        double *place = &places[rank % FORECAST_SLOW_RANKS];
        *place =
            greater(*place, round((1 + excess) * SLOWNESS_STEPS) * RANK_NUMBERS + (double)rank);
        summary->slow_count++;
    }
    group_sum(group, &summary->slow_count, sizeof summary->slow_count);
    group_max(group, places, sizeof places);
    for (size_t i = 0; i < FORECAST_SLOW_RANKS; i++) {
        double *slowest = places;
        for (double *place = places; place < places + FORECAST_SLOW_RANKS; place++)
            slowest = *place > *slowest ? place : slowest;
        summary->slow_ranks[i] = fmod(*slowest, RANK_NUMBERS);
        summary->slowness[i] = floor(*slowest / RANK_NUMBERS) / SLOWNESS_STEPS;
        *slowest = 0;
    }
}

void survey_add_cut(const struct cost_model *model, const struct samples *samples, bool weighted,
                    struct fit *cuts)
{
    double row[FIT_TERMS], factor = weighted ? 1 + samples->previous_excess : 1;
    for (unsigned kind = 0; kind < model->terms - 1; kind++)
        row[kind] = factor * samples->blocks[0].counts[kind] / model->mean_seconds;
    if (samples->count > 0)
        fit_add_row(cuts, model->terms - 1, row, 1, 1);
}

/* If some weights make the counts after each remap even, the objects are fine enough. */
static double measure_cuts(struct survey *survey, const struct costs *costs, struct fit cuts)
{
    /* Cycles differ in their mean counts, so only the departures from those add up. */
    unsigned kinds = costs->model.terms - 1;
    double mean[FIT_TERMS], weights[FIT_TERMS], rows = cuts.rows;
    struct fit_prior prior;
    for (unsigned kind = 0; kind < kinds; kind++) {
        mean[kind] = cuts.xy[kind] / rows;
        weights[kind] = prior.mode[kind] = greater(costs->model.costs[kind], TINY_AMOUNT);
        prior.strength[kind] = 1;
    }
    fit_add_row(&cuts, kinds, mean, 1, -rows);
    cuts.rows = rows;
    fit_add(&cuts, &survey->cuts, 1 - 1 / REMEMBERED_CYCLES);
    survey->cuts = cuts;

    struct fit even = {0};
    fit_add(&even, &cuts, CUT_PRECISION / cuts.rows);
    fit_add_row(&even, kinds, mean, 1, CUT_PRECISION * CUT_PRECISION);
    fit_solve(&even, kinds, &prior, weights, NULL);
    return clamp(sqrt(fit_squares(&cuts, kinds, weights) / cuts.rows), 0, rows);
}

void survey_costs(struct survey *survey, const struct costs *costs, const struct fit *cuts)
{
    struct forecast_summary *summary = &survey->summary;
    const struct cost_model *model = &costs->model;
    size_t size = (model->terms - 1) * sizeof(double);
    memcpy(summary->costs, model->costs, size);
    memcpy(summary->errors, costs->errors, size);
    memcpy(summary->counts, costs->counts, size);
    summary->overhead = lesser(model->costs[model->terms - 1] / model->mean_seconds, 1);
    follow(survey, &summary->missed, costs->missed);
    summary->uncut = measure_cuts(survey, costs, *cuts);
}
