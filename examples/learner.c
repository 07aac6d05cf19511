/*
 * A custom profile that learns when to do nothing, a cheap partial repair or a full regrid.
 * The state is how worn the grid is. It prints the learned choice for each state.
 */
#include <qremap/learner.h>
#include <stdio.h>
#include <stdlib.h>

enum { NOTHING, REPAIR, REGRID, ACTIONS };
enum { MOST_WORN = 7, STEPS = 10000 };

static const char *const names[ACTIONS] = {"nothing", "repair", "regrid"};
static const double action_costs[ACTIONS] = {0, 4, 9};

/* Returns the step's cost: that of the action, and the time that the wear wastes. */
static double step(int *wear, int action)
{
    if (action != NOTHING)
        *wear = action == REPAIR && *wear > 2 ? *wear - 2 : 0;
    double cost = action_costs[action] + *wear;
    *wear += *wear < MOST_WORN;
    return cost;
}

int main(void)
{
    qremap_learner *learner = qremap_learner_open("repair", ACTIONS, "{\"discount\": 0.8}", NULL);
    int wear = 0;
    for (int i = 0; i < STEPS && !qremap_learner_error(learner); i++) {
        int before = wear;
        int action = qremap_learner_choose(learner, wear, NULL, 0, 0.5);
        if (action < 0)
            break;
        double cost = step(&wear, action);
        qremap_learner_learn(learner, before, action, cost, wear, NULL, 0);
    }
    for (wear = 1; wear <= MOST_WORN && !qremap_learner_error(learner); wear++) {
        int action = qremap_learner_choose(learner, wear, NULL, 0, 0);
        if (action >= 0)
            printf("wear %d: %s\n", wear, names[action]);
    }
    if (qremap_learner_error(learner))
        fprintf(stderr, "learner: %s\n", qremap_learner_error(learner));
    return qremap_learner_close(learner) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
