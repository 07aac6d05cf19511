/* Reads an MDP from JSON, checks it, and samples it. */
#include "sim/mdp/mdp.h"

#include <math.h>
#include <string.h>

#include "output/fatal.h"
#include "sim/trace/input.h"

json_t *mdp_read_json(FILE *file, const char *name)
{
    struct input *input = input_create(file, name);
    json_t *json = input_read_json(input, JSON_DECODE_INT_AS_REAL);
    input_destroy(input);
    return json;
}

struct mdp_reader {
    struct mdp *mdp;
    json_t *numbers; /* of the states, by name */
    bool has_costs;
    const struct mdp_pair *pair; /* that is being read, or NULL */
};

#define refuse(reader, ...) refuse_for(reader, text_format(__VA_ARGS__).text)

_Noreturn static void refuse_for(const struct mdp_reader *reader, const char *cause)
{
    const struct mdp *mdp = reader->mdp;
    if (reader->pair)
        fatal("%s: state \"%.80s\", action \"%.80s\": %s", mdp->name,
              mdp->states[reader->pair->state].name, reader->pair->name, cause);
    fatal("%s: %s", mdp->name, cause);
}

static void check_keys(const struct mdp_reader *reader, json_t *object, const char *const *known)
{
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        const char *const *name = known;
        while (*name && strcmp(*name, key) != 0)
            name++;
        if (!*name)
            refuse(reader, "unknown key \"%.80s\" (--help shows the format)", key);
    }
}

/* A missing number is 0. */
static double read_number(const struct mdp_reader *reader, const json_t *object, const char *key,
                          double low, double high)
{
    const json_t *value = json_object_get(object, key);
    double number = json_number_value(value);
    if (value && !(json_is_number(value) && number >= low && number <= high))
        refuse(reader, "\"%.80s\" must be a number from %g to %g", key, low, high);
    return number;
}

/* A name of NULL is the absorbing state at the end. */
static void add_outcome(struct mdp_reader *reader, struct mdp_pair *pair, const char *name,
                        double probability)
{
    const json_t *number = name ? json_object_get(reader->numbers, name) : NULL;
    if (name && !number)
        refuse(reader, "unknown next state \"%.80s\"", name);
    uint32_t next = name ? (uint32_t)json_integer_value(number) : reader->mdp->state_count;
    if (probability > 0)
        pair->outcomes[pair->outcome_count++] = (struct mdp_outcome){next, probability};
}

static void read_outcomes(struct mdp_reader *reader, json_t *next, struct mdp_pair *pair)
{
    pair->outcomes = memory_array(json_object_size(next) + 1, sizeof *pair->outcomes);
    if (json_is_string(next) || json_is_null(next)) {
        add_outcome(reader, pair, json_string_value(next), 1);
        return;
    }
    if (!json_is_object(next))
        refuse(reader, "\"next\" must be a state's name in quotes, "
                       "{\"state\": probability, ...} or null");

    double sum = 0;
    const char *name;
    json_t *value;
    json_object_foreach (next, name, value) {
        double probability = json_number_value(value);
        if (!json_is_number(value) || probability < 0)
            refuse(reader, "the probability of \"%.80s\" must be a number from 0 to 1", name);
        add_outcome(reader, pair, name, probability);
        sum += probability;
    }
    if (fabs(sum - 1) > MDP_PROBABILITY_TOLERANCE)
        refuse(reader, "the probabilities sum to %.9g, not 1", sum);
    for (size_t i = 0; i < pair->outcome_count; i++)
        pair->outcomes[i].probability /= sum;
}

static void read_pair(struct mdp_reader *reader, json_t *json, struct mdp_pair *pair)
{
    struct mdp *mdp = reader->mdp;
    reader->pair = pair;
    if (!json_is_object(json))
        refuse(reader, "must be an object with \"cost\" and \"next\"");
    check_keys(reader, json, (const char *[]){"cost", "reward", "noise", "next", NULL});
    reader->has_costs |= json_object_get(json, "cost") != NULL;
    mdp->rewards |= json_object_get(json, "reward") != NULL;
    if (reader->has_costs && mdp->rewards)
        refuse(reader, "give either costs or rewards, the same throughout");
    const char *key = mdp->rewards ? "reward" : "cost";
    pair->cost = mdp_shown(mdp, read_number(reader, json, key, -MDP_MAX_COST, MDP_MAX_COST));
    pair->noise = read_number(reader, json, "noise", 0, MDP_MAX_COST);
    read_outcomes(reader, json_object_get(json, "next"), pair);
    reader->pair = NULL;
}

