/* Tells the daemon and the advisor in the process the same, and picks whose answer counts. */
#include "lib/advice.h"

#include <stdlib.h>

#include "client/text.h"
#include "lib/link.h"
#include "lib/warning.h"

struct advice {
    struct link *link;
    json_int_t job;
    bool from_daemon;
    bool mid_cycle;    /* a step has been reported since the latest remap */
    bool counts_steps; /* a rule with an interval, whose count a new daemon would not know */
    bool gathers;      /* several steps into a round trip */
    struct advisor_profile local_profile;
    struct advisor_job *local;
};

static enum qremap_source advice_source(const struct advice *advice)
{
    return advice->from_daemon ? QREMAP_DAEMON : QREMAP_LOCAL;
}

static void fall_back(struct advice *advice, const char *nonsense)
{
    link_drop(advice->link, nonsense);
    advice->from_daemon = false;
}

/* A new connection has missed the cycle's earlier steps, so it takes over only between cycles. */
static void seek_daemon(struct advice *advice)
{
    json_t *opened = advice->from_daemon ? NULL : link_poll(advice->link);
    if (!opened || advice->mid_cycle)
        return;
    json_t *job = client_member(opened, "job");
    advice->job = json_integer_value(job);
    advice->from_daemon = true;
    if (!json_is_integer(job))
        fall_back(advice, "the reply names no job");
}

/* These two make optional parameters, for json_pack's o*. */

static json_t *real_if(bool given, double value)
{
    return given ? json_real(value) : NULL;
}

static json_t *integer_if(bool given, uint64_t value)
{
    return given ? json_integer((json_int_t)value) : NULL;
}

/* A name that is not UTF-8 becomes null, so that the daemon's refusal says what is wrong. */
static json_t *name_of(const char *text)
{
    return json_pack("o?", json_string(text));
}

static json_t *open_params(const char *profile, int ranks, const struct advisor_options *settings,
                           const struct forecast_kinds *kinds)
{
    char rule[RULE_NAME_SIZE];
    rule_name(&settings->rule, rule);
    json_t *names = kinds->count > 0 ? json_array() : NULL;
    for (unsigned kind = 0; kind < kinds->count; kind++)
        json_array_append_new(names, name_of(kinds->names[kind]));
    return json_pack("{s:o, s:s, s:o*, s:o*, s:s*, s:o*, s:o*, s:o*, s:o*, s:b}", "profile",
                     name_of(profile), "unit", settings->unit == ADVISOR_WORK ? "work" : "seconds",
                     "remap_cost", real_if(settings->remap_cost > 0, settings->remap_cost), "steps",
                     integer_if(settings->steps > 0, settings->steps), "rule",
                     settings->rule.kind == RULE_NONE ? NULL : rule, "ranks",
                     integer_if(ranks > 0, ranks), "label", environment_label(), "setting",
                     environment_setting(), "kinds", names, "forecast", true);
}

/* Any numbers are safe, and anything else counts as the 0 of a new profile. */
static void read_memory(struct advice *advice, double memory[FORECAST_MEMORY])
{
    json_t *list = client_member(link_poll(advice->link), "forecast");
    for (size_t slot = 0; slot < FORECAST_MEMORY; slot++)
        memory[slot] = json_number_value(json_array_get(list, slot));
}

struct advice *advice_open(const char *profile, const struct qremap_options *options,
                           struct job_settings *settings)
{
    struct advisor_options advisor = {
        .unit = settings->in_seconds ? ADVISOR_SECONDS : ADVISOR_WORK,
        .remap_cost = is_amount(options->remap_cost) ? options->remap_cost : 0,
        .steps = (uint64_t)(fmax(options->steps, 0) / settings->calls_per_step),
        .rule = settings->rule};
    struct advice *advice = calloc(1, sizeof *advice);
    if (advice)
        advice->local_profile.table = qlearn_create(&advisor_params);
    if (advice && advice->local_profile.table)
        advice->local = advisor_job_create(&advice->local_profile, &advisor);
    if (advice && advice->local)
        advice->link = link_create(options, "open",
                                   open_params(profile, options->ranks, &advisor, &settings->kinds),
                                   "advising from within this process meanwhile");
    if (!advice || !advice->link) {
        advice_close(advice);
        return NULL;
    }
    advice->counts_steps = settings->rule.interval > 0;
    seek_daemon(advice);
    if (advice->from_daemon)
        read_memory(advice, settings->memory);
    settings->source = advice_source(advice);
    return advice;
}

