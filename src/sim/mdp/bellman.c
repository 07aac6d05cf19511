/* Value iteration on Q, equation (2), with the checks of condition (A3) at discount 1. */
#include "sim/mdp/bellman.h"

#include <math.h>

#include "output/progress.h"
#include "sim/memory.h"

/* Relative to the size of a value: a change that is rounding, and a cycle that costs nothing. */
#define SETTLED 1e-14
#define FREE_CYCLE 1e-11

size_t bellman_best(const struct mdp *mdp, const double *q, uint32_t state)
{
    size_t first = mdp->states[state].first_pair;
    size_t best = first;
    for (size_t pair = first + 1; pair < first + mdp->states[state].action_count; pair++)
        if (q[pair] < q[best])
            best = pair;
    return best;
}

double bellman_value(const struct mdp *mdp, const double *q, uint32_t state)
{
    return mdp_is_absorbing(mdp, state) ? 0 : q[bellman_best(mdp, q, state)];
}

void bellman_apply(const struct mdp *mdp, const double *q, double *values, double *next_q)
{
    for (uint32_t state = 0; state <= mdp->state_count; state++)
        values[state] = bellman_value(mdp, q, state);
    for (size_t i = 0; i < mdp->pair_count; i++) {
        const struct mdp_pair *pair = &mdp->pairs[i];
        double expected = 0;
        for (size_t j = 0; j < pair->outcome_count; j++)
            expected += pair->outcomes[j].probability * values[pair->outcomes[j].next];
        next_q[i] = pair->cost + mdp->discount * expected;
    }
}

struct solver {
    const struct mdp *mdp;
    double *q;
    double *next_q;
    double *values;
    bool *leaves;      /* by state: may come to an absorbing state */
    double least_cost; /* in size, zeros aside: the scale for values that tend to 0 */
};

static bool may_leave(const struct solver *solver, const struct mdp_pair *pair)
{
    for (size_t j = 0; j < pair->outcome_count; j++)
        if (solver->leaves[pair->outcomes[j].next])
            return true;
    return false;
}

static bool some_action_leaves(const struct solver *solver, const struct mdp_state *state)
{
    for (size_t i = state->first_pair; i < state->first_pair + state->action_count; i++)
        if (may_leave(solver, &solver->mdp->pairs[i]))
            return true;
    return false;
}

/* Free actions are those whose T(Q) is at most J. A cycle of them has a mean cost of at most 0. */
static bool all_free_actions_leave(const struct solver *solver, const struct mdp_state *state)
{
    for (size_t i = state->first_pair; i < state->first_pair + state->action_count; i++) {
        const struct mdp_pair *pair = &solver->mdp->pairs[i];
        double value = solver->values[pair->state];
        bool is_free = solver->next_q[i] - value <= FREE_CYCLE * (fabs(value) + solver->least_cost);
        if (is_free && !may_leave(solver, pair))
            return false;
    }
    return true;
}

/* Spreads `leaves` from the absorbing states by the rule. Returns a state left out, or NULL. */
static const struct mdp_state *find_trapped(const struct solver *solver,
                                            bool (*rule)(const struct solver *,
                                                         const struct mdp_state *))
{
    const struct mdp *mdp = solver->mdp;
    for (uint32_t state = 0; state <= mdp->state_count; state++)
        solver->leaves[state] = mdp_is_absorbing(mdp, state);
    for (bool spreading = true; spreading;) {
        spreading = false;
        for (uint32_t i = 0; i < 2 * mdp->state_count; i++) { /* up, then down */
            uint32_t state = i < mdp->state_count ? i : 2 * mdp->state_count - 1 - i;
            if (!solver->leaves[state] && rule(solver, &mdp->states[state]))
                spreading = solver->leaves[state] = true;
        }
    }
    for (uint32_t state = 0; state < mdp->state_count; state++)
        if (!solver->leaves[state])
            return &mdp->states[state];
    return NULL;
}

static void check_proper_policy(const struct solver *solver)
{
    const struct mdp_state *state = find_trapped(solver, some_action_leaves);
    if (state)
        fatal("%s: state \"%.80s\" never reaches an absorbing state, so there is no "
              "proper policy, which discount 1 needs",
              solver->mdp->name, state->name);
}

static void check_no_free_cycle(const struct solver *solver)
{
    const struct mdp_state *state = find_trapped(solver, all_free_actions_leave);
    if (state)
        fatal("%s: from state \"%.80s\" a policy can go on for ever at no cost, or at "
              "a gain, so discount 1 gives no unique solution",
              solver->mdp->name, state->name);
}

/* Moves q towards T(q), and returns the largest relative gap between the two. */
static double sweep(const struct solver *solver)
{
    const struct mdp *mdp = solver->mdp;
    /* Without a discount, full steps could swing for ever round a cycle. */
    double step = mdp->discount < 1 ? 1 : 0.75;
    double largest = 0;
    bellman_apply(mdp, solver->q, solver->values, solver->next_q);
    for (size_t i = 0; i < mdp->pair_count; i++) {
        double gap = solver->next_q[i] - solver->q[i];
        double size = fabs(solver->next_q[i]) + fabs(mdp->pairs[i].cost) + solver->least_cost;
        if (fabs(gap) > largest * size)
            largest = fabs(gap) / size;
        solver->q[i] += step * gap;
    }
    return largest;
}

static void iterate(const struct solver *solver, double max_sweeps, struct progress *progress)
{
    bool undiscounted = solver->mdp->discount == 1;
    if (undiscounted)
        check_proper_policy(solver);
    for (uint64_t sweeps = 1; (double)sweeps <= max_sweeps; sweeps++) {
        double gap = sweep(solver);
        bool settled = gap <= SETTLED;
        bool is_power_of_two = (sweeps & (sweeps - 1)) == 0;
        if (undiscounted && (settled || is_power_of_two))
            check_no_free_cycle(solver);
        if (settled)
            return;
        progress_update(progress, fmax(log(gap) / log(SETTLED), (double)sweeps / max_sweeps));
    }
    fatal("%s: value iteration has not settled after %.0f sweeps: the horizon "
          "is too long, so lower the discount",
          solver->mdp->name, max_sweeps);
}

double *bellman_solve(const struct mdp *mdp)
{
    struct solver solver = {
        .mdp = mdp,
        .q = memory_array(mdp->pair_count, sizeof(double)),
        .next_q = memory_array(mdp->pair_count, sizeof(double)),
        .values = memory_array(mdp->state_count + 1, sizeof(double)),
        .leaves = memory_array(mdp->state_count + 1, sizeof(bool)),
        .least_cost = MDP_MAX_COST,
    };
    double sweep_work = 20.0 + mdp->state_count; /* in outcomes */
    for (size_t i = 0; i < mdp->pair_count; i++) {
        sweep_work += (double)mdp->pairs[i].outcome_count;
        if (mdp->pairs[i].cost != 0)
            solver.least_cost = fmin(solver.least_cost, fabs(mdp->pairs[i].cost));
    }
    struct progress progress = progress_start("Solving");
    iterate(&solver, BELLMAN_MAX_WORK / sweep_work, &progress);
    progress_finish();
    free(solver.next_q);
    free(solver.values);
    free(solver.leaves);
    return solver.q;
}
