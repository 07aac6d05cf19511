/* The learner on a client's own states and costs. */
#include <inttypes.h>

#include "daemon/limits.h"
#include "daemon/memory.h"
#include "daemon/rpc/methods/access.h"
#include "daemon/rpc/methods/forms.h"
#include "daemon/rpc/methods/methods.h"
#include "daemon/state/changes.h"

static void method_create(struct request *request)
{
    struct store_key key = param_key(request->params);
    struct qlearn_params learner = read_learner_params(request->params);
    struct profile *profile = request_profile(request, &key);
    check_absent(request, profile);
    start_profile(request, profile, STORE_CUSTOM, &learner);
    request_answer(request, profile_to_json(profile));
    request->durable = true;
}

static struct profile *custom_profile(struct request *request)
{
    struct profile *profile = usable_profile(request);
    if (profile->stored.encoding != STORE_CUSTOM)
        request_fail(request, ERROR_CONFLICT, "profile '%s' is a remap profile, for open and step",
                     profile->stored.key.name);
    return profile;
}

static struct qlearn_actions read_allowed(struct params params, uint32_t actions)
{
    if (!param_given(params, "allowed"))
        return QLEARN_ALL_ACTIONS;
    const json_t *array = param_array(params, "allowed", 1, SIZE_MAX);
    size_t count = json_array_size(array);
    uint32_t *list = request_allocate(params.request, count * sizeof *list);
    for (size_t i = 0; i < count; i++) {
        uint64_t action;
        if (!json_to_integer(json_array_get(array, i), actions - 1, &action))
            request_fail(params.request, ERROR_PARAMETER,
                         "allowed[%zu] must be an integer from 0 to %" PRIu32, i, actions - 1);
        list[i] = (uint32_t)action;
    }
    return (struct qlearn_actions){list, count};
}

static struct qlearn_transition read_transition(struct params params, uint32_t actions)
{
    struct qlearn_transition step;
    step.state = param_integer(params, "state", 0, QLEARN_MAX_INTEGER);
    step.action = (uint32_t)param_integer(params, "action", 0, actions - 1);
    step.cost = param_number(params, "cost", ANY_NUMBER);
    step.next = json_is_null(param_value(params, "next"))
                    ? QLEARN_ABSORBING
                    : param_integer(params, "next", 0, QLEARN_MAX_INTEGER);
    step.allowed = read_allowed(params, actions);
    return step;
}

static void method_learn(struct request *request)
{
    struct profile *profile = custom_profile(request);
    struct qlearn *table = profile->live->learned.table;
    struct qlearn_transition step =
        read_transition(request->params, profile->stored.params.actions);
    bool is_new = qlearn_visits(table, step.state, step.action) == 0;
    if (is_new) {
        request_check_memory(request, memory_allows_table(profile->stored.pairs + 1));
        request_check_limit(request, "pairs", profile->owner->stored.pairs + 1,
                            service.settings.max_pairs);
    }
    request_check_memory(request,
                         memory_available(PAIR_BYTES, is_new ? MEMORY_BULK : MEMORY_ORDINARY));
    /* A flood over a huge table goes at the disk's pace, so that no commit takes a second. */
    if (qlearn_changed_count(table) >= FLOOD_PAIRS && !service.saving.error)
        request_await_saving(request);

    struct qlearn_result result = qlearn_update(table, &step);
    request_check_memory(request, result.status != QLEARN_NO_MEMORY);
    profile_changed(profile);
    service.counters.learns++;
    request_answer_format(request, "{\"q\":%.17g,\"sigma\":%" PRIu64 ",\"truncated\":%s}", result.q,
                          profile->stored.header.sigma,
                          result.status == QLEARN_TRUNCATED ? "true" : "false");
}

static void method_choose(struct request *request)
{
    struct params params = request->params;
    struct profile *profile = custom_profile(request);
    uint64_t state = param_integer(params, "state", 0, QLEARN_MAX_INTEGER);
    struct qlearn_actions allowed = read_allowed(params, profile->stored.params.actions);
    double explore = param_number_or(params, "explore", (struct range){0, 1}, 0);
    struct live_table *live = profile->live;
    uint32_t action = qlearn_choose(live->learned.table, state, allowed, explore, &live->random);
    request_answer_format(request, "{\"action\":%" PRIu32 "}", action);
}

const struct method custom_methods[] = {
    {"learn", method_learn,
     .parameters = {"profile", "state", "action", "cost", "next", "allowed"}},
    {"choose", method_choose, .parameters = {"profile", "state", "allowed", "explore"}},
    {"profile.create", method_create, .parameters = {"profile", "owner", LEARNER_PARAMETERS}},
    {0},
};
