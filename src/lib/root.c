/* What the root of a group does with the ranks' measurements, and what it tells them in return. */
#include "lib/root.h"

#include <stdlib.h>
#include <string.h>

#include "lib/advice.h"
#include "lib/amount.h"
#include "lib/environment.h"
#include "lib/schedule.h"

struct root {
    struct advice *advice;
    enum rule_kind rule;
    bool gives_weights;
    int every; /* as the application set it, or 0 */
    struct schedule schedule;
    bool made_round_trip; /* in the previous exchange */
    bool standing_answer;
    struct advisor_chance chance; /* what has been said about it since the latest step */
};

/* With `every`, the advisor's step is that many of the application's. */
static double calls_per_step(const struct root *root)
{
    return fmax(root->every, 1);
}

struct root *root_open(const char *profile, const struct qremap_options *options)
{
    struct root *root = calloc(1, sizeof *root);
    if (!root)
        return NULL;
    root->every = options->every;
    struct advisor_options settings = {
        .unit = options->unit == QREMAP_SECONDS || options->kinds ? ADVISOR_SECONDS : ADVISOR_WORK,
        .remap_cost = is_amount(options->remap_cost) ? options->remap_cost : 0,
        .steps = (uint64_t)(fmax(options->steps, 0) / calls_per_step(root)),
        .rule = environment_rule()};
    root->rule = settings.rule.kind;
    root->gives_weights = root->rule == RULE_NONE && !environment_disables_weights();
    root->schedule = schedule_start(settings.rule.interval);
    root->advice = advice_open(profile, options, &settings);
    if (root->advice)
        return root;
    free(root);
    return NULL;
}

struct verdict root_verdict(const struct root *root)
{
    if (!root)
        return (struct verdict){.source = QREMAP_OFF};
    return (struct verdict){.source = advice_source(root->advice),
                            .standing_answer = root->standing_answer,
                            .steps_to_advice = schedule_steps_to_advice(&root->schedule),
                            .steps_to_report = schedule_steps_to_report(&root->schedule)};
}

static bool has_interval(const struct root *root)
{
    return root->schedule.interval > 0;
}

/* A rule with an interval is answered in the process, so it can do without most round trips. */
static bool advise_on_steps(struct root *root, const struct window_reports *reports,
                            bool affordable)
{
    const struct advisor_report *report = &reports->all;
    if ((root->rule == RULE_THRESHOLD || root->rule == RULE_SAR) && reports->earlier.steps > 0) {
        struct advisor_report earlier = reports->earlier; /* these rules look at the latest step */
        earlier.cannot_remap = true;
        advice_step(root->advice, &earlier, false);
        report = &reports->latest;
    }
    root->made_round_trip = affordable || !has_interval(root);
    bool remap = advice_step(root->advice, report, root->made_round_trip);
    schedule_note_advice(&root->schedule, root->made_round_trip);
    root->standing_answer = remap && !has_interval(root);
    return remap;
}

static bool report_steps(struct root *root, enum occasion occasion, struct window_reports reports)
{
    schedule_note_steps(&root->schedule, &reports.all,
                        root->every <= 0 && occasion != ON_TIMED_STEP);
    root->chance = (struct advisor_chance){0};
    if (occasion == ON_STEP || occasion == ON_TIMED_STEP)
        return advise_on_steps(root, &reports, schedule_affords_round_trip(&root->schedule));
    reports.all.cannot_remap = true;
    root->made_round_trip = occasion == ON_STEP_ONLY;
    advice_step(root->advice, &reports.all, root->made_round_trip);
    return false;
}

static struct advisor_chance chance_of(const struct root *root, const struct statistic *measured)
{
    const struct statistic *load = &measured[MEASURED_LOAD];
    double calls = calls_per_step(root);
    return (struct advisor_chance){.has_loads = load->ranks > 0,
                                   .max = load->max * calls,
                                   .mean = statistic_mean(load) * calls,
                                   .steps_to_next =
                                       (uint64_t)ceil(measured[MEASURED_STEPS_TO_NEXT].max / calls),
                                   .has_cost = measured[MEASURED_COST].ranks > 0,
                                   .remap_cost = measured[MEASURED_COST].max};
}

/* A plan is judged along with what the application has already said about this chance. */
static struct advisor_chance plan_of(const struct root *root, const struct statistic *measured,
                                     double time)
{
    struct advisor_chance chance = root->chance;
    chance.has_plan = measured[MEASURED_LOAD].ranks > 0;
    chance.planned_max = measured[MEASURED_LOAD].max * calls_per_step(root);
    chance.planning_time = time;
    return chance;
}

static bool ask(struct root *root, struct advisor_chance chance)
{
    root->chance = chance;
    root->made_round_trip = true;
    root->standing_answer = false;
    schedule_note_advice(&root->schedule, true);
    return advice_ask(root->advice, &chance);
}

static void end_cycle(struct root *root, double cost)
{
    root->chance = (struct advisor_chance){0};
    root->standing_answer = false;
    advice_remapped(root->advice, cost, root->schedule.length == 1);
}

struct verdict root_decide(struct root *root, enum occasion occasion, const struct window *window,
                           const struct statistic *measured)
{
    if (root->made_round_trip)
        schedule_note_cost(&root->schedule, 1 / measured[MEASURED_EXCHANGE_RATE].max);
    root->made_round_trip = false;
    bool answer = false;
    double time = measured[MEASURED_TIME].max;
    if (window->steps > 0) {
        struct window_reports reports = window_reports(window, &measured[MEASURED_WINDOW]);
        answer = report_steps(root, occasion, reports);
        /* A rank that ran ahead waits in the remap for the others' steps, which are billed here. */
        time -= reports.all.time;
    }
    if (occasion == ON_ASK)
        answer = ask(root, chance_of(root, measured));
    else if (occasion == ON_PLAN)
        answer = ask(root, plan_of(root, measured, time));
    else if (occasion == ON_REMAP)
        end_cycle(root, time);

    struct verdict verdict = root_verdict(root);
    verdict.answer = answer;
    if (occasion == ON_CLOSE) {
        verdict.answer = advice_close(root->advice);
        free(root);
    }
    return verdict;
}

void root_gains(struct root *root, const double evidence[FORECAST_EVIDENCE],
                double gains[FORECAST_GAINS])
{
    if (root->gives_weights)
        advice_gains(root->advice, evidence, gains);
    else
        memset(gains, 0, FORECAST_GAINS * sizeof *gains);
}
