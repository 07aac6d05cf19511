#include "sim/score/play.h"

bool play_begin_step(struct play *play)
{
    if (play->step == play->job->steps)
        return false;
    play->busy = play->job->busy(play->job, play->mapping, play->step);
    return true;
}

double play_end_step(struct play *play, bool remap, const double *factors)
{
    const struct job *job = play->job;
    size_t step = play->step++;
    double cost = remap ? job_remap_cost(job, play->remap_cost, play->busy) : 0;
    struct outcome outcome = {job_waiting(job, step, play->busy) + cost, remap};
    outcome_add(&play->outcome, outcome);
    if (play->timeline)
        play->timeline[step] = (struct step_record){play->busy.max + job->step_overhead, outcome};
    if (factors)
        job->remap_weighted(job, play->mapping, step, factors);
    if (remap)
        play->mapping = factors ? job->steps : step + 1;
    return cost;
}

struct outcome play_rule(struct play *play, struct remap_rule rule)
{
    struct rule_progress progress = {0};
    double latest_cost = play->remap_cost;
    while (play_begin_step(play)) {
        double loss = play->busy.max - play->busy.mean;
        rule_observe(&progress, 1, loss);
        bool remap = job_can_remap_after(play->job, play->step) &&
                     rule_due(&rule, &progress, loss, load_imbalance(play->busy), latest_cost);
        double cost = play_end_step(play, remap, NULL);
        if (remap) {
            latest_cost = cost;
            rule_restart_cycle(&progress);
        }
    }
    return play->outcome;
}

struct outcome play_schedule(struct play *play, const bool *schedule)
{
    while (play_begin_step(play))
        play_end_step(play, schedule[play->step], NULL);
    return play->outcome;
}
