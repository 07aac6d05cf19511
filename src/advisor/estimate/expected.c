/* Blends the present cycle, as Stop-At-Rise sees it, with the usual one. */
#include "advisor/estimate/expected.h"

/*
 * What a cycle loses in a step above `residual`, by Stop-At-Rise. What a partial remap leaves is
 * still removable, so the best cycle then loses as much as its remap costs, as in Menon's rule.
 */
static double margin_of(const struct usual_cycle *usual, const struct cycle *cycle, double residual,
                        double cost)
{
    double loss = usual_remaps_are_partial(usual)
                      ? sqrt(greater(cycle->loss, 0) * cost)
                      : OPTIMISM * greater(cycle->loss - residual * cycle->length, 0) + cost;
    return positive(loss / cycle->length);
}

void usual_add_cycle(struct usual_cycle *usual, const struct cycle *cycle, double noise,
                     double cost)
{
    double margin = margin_of(usual, cycle, cycle->fresh, cost) / sqrt(cost);
    if (usual->length == 0) { /* earlier jobs count for little against one of another kind */
        usual->margin = clamp(usual->margin, margin / OUTLIER, margin * OUTLIER);
        usual->residual = lesser(usual->residual, OUTLIER * greater(cycle_mean(cycle), 0));
        usual->length = cycle->length;
    }
    double share = 1 / (usual->cycles = lesser(usual->cycles + 1, CYCLES_AVERAGED));
    usual->length += share * (cycle->length - usual->length);
    usual->margin += share * cycle->length / usual->length * (margin - usual->margin);
    usual->residual += share * (cycle->fresh - usual->residual);
    double power =
        (cycle->latest - 2 * noise - cycle->fresh) / positive(cycle_mean(cycle) - cycle->fresh) - 1;
    usual->power += share * (clamp(power, 0, OUTLIER) - usual->power);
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
    double clarity = fabs(as_fixed - as_share) / (as_fixed + as_share + CLEAR);
    if (share < LEAST_PARTIAL || share > 1 - CLEAR)
        usual->partial -= LATEST_WEIGHT * usual->partial;
    else if (usual->left_share > 0)
        usual->partial += clarity * ((as_share < as_fixed) - usual->partial);
    usual->left_share +=
        (lesser(share, 1) - usual->left_share) * (usual->left_share > 0 ? LATEST_WEIGHT : 1);
}

/* A steady drift has a margin of sqrt(2 * slope * cost). */
double usual_slope(const struct usual_cycle *usual, const struct cycle *cycle)
{
    return usual_is_known(usual) ? usual->margin * usual->margin / 2
                                 : 2 * greater(cycle_mean(cycle) - cycle->fresh, 0) / cycle->steps;
}

struct expected_loss expected_loss(const struct usual_cycle *usual, const struct cycle *cycle,
                                   bool remapped, double noise, double cost)
{
    double error = MARGIN_NOISE * noise / sqrt((double)cycle->reports + 1);
    if (usual_remaps_are_partial(usual))
        return (struct expected_loss){0, margin_of(usual, cycle, 0, cost) + error};
    bool known = usual_is_known(usual);
    double residual = known ? usual->residual + FRESH_WEIGHT * (cycle->fresh - usual->residual)
                            : cycle->fresh + noise;
    residual = lesser(residual, cycle_mean(cycle));
    if (!known)
        return (struct expected_loss){residual, margin_of(usual, cycle, residual, cost) + error};

    /* The first mapping is no remap's doing, so only what has grown on it counts. */
    double margin = margin_of(usual, cycle, remapped ? residual : cycle->fresh, cost);
    margin *= pow(positive(usual->margin * sqrt(cost)) / margin,
                  1 - (remapped ? PRESENT_WEIGHT : START_WEIGHT));
    return (struct expected_loss){remapped ? residual : usual->residual, margin + error};
}
