/* The three forms of the algorithm. They differ only in which pair is updated when, from what. */
#include "sim/mdp/experiment.h"

#include <math.h>

#include "output/fatal.h"
#include "sim/mdp/bellman.h"

/* Values this close, relative to their size, count as equal: Q* is not known more exactly. */
#define EQUAL 1e-10

struct experiment *experiment_create(const struct mdp *mdp,
                                     const struct experiment_options *options)
{
    struct experiment *experiment =
        memory_array(1, sizeof *experiment + mdp->pair_count * sizeof(struct computation));
    *experiment = (struct experiment){
        .mdp = mdp,
        .options = *options,
        .table = memory_check(qlearn_create(&options->params)),
        .random = {options->seed},
        .state = QLEARN_ABSORBING,
    };
    return experiment;
}

void experiment_destroy(struct experiment *experiment)
{
    qlearn_destroy(experiment->table);
    free(experiment);
}

uint32_t experiment_mean_time(const struct experiment *experiment, size_t pair)
{
    bool delayed = experiment->options.form == EXPERIMENT_ASYNCHRONOUS;
    return delayed ? 1 + (uint32_t)(pair % experiment->options.delay) : 1;
}

/* Reads the table now. The update lands after a time y, uniform around the pair's mean. */
static void start_computation(struct experiment *experiment, size_t pair)
{
    struct qlearn_transition step = mdp_sample(experiment->mdp, pair, &experiment->random);
    uint32_t spread = 2 * experiment_mean_time(experiment, pair) - 1;
    experiment->computations[pair] = (struct computation){
        .target = qlearn_target(experiment->table, step.cost, step.next, step.allowed),
        .ticks_left = 1 + random_below(&experiment->random, spread),
    };
}

static bool truncates(struct qlearn_result result)
{
    if (result.status == QLEARN_NO_MEMORY)
        fatal("out of memory");
    return result.status == QLEARN_TRUNCATED;
}

/* Equation (11), of which (19) is the case where every computation takes one tick. */
static void tick_pairs(struct experiment *experiment)
{
    const struct mdp *mdp = experiment->mdp;
    for (size_t i = 0; i < mdp->pair_count; i++)
        if (experiment->computations[i].ticks_left == 0)
            start_computation(experiment, i);

    /* A truncation leaves the whole tick at Q^f, so its other updates only count their visits. */
    const struct qlearn_estimate reset = {.q = experiment->options.params.reset_value,
                                          .start_weight = 1};
    bool truncated = false;
    for (size_t i = 0; i < mdp->pair_count; i++) {
        struct computation *computation = &experiment->computations[i];
        if (--computation->ticks_left > 0)
            continue;
        truncated |=
            truncates(qlearn_apply(experiment->table, mdp->pairs[i].state, mdp->pairs[i].action,
                                   truncated ? &reset : &computation->target));
    }
}

static void tick_trajectory(struct experiment *experiment)
{
    const struct mdp *mdp = experiment->mdp;
    struct random *random = &experiment->random;
    uint64_t episode = experiment->options.episode;
    uint64_t state = experiment->state;
    if (state == QLEARN_ABSORBING || (episode && experiment->ticks % episode == 0))
        state = mdp->pairs[random_below(random, (uint32_t)mdp->pair_count)].state;

    uint32_t action = qlearn_choose(experiment->table, state, mdp_actions(mdp, state),
                                    experiment->options.explore, random);
    struct qlearn_transition step = mdp_sample(mdp, mdp->states[state].first_pair + action, random);
    experiment->state = step.next;
    truncates(qlearn_update(experiment->table, &step));
}

void experiment_tick(struct experiment *experiment)
{
    if (experiment->options.form == EXPERIMENT_TRAJECTORY)
        tick_trajectory(experiment);
    else
        tick_pairs(experiment);
    experiment->ticks++;
}

struct qlearn_entry experiment_entry(const struct experiment *experiment, size_t pair)
{
    const struct mdp_pair *key = &experiment->mdp->pairs[pair];
    return qlearn_entry(experiment->table, key->state, key->action);
}

struct experiment_score experiment_score(const struct experiment *experiment)
{
    const struct mdp *mdp = experiment->mdp;
    struct experiment_score score = {0};
    for (size_t pair = 0; pair < mdp->pair_count; pair++) {
        struct qlearn_entry entry = experiment_entry(experiment, pair);
        double error = fabs(entry.q - mdp->q_star[pair]);
        score.max_error = fmax(score.max_error, error);
        score.mean_error += error / (double)mdp->pair_count;
        score.unvisited += entry.visits == 0;
        if (isinf(entry.error))
            continue;
        score.bars++;
        score.covered += error <= entry.error;
        score.bar_sum += entry.error;
    }
    for (uint32_t state = 0; state < mdp->state_count; state++) {
        if (mdp_is_absorbing(mdp, state))
            continue;
        uint32_t action = qlearn_best(experiment->table, state, mdp_actions(mdp, state));
        double least = bellman_value(mdp, mdp->q_star, state);
        double chosen = mdp->q_star[mdp->states[state].first_pair + action];
        score.wrong_actions += chosen - least > EQUAL * fabs(least);
    }
    return score;
}
