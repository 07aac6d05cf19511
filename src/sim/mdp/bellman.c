/* Value iteration on Q, equation (2), with the checks of condition (A3) at discount 1. */
#include "sim/mdp/bellman.h"

#include <math.h>

#include "output/fatal.h"
#include "output/progress.h"

/* Relative to the size of a value: a change that is rounding, and a cycle that costs nothing. */
#define SETTLED 1e-14
#define FREE_CYCLE 1e-11

/* Value iteration gives up after looking at this many outcomes, which takes a minute or so. */
#define MAX_WORK 2e10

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
    double *next_q;
    double *values;
    bool *leaves;      /* by state: may come to an absorbing state */
    double least_cost; /* in size, zeros aside: the scale for values that tend to 0 */
};

/*
 * Whether some action of the state leaves, or else whether all its free ones do. Those are the ones
 * whose T(Q) is at most J, so a cycle of them has a mean cost of at most 0.
 */
static bool state_leaves(const struct solver *solver, uint32_t state, bool by_free_actions)
{
    const struct mdp_state *actions = &solver->mdp->states[state];
    double value = solver->values[state];
    for (size_t i = actions->first_pair; i < actions->first_pair + actions->action_count; i++) {
        const struct mdp_pair *pair = &solver->mdp->pairs[i];
        bool leaves = false;
        for (size_t j = 0; j < pair->outcome_count; j++)
            leaves |= solver->leaves[pair->outcomes[j].next];
        bool is_free = solver->next_q[i] - value <= FREE_CYCLE * (fabs(value) + solver->least_cost);
        if (by_free_actions ? is_free && !leaves : leaves)
            return leaves;
    }
    return by_free_actions;
}

/* Spreads `leaves` from the absorbing states. Returns the name of a state left out, or NULL. */
static const char *find_trapped(const struct solver *solver, bool by_free_actions)
{
    const struct mdp *mdp = solver->mdp;
    for (uint32_t state = 0; state <= mdp->state_count; state++)
        solver->leaves[state] = mdp_is_absorbing(mdp, state);
    for (bool spreading = true; spreading;) {
        spreading = false;
        for (uint32_t i = 0; i < 2 * mdp->state_count; i++) { /* up, then down */
            uint32_t state = i < mdp->state_count ? i : 2 * mdp->state_count - 1 - i;
            if (!solver->leaves[state] && state_leaves(solver, state, by_free_actions))
                spreading = solver->leaves[state] = true;
        }
    }
    for (uint32_t state = 0; state < mdp->state_count; state++)
        if (!solver->leaves[state])
            return mdp->states[state].name;
    return NULL;
}

/* Moves q towards T(q), and returns the largest relative gap between the two. */
static double sweep(const struct solver *solver)
{
    const struct mdp *mdp = solver->mdp;
    /* Without a discount, full steps could swing for ever round a cycle. */
    double step = mdp->discount < 1 ? 1 : 0.75;
    double largest = 0;
    bellman_apply(mdp, mdp->q_star, solver->values, solver->next_q);
    for (size_t i = 0; i < mdp->pair_count; i++) {
        double gap = solver->next_q[i] - mdp->q_star[i];
        double size = fabs(solver->next_q[i]) + fabs(mdp->pairs[i].cost) + solver->least_cost;
        if (fabs(gap) > largest * size)
            largest = fabs(gap) / size;
        mdp->q_star[i] += step * gap;
    }
    return largest;
}

static void iterate(const struct solver *solver, double max_sweeps)
{
    const struct mdp *mdp = solver->mdp;
    const char *trapped = mdp->discount == 1 ? find_trapped(solver, false) : NULL;
    if (trapped)
        fatal("%s: state \"%.80s\" never reaches an absorbing state, so there is no "
              "proper policy, which discount 1 needs",
              mdp->name, trapped);
    struct progress progress = progress_start("Solving");
    double gap = INFINITY;
    for (uint64_t sweeps = 1; gap > SETTLED; sweeps++) {
        if ((double)sweeps > max_sweeps)
            fatal("%s: value iteration has not settled after %.0f sweeps: the horizon "
                  "is too long, so lower the discount",
                  mdp->name, max_sweeps);
        gap = sweep(solver);
        bool check = gap <= SETTLED || (sweeps & (sweeps - 1)) == 0;
        if (mdp->discount == 1 && check && (trapped = find_trapped(solver, true)))
            fatal("%s: from state \"%.80s\" a policy can go on for ever at no cost, or at "
                  "a gain, so discount 1 gives no unique solution",
                  mdp->name, trapped);
        progress_update(&progress, fmax(log(gap) / log(SETTLED), (double)sweeps / max_sweeps));
    }
    progress_finish();
}

void bellman_solve(struct mdp *mdp)
{
    mdp->q_star = memory_array(mdp->pair_count, sizeof(double));
    struct solver solver = {
        .mdp = mdp,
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
    iterate(&solver, MAX_WORK / sweep_work);
    free(solver.next_q);
    free(solver.values);
    free(solver.leaves);
}
