/* Blends the present cycle, as Stop-At-Rise sees it, with the usual one. */
#include "advisor/estimate/expected.h"

#include "advisor/memory.h"
#include "advisor/tuning.h"

static const double CYCLES_AVERAGED = 32;
static const double LARGEST_MISS = 4; /* the factor up to which a surprise is believed */
static const double LARGEST_SURPRISE = 0.8;
static const double LEAST_PRESENT_WEIGHT = 0.05;
static const double EFFICACY_PRIOR = 3; /* remaps that removed the whole rise */
static const double LEAST_EFFICACY = 0.2;
static const double USUAL_PERSISTENCE = 0.2;

/* A remap that leaves less than this of the imbalance is whole, and one that leaves more futile. */
static const double LEAST_PARTIAL_SHARE = 0.35;
static const double MOST_PARTIAL_SHARE = 0.92;
static const double VOTE_WEIGHT = 0.4;
static const double CLEAR_FOR_SHARE = 0.05; /* by how much a prediction must win to get a vote */
static const double CLEAR_FOR_FIXED = 0.15;
static const double PARTIAL_END = 1.1; /* a cycle's last imbalance over its mean */

bool usual_remaps_are_partial(const struct usual_cycle *usual)
{
    return usual->partial > 0.5 && usual->left_share < MOST_PARTIAL_SHARE;
}

bool usual_remaps_may_be_partial(const struct usual_cycle *usual)
{
    return usual->partial <= 0.5 && usual->left_share > LEAST_PARTIAL_SHARE &&
           usual->left_share < MOST_PARTIAL_SHARE;
}

static double margin_of(double length, double removable_loss, double cost)
{
    return positive((OPTIMISM * greater(removable_loss, 0) + cost) / length);
}

/*
 * What a partial remap leaves is still removable, so the best cycle loses as much as its remap
 * costs, as in Menon's rule. This is the mean imbalance of such a cycle.
 */
static double partial_margin_of(double length, double loss, double cost)
{
    return positive(sqrt(greater(loss, 0) * cost) / length);
}

/* By this run's cycles, at a remap cost of one step: it grows with the root of the cost. */
static double own_margin(const struct usual_cycle *usual)
{
    double margin = usual_remaps_are_partial(usual)
                        ? partial_margin_of(usual->length, usual->loss, usual->cost)
                        : margin_of(usual->length, usual->removable_loss, usual->cost);
    return margin / sqrt(usual->cost);
}

static void judge_forecast(struct usual_cycle *usual, double *memory, const struct cycle *cycle,
                           double surprise, double cost)
{
    const struct expected_loss *forecast = &usual->forecast;
    memory_regress(memory, MEMORY_PERSISTENCE, forecast->surprise, surprise);
    double unusual = clamp((cycle->fresh - usual->residual) / forecast->margin, -2, 2);
    memory_regress(memory, MEMORY_RESIDUALS, usual->unusual_residual, unusual);
    usual->unusual_residual = unusual;
    double outcome = ((cycle->loss + cost) / cycle->length - forecast->residual) / forecast->margin;
    double weight = sqrt(lesser(forecast->margin * cycle->length / (2 * cost), LARGEST_MISS));
    memory_regress(memory, MEMORY_CALIBRATION, weight,
                   weight * clamp(outcome, 1 / LARGEST_MISS, LARGEST_MISS));
}

void usual_add_cycle(struct usual_cycle *usual, double *memory, const struct cycle *cycle,
                     const struct expected_loss *expected, double cost)
{
    if (expected && usual->forecast.margin > 0)
        judge_forecast(usual, memory, cycle, expected->surprise, cost);
    usual->forecast = expected ? *expected : (struct expected_loss){0};

    double share = 1 / (usual->cycles = lesser(usual->cycles + 1, CYCLES_AVERAGED));
    usual->length += share * (cycle->length - usual->length);
    usual->loss += share * (cycle->loss - usual->loss);
    usual->removable_loss +=
        share * (cycle->loss - cycle->fresh * cycle->length - usual->removable_loss);
    usual->cost += share * (cost - usual->cost);

    /* Earlier runs count for little against a run that is clearly another kind. */
    double all_cycles = usual->cycles + usual->recalled_cycles;
    double own = own_margin(usual);
    double recalled = clamp(usual->recalled_margin / own, 1 / LARGEST_MISS, LARGEST_MISS);
    usual->margin = own * pow(recalled, usual->recalled_cycles / all_cycles);
    if (usual->cycles == 1) {
        usual->residual = lesser(usual->residual, LARGEST_MISS * greater(cycle_mean(cycle), 0));
        usual->slope = lesser(usual->slope, LARGEST_MISS * greater(cycle_slope(cycle), 0));
    }
    usual->residual += (cycle->fresh - usual->residual) / all_cycles;
    usual->slope += (cycle_slope(cycle) - usual->slope) *
                    lesser(cycle->length / (usual->length * all_cycles), 1);
}

