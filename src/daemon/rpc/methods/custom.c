/* The learner on a client's own states and costs: profile.create, learn and choose. */
#include <inttypes.h>

#include "daemon/rpc/methods/internal.h"

struct qlearn_params read_learner_params(struct params params)
{
    uint32_t actions = (uint32_t)param_integer(params, "actions", 1, UINT32_MAX);
    double discount =
        param_number_or(params, "discount", (struct range){0, 1}, QLEARN_DEFAULT_DISCOUNT);
    struct qlearn_params learner = qlearn_default_params(actions, discount);

    struct params step = param_object(params, "step_size", NAMES("scale", "offset", "power"));
    if (json_object_size(step.object) > 0) {
        struct qlearn_step_size plain = QLEARN_PLAIN_STEP_SIZE;
        learner.step_size.scale = param_number_or(step, "scale", ANY_NUMBER, plain.scale);
        learner.step_size.offset = param_number_or(step, "offset", ANY_NUMBER, plain.offset);
        learner.step_size.power = param_number_or(step, "power", ANY_NUMBER, plain.power);
    }
    learner.reset_value = param_number_or(params, "reset_value", ANY_NUMBER, 0);
    double roomy = fmin(fmax(learner.bound.initial, 2 * fabs(learner.reset_value)), DBL_MAX);
    struct params bound = param_object(params, "bound", NAMES("initial", "growth"));
    learner.bound.initial = param_number_or(bound, "initial", ANY_NUMBER, roomy);
    learner.bound.growth = param_number_or(bound, "growth", ANY_NUMBER, learner.bound.growth);

    struct qlearn_fault fault = qlearn_check_params(&learner);
    if (fault.reason)
        param_refuse(params, fault.field, "%s", fault.reason);
    return learner;
}

json_t *learner_params_to_json(const struct qlearn_params *params)
{
    return json_pack("{sI sf s{sf sf sf} s{sf sf} sf}", "actions", (json_int_t)params->actions,
                     "discount", params->discount, "step_size", "scale", params->step_size.scale,
                     "offset", params->step_size.offset, "power", params->step_size.power, "bound",
                     "initial", params->bound.initial, "growth", params->bound.growth,
                     "reset_value", params->reset_value);
}

void method_profile_create(struct request *request)
{
    struct params params = params_of(request);
    struct store_key key;
    param_key(params, &key);
    struct qlearn_params learner = read_learner_params(params);
    struct profile *profile = request_profile(request, &key, method_profile_create);
    if (!profile)
        return;
    if (profile->exists)
        request_fail(request, ERROR_EXISTS, "profile '%s' exists already", key.name);
    else if (!room_for_profile(request, profile->owner))
        return;
    else if (!profile_start_afresh(profile, STORE_CUSTOM, &learner))
        request_fail(request, ERROR_INTERNAL, "out of memory");
    else
        answer_saved_profile(request, profile);
}

static struct profile *custom_profile(struct request *request, request_step *step)
{
    struct store_key key;
    param_key(params_of(request), &key);
    struct profile *profile = request_profile(request, &key, step);
    if (profile && profile->stored.encoding != STORE_CUSTOM)
        request_fail(request, ERROR_CONFLICT, "profile '%s' is a remap profile, for open and step",
                     key.name);
    return profile && !request->error && profile_usable(request, profile) ? profile : NULL;
}

static struct qlearn_actions read_allowed(struct params params, uint32_t actions)
{
    if (!param_given(params, "allowed"))
        return QLEARN_ALL_ACTIONS;
    const json_t *array = param_array(params, "allowed", 1, SIZE_MAX);
    size_t count = json_array_size(array);
    uint32_t *list = request_allocate(params.request, count * sizeof *list);
    for (size_t i = 0; i < count && !params.request->error; i++) {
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

static bool room_for_pair(struct request *request, const struct profile *profile,
                          const struct qlearn_transition *step)
{
    uint64_t pairs = profile->owner->stored.pairs, limit = request->service->settings.max_pairs;
    return pairs < limit ||
           qlearn_visits(profile->model->learned.table, step->state, step->action) > 0 ||
           request_within_limit(request, "pairs", pairs + 1, limit);
}

/* A flood over a huge table goes at the disk's pace, so that no commit grows to take a second. */
static bool outruns_disk(const struct request *request, const struct profile *profile)
{
    return qlearn_changed_count(profile->model->learned.table) >= FLOOD_PAIRS &&
           !saver_health(request->service->saver)->error;
}

void method_learn(struct request *request)
{
    struct profile *profile = custom_profile(request, method_learn);
    if (!profile)
        return;
    struct qlearn_transition step =
        read_transition(params_of(request), profile->stored.params.actions);
    if (request->error || !room_for_pair(request, profile, &step))
        return;
    if (outruns_disk(request, profile)) {
        request_await_saving(request, method_learn);
        return;
    }
    struct qlearn_result result = qlearn_update(profile->model->learned.table, &step);
    if (result.status == QLEARN_NO_MEMORY) {
        request_fail(request, ERROR_INTERNAL, "out of memory");
        return;
    }
    profile_changed(profile);
    request->service->counters.learns++;
    request_answer_format(request, "{\"q\":%.17g,\"sigma\":%" PRIu64 ",\"truncated\":%s}", result.q,
                          profile->stored.header.sigma,
                          result.status == QLEARN_TRUNCATED ? "true" : "false");
}

void method_choose(struct request *request)
{
    struct profile *profile = custom_profile(request, method_choose);
    if (!profile)
        return;
    struct params params = params_of(request);
    uint64_t state = param_integer(params, "state", 0, QLEARN_MAX_INTEGER);
    struct qlearn_actions allowed = read_allowed(params, profile->stored.params.actions);
    double explore = param_number_or(params, "explore", (struct range){0, 1}, 0);
    if (request->error)
        return;
    struct model *model = profile->model;
    request_answer_format(
        request, "{\"action\":%" PRIu32 "}",
        qlearn_choose(model->learned.table, state, allowed, explore, &model->random));
}