/* Remark 3.4 writes the absorbing state as free loops, which mean the same as no actions. */
static void drop_free_loops(struct mdp *mdp, struct mdp_state *state)
{
    for (size_t i = state->first_pair; i < mdp->pair_count; i++) {
        const struct mdp_pair *pair = &mdp->pairs[i];
        if (pair->cost != 0 || pair->noise != 0 || pair->outcome_count != 1 ||
            pair->outcomes[0].next != pair->state)
            return;
    }
    for (; state->action_count > 0; state->action_count--)
        free(mdp->pairs[--mdp->pair_count].outcomes);
}

static void read_state(struct mdp_reader *reader, uint32_t number, json_t *actions)
{
    struct mdp *mdp = reader->mdp;
    struct mdp_state *state = &mdp->states[number];
    if (!json_is_object(actions))
        refuse(reader, "state \"%.80s\" must be an object of actions", state->name);
    state->first_pair = mdp->pair_count;
    const char *name;
    json_t *json;
    json_object_foreach (actions, name, json) {
        struct mdp_pair *pair = &mdp->pairs[mdp->pair_count++];
        *pair = (struct mdp_pair){.state = number, .action = state->action_count++, .name = name};
        read_pair(reader, json, pair);
    }
    drop_free_loops(mdp, state);
    for (; mdp->action_count < state->action_count; mdp->action_count++)
        mdp->actions[mdp->action_count] = mdp->action_count;
}

/* Numbers the states, and makes room for them and their pairs. */
static void list_states(struct mdp_reader *reader, json_t *states)
{
    struct mdp *mdp = reader->mdp;
    mdp->states = memory_array(json_object_size(states) + 1, sizeof *mdp->states);
    size_t pair_count = 0;
    const char *name;
    json_t *actions;
    json_object_foreach (states, name, actions) {
        json_object_set_new(reader->numbers, name, json_integer(mdp->state_count));
        mdp->states[mdp->state_count++].name = name;
        pair_count += json_object_size(actions);
    }
    if (pair_count > MDP_MAX_PAIRS)
        refuse(reader, "more than %d pairs of state and action", MDP_MAX_PAIRS);
    mdp->pairs = memory_array(pair_count, sizeof *mdp->pairs);
    mdp->actions = memory_array(pair_count, sizeof *mdp->actions);
}

struct mdp *mdp_create(json_t *source, const char *name)
{
    struct mdp *mdp = memory_array(1, sizeof *mdp);
    *mdp = (struct mdp){.name = name, .source = source};
    struct mdp_reader reader = {.mdp = mdp, .numbers = json_object()};
    check_keys(&reader, source, (const char *[]){"description", "discount", "states", NULL});
    json_t *states = json_object_get(source, "states");
    if (!json_is_object(states))
        refuse(&reader, "needs \"states\", an object (--help shows the format)");
    if (!json_object_get(source, "discount"))
        refuse(&reader, "needs \"discount\", a number from 0 to 1");
    mdp->discount = read_number(&reader, source, "discount", 0, 1);
    list_states(&reader, states);
    for (uint32_t state = 0; state < mdp->state_count; state++)
        read_state(&reader, state, json_object_get(states, mdp->states[state].name));
    if (mdp->pair_count == 0)
        refuse(&reader, "no state has an action to choose or pay for");
    json_decref(reader.numbers);
    return mdp;
}

void mdp_destroy(struct mdp *mdp)
{
    for (size_t i = 0; i < mdp->pair_count; i++)
        free(mdp->pairs[i].outcomes);
    free(mdp->pairs);
    free(mdp->states);
    free(mdp->actions);
    free(mdp->q_star);
    json_decref(mdp->source);
    free(mdp);
}

struct qlearn_transition mdp_sample(const struct mdp *mdp, size_t pair, struct random *random)
{
    const struct mdp_pair *from = &mdp->pairs[pair];
    const struct mdp_outcome *outcome = from->outcomes;
    const struct mdp_outcome *last = &from->outcomes[from->outcome_count - 1];
    for (double draw = random_uniform(random); outcome < last && draw >= outcome->probability;)
        draw -= outcome++->probability;
    return (struct qlearn_transition){
        .state = from->state,
        .action = from->action,
        .cost = from->noise > 0 ? from->cost + from->noise * random_normal(random) : from->cost,
        .next = mdp_is_absorbing(mdp, outcome->next) ? QLEARN_ABSORBING : outcome->next,
        .allowed = mdp_actions(mdp, outcome->next),
    };
}
