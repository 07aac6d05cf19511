/* The three forms of the algorithm. They differ only in which pair is updated when, from what. */
#include "sim/mdp/experiment.h"

#include <math.h>

#include "sim/mdp/bellman.h"
#include "sim/memory.h"

#define DEFAULT_DELAY 8

/* Values this close, relative to their size, count as equal: Q* is not known more exactly. */
#define EQUAL 1e-10

struct experiment_options experiment_options(const struct mdp *mdp, enum experiment_form form)
{
    return (struct experiment_options){
        .form = form,
        .params = qlearn_default_params(mdp->action_count, mdp->discount),
        .seed = 1,
        .explore = 1,
        .delay = DEFAULT_DELAY,
    };
}

struct experiment *experiment_create(const struct mdp *mdp,
                                     const struct experiment_options *options)
{
    struct experiment *experiment = memory_array(1, sizeof *experiment);
    *experiment = (struct experiment){
        .mdp = mdp,
        .options = *options,
        .table = memory_check(qlearn_create(&options->params)),
        .random = {options->seed},
        .state = QLEARN_ABSORBING,
        .computations = memory_array(mdp->pair_count, sizeof *experiment->computations),
    };
    return experiment;
}

void experiment_destroy(struct experiment *experiment)
{
    qlearn_destroy(experiment->table);
    free(experiment->computations);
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

/* Equation (11), of which (19) is the case where every computation takes one tick. */
static bool tick_pairs(struct experiment *experiment)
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
        struct qlearn_result result =
            qlearn_apply(experiment->table, mdp->pairs[i].state, mdp->pairs[i].action,
                         truncated ? &reset : &computation->target);
        if (result.status == QLEARN_NO_MEMORY)
            return false;
        truncated |= result.status == QLEARN_TRUNCATED;
    }
    return true;
}

static struct qlearn_actions actions_of(const struct mdp *mdp, uint64_t state)
{
    return (struct qlearn_actions){mdp->actions, mdp->states[state].action_count};
}

static bool tick_trajectory(struct experiment *experiment)
{
    const struct mdp *mdp = experiment->mdp;
    struct random *random = &experiment->random;
    uint64_t episode = experiment->options.episode;
    uint64_t state = experiment->state;
    if (state == QLEARN_ABSORBING || (episode && experiment->ticks % episode == 0))
        state = mdp->pairs[random_below(random, (uint32_t)mdp->pair_count)].state;

    uint32_t action = qlearn_choose(experiment->table, state, actions_of(mdp, state),
                                    experiment->options.explore, random);
    struct qlearn_transition step = mdp_sample(mdp, mdp->states[state].first_pair + action, random);
    experiment->state = step.next;
    return qlearn_update(experiment->table, &step).status != QLEARN_NO_MEMORY;
}

bool experiment_tick(struct experiment *experiment)
{
    bool done = experiment->options.form == EXPERIMENT_TRAJECTORY ? tick_trajectory(experiment)
                                                                  : tick_pairs(experiment);
    experiment->ticks++;
    return done;
}

bool experiment_run(struct experiment *experiment, uint64_t updates)
{
    while (qlearn_header(experiment->table).updates < updates)
        if (!experiment_tick(experiment))
            return false;
    return true;
}

struct qlearn_entry experiment_entry(const struct experiment *experiment, size_t pair)
{
    const struct mdp_pair *key = &experiment->mdp->pairs[pair];
    return qlearn_entry(experiment->table, key->state, key->action);
}

static bool acts_wrongly(const struct experiment *experiment, const double *q_star, uint32_t state)
{
    const struct mdp *mdp = experiment->mdp;
    if (mdp_is_absorbing(mdp, state))
        return false;
    uint32_t action = qlearn_best(experiment->table, state, actions_of(mdp, state));
    double least = bellman_value(mdp, q_star, state);
    return q_star[mdp->states[state].first_pair + action] - least > EQUAL * fabs(least);
}

struct experiment_score experiment_score(const struct experiment *experiment, const double *q_star)
{
    const struct mdp *mdp = experiment->mdp;
    struct experiment_score score = {0};
    for (size_t pair = 0; pair < mdp->pair_count; pair++) {
        struct qlearn_entry entry = experiment_entry(experiment, pair);
        double error = fabs(entry.q - q_star[pair]);
        score.max_error = fmax(score.max_error, error);
        score.mean_error += error / (double)mdp->pair_count;
        score.unvisited += entry.visits == 0;
        if (isinf(entry.error))
            continue;
        score.bars++;
        score.covered += error <= entry.error;
        score.bar_sum += entry.error;
        score.bar_error_sum += error;
    }
    for (uint32_t state = 0; state < mdp->state_count; state++)
        score.wrong_actions += acts_wrongly(experiment, q_star, state);
    return score;
}
