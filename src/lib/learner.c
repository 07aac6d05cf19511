/* Custom profiles: the daemon's learner on the application's own states and costs. */
#include <math.h>
#include <qremap/learner.h>
#include <stdlib.h>
#include <string.h>

#include "client/text.h"
#include "lib/link.h"
#include "lib/settings.h"

struct qremap_learner {
    struct link *link; /* NULL if it could not start, and then `error` stays set */
    json_t *profile;
    int actions;
    unsigned first_update; /* the connection that took it, counted from 1, or 0 */
    const char *error;
};

/* The parameters of profile.create, or NULL. */
static json_t *create_params(const qremap_learner *learner, const char *settings)
{
    json_t *params = settings ? client_parse(settings, strlen(settings)) : json_object();
    if (json_object_set(params, "profile", learner->profile) == 0 &&
        json_object_set_new(params, "actions", json_integer(learner->actions)) == 0)
        return params;
    json_decref(params);
    return NULL;
}

/* Returns why it failed, or NULL. */
static const char *start(qremap_learner *learner, const char *settings,
                         const struct qremap_options *options)
{
    if (environment_disables())
        return "switched off by QREMAP_DISABLE";
    if (!learner->profile)
        return "the profile's name must be UTF-8 text";
    json_t *params = create_params(learner, settings);
    if (!params)
        return "the settings must be a JSON object";
    learner->link = link_create(options, "profile.create", params, "nothing is learned meanwhile");
    if (!learner->link)
        return "out of memory";
    return link_poll(learner->link) ? NULL : link_error(learner->link);
}

qremap_learner *qremap_learner_open(const char *profile, int actions, const char *settings,
                                    const struct qremap_options *options)
{
    qremap_learner *learner = malloc(sizeof *learner);
    if (!learner)
        return NULL;
    *learner = (qremap_learner){.profile = json_string(profile), .actions = actions};
    learner->error = start(learner, settings, options ? options : &(struct qremap_options){0});
    return learner;
}

static json_t *action_list(const int *allowed, int count)
{
    json_t *list = allowed ? json_array() : NULL;
    for (int i = 0; list && i < count; i++)
        json_array_append_new(list, json_integer(allowed[i]));
    return list;
}

/* Steals `params`. Returns one member of the result, or NULL with the error set. */
static json_t *call(qremap_learner *learner, const char *method, json_t *params, const char *member)
{
    json_t *result =
        link_poll(learner->link) ? link_call(learner->link, method, json_incref(params)) : NULL;
    json_t *value = json_incref(client_member(result, member));
    if (result && !value)
        link_drop(learner->link, "the reply lacks its answer");
    learner->error = value ? NULL : link_error(learner->link);
    json_decref(result);
    json_decref(params);
    return value;
}

static bool is_allowed(const qremap_learner *learner, json_int_t action, const int *allowed,
                       int count)
{
    bool listed = !allowed;
    for (int i = 0; !listed && i < count; i++)
        listed = allowed[i] == action;
    return listed && action >= 0 && action < learner->actions;
}

/* JSON has no NaN or infinity. They go as null, so that the daemon's refusal names the field. */
static json_t *number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

int qremap_learner_choose(qremap_learner *learner, int64_t state, const int *allowed, int count,
                          double explore)
{
    if (!learner || !learner->link)
        return -1;
    json_t *params =
        json_pack("{s:O, s:I, s:o*, s:o}", "profile", learner->profile, "state", (json_int_t)state,
                  "allowed", action_list(allowed, count), "explore", number(explore));
    json_t *chosen = call(learner, "choose", params, "action");
    json_int_t action = json_is_integer(chosen) ? json_integer_value(chosen) : -1;
    if (chosen && !is_allowed(learner, action, allowed, count))
        learner->error = "the daemon chose an unknown action: does the stored profile have more?";
    json_decref(chosen);
    return learner->error ? -1 : (int)action;
}

int qremap_learner_learn(qremap_learner *learner, int64_t state, int action, double cost,
                         int64_t next, const int *allowed, int count)
{
    if (!learner || !learner->link)
        return -1;
    json_t *params = json_pack("{s:O, s:I, s:i, s:o, s:o?, s:o*}", "profile", learner->profile,
                               "state", (json_int_t)state, "action", action, "cost", number(cost),
                               "next", next == QREMAP_TERMINAL ? NULL : json_integer(next),
                               "allowed", action_list(allowed, count));
    json_t *truncated = call(learner, "learn", params, "truncated");
    int outcome = truncated ? json_is_true(truncated) : -1;
    if (truncated && !learner->first_update)
        learner->first_update = link_connections(learner->link);
    json_decref(truncated);
    return outcome;
}

const char *qremap_learner_error(const qremap_learner *learner)
{
    return learner ? learner->error : "out of memory";
}

int qremap_learner_close(qremap_learner *learner)
{
    if (!learner)
        return -1;
    struct link *link = learner->link;
    bool saved = link && link_poll(link) && link_finish(link, "sync", NULL);
    /* Only the daemon that took an update can vouch for it. */
    if (learner->first_update && learner->first_update != link_connections(link))
        saved = false;
    link_destroy(link);
    json_decref(learner->profile);
    free(learner);
    return saved ? 0 : -1;
}
