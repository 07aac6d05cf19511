/* The built-in MDPs. Each one names its states by number and describes one state at a time. */
#include "sim/mdp/builtin.h"

#include <math.h>
#include <string.h>

#include "output/fatal.h"
#include "output/text.h"
#include "sim/mdp/mdp.h"

struct branch {
    uint32_t state;
    double probability;
};

/* Branches may share a state. */
static json_t *make_next(const struct branch *branches, size_t count)
{
    json_t *next = json_object();
    for (size_t i = 0; i < count; i++) {
        struct text name = text_format("%u", branches[i].state);
        double earlier = json_number_value(json_object_get(next, name.text));
        json_object_set_new(next, name.text, json_real(earlier + branches[i].probability));
    }
    return next;
}

static json_t *make_action(double cost, double noise, const struct branch *branches, size_t count)
{
    return json_pack("{s:f, s:f, s:o}", "cost", cost, "noise", noise, "next",
                     make_next(branches, count));
}

/* The state is the imbalance, which each step costs. It may rise or fall by one. */
static json_t *chain_state(const struct builtin_options *options, uint32_t state)
{
    const double remap_cost = 12;
    if (state == 0)
        return json_object();
    uint32_t worse = state + 1 < options->states ? state + 1 : state;
    const struct branch drift[] = {{state - 1, 0.45}, {state, 0.3}, {worse, 0.25}};
    const struct branch balanced[] = {{0, 1}};
    return json_pack("{s:o, s:o}", "stay", make_action(state, 0.5, drift, 3), "remap",
                     make_action(remap_cost, 2, balanced, 1));
}

/* The state is the age of a stand. A fire or a cut makes it young again. */
static json_t *forest_state(const struct builtin_options *options, uint32_t state)
{
    bool oldest = state + 1 == options->states;
    const struct branch growth[] = {{0, 0.1}, {oldest ? state : state + 1, 0.9}};
    int timber = oldest ? 2 : state > 0;
    return json_pack("{s:{s:i, s:o}, s:{s:i, s:s}}", "wait", "reward", oldest ? 4 : 0, "next",
                     make_next(growth, 2), "cut", "reward", timber, "next", "0");
}

/* States fill a square grid by rows, and 0 is the goal. A move may fail, or slip backwards. */
static json_t *path_state(const struct builtin_options *options, uint32_t state)
{
    static const char *const names[] = {"west", "east", "north", "south"};
    uint32_t width = (uint32_t)ceil(sqrt(options->states));
    uint32_t column = state % width;
    const uint32_t neighbours[] = {
        column > 0 ? state - 1 : state,
        column + 1 < width && state + 1 < options->states ? state + 1 : state,
        state >= width ? state - width : state,
        state + width < options->states ? state + width : state,
    };
    json_t *actions = json_object();
    for (unsigned move = 0; state > 0 && move < 4; move++) {
        if (neighbours[move] == state)
            continue;
        const struct branch branches[] = {
            {neighbours[move], 0.75}, {state, 0.125}, {neighbours[move ^ 1], 0.125}};
        double toll = 1 + neighbours[move] % 3;
        json_object_set_new(actions, names[move], make_action(toll, 0.5, branches, 3));
    }
    return actions;
}

/* Each action has three successors. The first action may lead on, so all states communicate. */
static json_t *random_state(const struct builtin_options *options, uint32_t state)
{
    struct random random = {random_bits(&(struct random){options->seed}) + state};
    json_t *actions = json_object();
    for (uint32_t action = 0; action < options->actions; action++) {
        struct branch branches[3];
        double sum = 0;
        for (unsigned i = 0; i < 3; i++) {
            branches[i].state = random_below(&random, options->states);
            sum += branches[i].probability = 0.1 + random_uniform(&random);
        }
        for (unsigned i = 0; i < 3; i++)
            branches[i].probability /= sum;
        if (action == 0)
            branches[0].state = (state + 1) % options->states;
        double cost = 10 * random_uniform(&random);
        double noise = 2 * random_uniform(&random);
        json_object_set_new(actions, text_format("%u", action).text,
                            make_action(cost, noise, branches, 3));
    }
    return actions;
}

static const struct builtin {
    const char *name;
    const char *description;
    double discount;
    uint32_t states;
    uint32_t actions;
    json_t *(*make_state)(const struct builtin_options *options, uint32_t state);
} BUILTINS[] = {
    {"chain", "birth-death imbalance: stay, or remap to the balanced state", 1, 8, 2, chain_state},
    {"forest", "forest management: wait and risk a fire, or cut", 0.9, 3, 2, forest_state},
    {"path", "stochastic shortest path on a slippery grid with tolls", 1, 16, 4, path_state},
    {"random", "random costs and transitions", 0.9, 10, 3, random_state},
    {0},
};

json_t *builtin_make(const char *name, struct builtin_options options)
{
    const struct builtin *model = BUILTINS;
    while (model->name && strcmp(model->name, name) != 0)
        model++;
    if (!model->name)
        return NULL;
    options.states = options.states ? options.states : model->states;
    options.actions = options.actions ? options.actions : model->actions;
    if ((uint64_t)options.states * options.actions > MDP_MAX_PAIRS)
        fatal_usage("states times actions must be at most %d", MDP_MAX_PAIRS);
    json_t *states = json_object();
    for (uint32_t state = 0; state < options.states; state++)
        json_object_set_new(states, text_format("%u", state).text,
                            model->make_state(&options, state));
    return json_pack("{s:s, s:f, s:o}", "description", model->description, "discount",
                     model->discount, "states", states);
}

void builtin_print_list(void)
{
    for (const struct builtin *model = BUILTINS; model->name; model++)
        printf("  %-8s%s\n", model->name, model->description);
}
