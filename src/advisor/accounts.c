/* Adds up a job's steps and remaps. */
#include "advisor/accounts.h"

#include "advisor/estimate/sample.h"

void accounts_add_steps(struct accounts *accounts, const struct sample *sample, double residual)
{
    struct advisor_summary *totals = &accounts->totals;
    double balanced = sample->balanced_time;
    double imbalance = greater(sample->imbalance + sample->hidden, 0);
    double waiting = sample->timed ? balanced * sample->imbalance
                                   : lesser(balanced * (1 + sample->imbalance), sample->time) *
                                         imbalance / (1 + imbalance);
    totals->steps += (uint64_t)sample->steps;
    totals->step_time += sample->time;
    totals->imbalance_time += waiting;
    totals->unexplained_time += sample->timed ? greater(sample->time - balanced - waiting, 0) : 0;
    totals->estimated |= !sample->timed;
    accounts->imbalance = sample->imbalance;
    if (accounts->just_remapped)
        totals->imbalance_after +=
            (accounts->imbalance - totals->imbalance_after) / ++accounts->fresh_mappings;
    accounts->just_remapped = false;
    if (totals->remaps > 0) {
        accounts->cycle_time += sample->balanced_time;
        accounts->cycle_residual = greater(residual, 0);
    }
    accounts->all_balanced_time += sample->balanced_time;
}

void accounts_add_remap(struct accounts *accounts, double cost, bool weighted)
{
    struct advisor_summary *totals = &accounts->totals;
    totals->remaps++;
    totals->weighted_remaps += weighted;
    totals->remap_time += cost;
    totals->imbalance_before +=
        (accounts->imbalance - totals->imbalance_before) / (double)totals->remaps;
    accounts->residual_time += accounts->cycle_residual * accounts->cycle_time;
    accounts->balanced_time += accounts->cycle_time;
    accounts->cycle_time = 0;
    accounts->just_remapped = true;
}

struct advisor_summary accounts_summary(const struct accounts *accounts)
{
    struct advisor_summary summary = accounts->totals;
    double residual = (accounts->residual_time + accounts->cycle_residual * accounts->cycle_time) /
                      positive(accounts->balanced_time + accounts->cycle_time);
    summary.residual_time = lesser(residual * accounts->all_balanced_time, summary.imbalance_time);
    return summary;
}