bool advice_close(struct advice *advice)
{
    if (!advice)
        return false;
    bool saved = advice->from_daemon &&
                 link_finish(advice->link, "close", json_pack("{s:I}", "job", advice->job));
    link_destroy(advice->link);
    advisor_job_destroy(advice->local);
    qlearn_destroy(advice->local_profile.table);
    free(advice);
    return saved;
}

/* Steals `params`. Returns the result, if the call waits and the daemon has not been lost. */
static json_t *tell_daemon(struct advice *advice, const char *method, json_t *params, bool waits)
{
    json_t *result = waits ? link_call(advice->link, method, params) : NULL;
    if (waits ? !result : !link_notify(advice->link, method, params))
        fall_back(advice, NULL);
    return result;
}

/* Steals the daemon's result, which may be NULL. */
static struct answer choose_answer(struct advice *advice, json_t *result,
                                   struct advisor_advice local)
{
    json_t *remap = client_member(result, "remap");
    bool answer =
        json_is_boolean(remap) && !advice->counts_steps ? json_is_true(remap) : local.remap;
    if (result && !json_is_boolean(remap))
        fall_back(advice, "the reply holds no advice");
    json_decref(result);
    if (local.warning)
        warning("%s", local.warning);
    return (struct answer){answer, advice_source(advice)};
}

static json_t *step_params(const struct advice *advice, const struct advisor_report *report)
{
    return json_pack("{s:I, s:f, s:o*, s:o*, s:o*, s:o*, s:o*, s:o*, s:o*}", "job", advice->job,
                     "time", report->time, "max", real_if(report->has_loads, report->max), "mean",
                     real_if(report->has_loads, report->mean), "steps",
                     integer_if(report->steps > 1, report->steps), "can_remap",
                     report->cannot_remap ? json_false() : NULL, "delay",
                     integer_if(report->delay > 0, report->delay), "misweighted",
                     real_if(report->misweighted > 0, report->misweighted), "crowded",
                     report->crowded ? json_true() : NULL);
}

struct answer advice_step(void *advisor, const struct advisor_report *report, bool waits)
{
    struct advice *advice = advisor;
    seek_daemon(advice);
    advice->mid_cycle = true;
    if (waits)
        advice->gathers = report->steps > 1;
    json_t *result = advice->from_daemon
                         ? tell_daemon(advice, "step", step_params(advice, report), waits)
                         : NULL;
    return choose_answer(advice, result, advisor_step(advice->local, report));
}

static json_t *ask_params(const struct advice *advice, const struct advisor_ask *ask)
{
    return json_pack("{s:I, s:o*, s:o*, s:o*, s:o*, s:o*, s:o*}", "job", advice->job, "max",
                     real_if(ask->has_loads, ask->max), "mean", real_if(ask->has_loads, ask->mean),
                     "steps_to_next", integer_if(ask->steps_to_next > 0, ask->steps_to_next),
                     "remap_cost", real_if(ask->has_cost, ask->remap_cost), "planned_max",
                     real_if(ask->has_plan, ask->planned_max), "planning_time",
                     real_if(ask->planning_time > 0, ask->planning_time));
}

struct answer advice_ask(struct advice *advice, const struct advisor_ask *ask)
{
    seek_daemon(advice);
    json_t *result =
        advice->from_daemon ? tell_daemon(advice, "ask", ask_params(advice, ask), true) : NULL;
    return choose_answer(advice, result, advisor_ask(advice->local, ask));
}

struct answer advice_remapped(void *advisor, double cost)
{
    struct advice *advice = advisor;
    advisor_remapped(advice->local, cost);
    advice->mid_cycle = false;
    seek_daemon(advice);
    if (advice->from_daemon)
        json_decref(tell_daemon(advice, "remapped",
                                json_pack("{s:I, s:f}", "job", advice->job, "cost", cost),
                                !advice->gathers));
    return (struct answer){false, advice_source(advice)};
}

void advice_learned(struct advice *advice, const struct forecast_job *forecast)
{
    if (!advice)
        return;
    double news[FORECAST_NEWS];
    forecast_job_news(forecast, news);
    if (news[offsetof(struct forecast_news, weighted) / sizeof *news] > 0)
        advisor_expect_weights(advice->local);
    if (!advice->from_daemon)
        return;
    json_t *list = json_array();
    for (size_t i = 0; i < FORECAST_NEWS; i++)
        json_array_append_new(list, json_real(news[i]));
    tell_daemon(advice, "learned", json_pack("{s:I, s:o}", "job", advice->job, "news", list),
                false);
}
