/* Passes the reports and requests that reach the root of a group on to the job's advice. */
#include "lib/root.h"

#include <stdlib.h>
#include <string.h>

#include "lib/advice.h"
#include "lib/environment.h"
#include "lib/warning.h"

struct root {
    struct advice *advice;
    int every;              /* as the application set it, or 0 */
    bool gathers;           /* several steps into a round trip */
    struct advisor_ask ask; /* what has been said about it since the latest step */
    bool has_news;
    double news[FORECAST_NEWS];
};

/* With `every`, the advisor's step is that many of the application's. */
static double calls_per_step(const struct root *root)
{
    return fmax(root->every, 1);
}

static struct job_settings settings_of(const struct qremap_options *options)
{
    struct job_settings settings = {.every = options->every > 0 ? (unsigned)options->every : 0,
                                    .gives_weights = !environment_disables_weights()};
    for (const char *rest = options->kinds; rest && *rest && settings.given_kinds < FORECAST_KINDS;
         rest = strchr(rest + 1, ','))
        settings.given_kinds++;
    const char *fault = forecast_parse_kinds(&settings.kinds, options->kinds, options->most);
    if (fault)
        warning("ignoring all counts, because `kinds` %s", fault);
    return settings;
}

struct root *root_open(const char *profile, const struct qremap_options *options,
                       struct job_settings *settings)
{
    *settings = settings_of(options);
    struct root *root = environment_disables() ? NULL : calloc(1, sizeof *root);
    if (!root)
        return NULL;
    root->every = options->every;
    settings->rule = environment_rule();
    settings->in_seconds = options->unit == QREMAP_SECONDS || settings->given_kinds > 0;
    struct advisor_options advisor = {
        .unit = settings->in_seconds ? ADVISOR_SECONDS : ADVISOR_WORK,
        .remap_cost = is_amount(options->remap_cost) ? options->remap_cost : 0,
        .steps = (uint64_t)(fmax(options->steps, 0) / calls_per_step(root)),
        .rule = settings->rule};
    root->advice = advice_open(profile, options, &advisor, &settings->kinds, settings->memory);
    settings->source = advice_source(root->advice);
    if (root->advice)
        return root;
    free(root);
    return NULL;
}

struct answer root_consult(void *advisor, const struct advisor_report *report, bool waits)
{
    struct root *root = advisor;
    root->ask = (struct advisor_ask){0};
    if (waits)
        root->gathers = report->steps > 1;
    bool remap = advice_step(root->advice, report, waits);
    return (struct answer){remap, advice_source(root->advice)};
}

static struct advisor_ask ask_of(const struct root *root, const struct statistic *measured)
{
    const struct statistic *load = &measured[MEASURED_COMING_LOAD];
    double calls = calls_per_step(root);
    return (struct advisor_ask){.has_loads = load->ranks > 0,
                                .max = load->max * calls,
                                .mean = statistic_mean(load) * calls,
                                .steps_to_next =
                                    (uint64_t)ceil(measured[MEASURED_STEPS_TO_NEXT].max / calls),
                                .has_cost = measured[MEASURED_COST].ranks > 0,
                                .remap_cost = measured[MEASURED_COST].max};
}

/* A plan is judged along with what the application has already said in this step's ask. */
static struct advisor_ask plan_of(const struct root *root, const struct statistic *measured)
{
    struct advisor_ask ask = root->ask;
    ask.has_plan = measured[MEASURED_COMING_LOAD].ranks > 0;
    ask.planned_max = measured[MEASURED_COMING_LOAD].max * calls_per_step(root);
    ask.planning_time = measured[MEASURED_DURATION].max;
    return ask;
}

void root_note_news(struct root *root, const struct forecast_job *forecast)
{
    if (!root)
        return;
    forecast_job_news(forecast, root->news);
    root->has_news = true;
}

static void tell_news(struct root *root)
{
    if (root->has_news)
        advice_learned(root->advice, root->news);
    root->has_news = false;
}

struct answer root_remapped(void *advisor, double cost)
{
    struct root *root = advisor;
    tell_news(root);
    root->ask = (struct advisor_ask){0};
    advice_remapped(root->advice, cost, !root->gathers);
    return (struct answer){false, advice_source(root->advice)};
}

struct answer root_answer(struct root *root, enum request request,
                          const struct measurements *measured)
{
    tell_news(root);
    if (request == REQUEST_CLOSE) {
        bool saved = advice_close(root->advice);
        free(root);
        return (struct answer){saved, QREMAP_OFF};
    }
    root->ask = (request == REQUEST_ASK ? ask_of : plan_of)(root, measured->of);
    bool remap = advice_ask(root->advice, &root->ask);
    return (struct answer){remap, advice_source(root->advice)};
}