/* A vote on what predicts a remap's result: the same imbalance as last time, or the same share. */
void usual_judge_remap(struct usual_cycle *usual, const struct cycle *before,
                       const struct cycle *after)
{
    if (before->latest <= 0)
        return;
    double share = after->fresh / before->latest;
    double as_fixed = fabs(share - before->fresh / before->latest);
    double as_share = fabs(share - usual->left_share);
    bool is_clear =
        greater(as_fixed, as_share) >
        3 * lesser(as_fixed, as_share) + (as_share < as_fixed ? CLEAR_FOR_SHARE : CLEAR_FOR_FIXED);
    bool fell = before->trough < 0.5 * before->fresh; /* as after a remap that aims or acts late */
    if (share < LEAST_PARTIAL_SHARE || share > 1 / MOST_PARTIAL_SHARE || fell)
        usual->partial -= VOTE_WEIGHT * usual->partial;
    else if (usual->left_share > 0 && is_clear && share < MOST_PARTIAL_SHARE)
        usual->partial += VOTE_WEIGHT * ((as_share < as_fixed) - usual->partial);
    usual->left_share +=
        (lesser(share, 1) - usual->left_share) * (usual->left_share > 0 ? VOTE_WEIGHT : 1);
}

/* Where one cycle's surprise tends to repeat in the next, the present cycle counts for more. */
static double present_weight(const double *memory, bool remapped)
{
    struct regression sums = memory_regression(memory, MEMORY_PERSISTENCE);
    double beyond_usual = (sums.xy - USUAL_PERSISTENCE * sums.xx) / (sums.xx + 1);
    double weight = (remapped ? PRESENT_WEIGHT : START_WEIGHT) + PERSISTENCE_GAIN * beyond_usual;
    return clamp(weight, LEAST_PRESENT_WEIGHT, 1);
}

/* Where a mapping that began badly tends to be followed by another, it is taken as it is. */
static double fresh_weight(const double *memory)
{
    struct regression sums = memory_regression(memory, MEMORY_RESIDUALS);
    return clamp((sums.xy + FRESH_WEIGHT) / (sums.xx + 1), 0, 1);
}

/* What cycles have lost, over what was expected of them. */
static double calibration(const double *memory)
{
    struct regression sums = memory_regression(memory, MEMORY_CALIBRATION);
    return clamp((sums.xy + CALIBRATION_PRIOR) / (sums.xx + CALIBRATION_PRIOR), 0.5, 2);
}

void usual_judge_efficacy(const struct usual_cycle *usual, double *memory,
                          const struct cycle *before, const struct cycle *after)
{
    double margin = usual->forecast.margin;
    if (margin == 0)
        return;
    double rise = clamp((before->latest - before->trough) / margin, 0, 2);
    double left = clamp((after->trough - before->trough) / margin, -2, 2);
    memory_regress(memory, MEMORY_EFFICACY, rise, rise - left);
}

double usual_efficacy(const struct usual_cycle *usual, const double *memory)
{
    struct regression sums = memory_regression(memory, MEMORY_EFFICACY);
    double share = (sums.xy + EFFICACY_PRIOR) / (sums.xx + EFFICACY_PRIOR);
    return usual_remaps_are_partial(usual) ? 1 : clamp(share, LEAST_EFFICACY, 1);
}

struct expected_loss expected_loss(const struct usual_cycle *usual, const double *memory,
                                   const struct cycle *cycle, bool remapped, bool has_loads,
                                   double cost)
{
    bool known = usual_is_known(usual);
    double past = positive(usual->margin * sqrt(cost));
    if (usual_remaps_are_partial(usual)) {
        double present = partial_margin_of(cycle->length, cycle->loss, cost);
        return (struct expected_loss){.margin =
                                          PARTIAL_END * (known ? lesser(present, past) : present)};
    }

    /* The first mapping is no remap's doing, so only what has grown on it counts. */
    double fresh = has_loads ? cycle->fresh : cycle->early;
    double own_weight = !known || !has_loads ? 1 : remapped ? fresh_weight(memory) : 0;
    double residual = usual->residual + own_weight * (fresh - usual->residual);
    if (own_weight > 0)
        residual = lesser(residual, cycle_mean(cycle));
    double present =
        margin_of(cycle->length, cycle->loss - (remapped ? residual : fresh) * cycle->length, cost);
    if (!known)
        return (struct expected_loss){.residual = residual, .margin = present};

    /* A young cycle that has not grown is no evidence that the next will lose more. */
    double growth =
        2 * sqrt(greater(cycle->loss - fresh * cycle->length, 0) * cost) / cycle->length;
    present = lesser(present, greater(past, growth));
    double surprise = log(present / past);
    double margin = past * exp(present_weight(memory, remapped) * surprise) * calibration(memory);
    return (struct expected_loss){residual, positive(margin),
                                  clamp(surprise, -LARGEST_SURPRISE, LARGEST_SURPRISE)};
}
