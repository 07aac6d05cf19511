/* Turns the windows that reach the root into reports to the advisor. */
#include "gather/reporter.h"

#include "forecast/job.h"

static struct advisor_report report_of(uint64_t steps, double time, const struct statistic *load)
{
    return (struct advisor_report){.steps = steps,
                                   .time = time,
                                   .has_loads = load->ranks > 0,
                                   .max = load->max,
                                   .mean = statistic_mean(load)};
}

/* Adds `part` or, with a `sign` of -1, takes it away. */
static void combine(struct advisor_report *sum, const struct advisor_report *part, int sign)
{
    sum->has_loads = part->has_loads && (sum->has_loads || sum->steps == 0);
    sum->steps += sign * part->steps;
    sum->time = clamp(sum->time + sign * part->time, 0, LARGEST_AMOUNT);
    sum->max = clamp(sum->max + sign * part->max, 0, LARGEST_AMOUNT);
    sum->mean = clamp(sum->mean + sign * part->mean, 0, LARGEST_AMOUNT);
}

/*
 * Ranks that wait only for their neighbours drift apart, and a slow step on one that is ahead costs
 * the job nothing. So a window takes as long as it moves the end of the last rank.
 */
static double window_time(struct reporter *reporter, const struct measurements *measured)
{
    double previous_end = reporter->end;
    reporter->end = measured->of[MEASURED_END].max;
    if (previous_end == 0 || measured->of[MEASURED_OWN_TIME].ranks > 0)
        return measured->of[MEASURED_TIME].max;
    return greater(reporter->end - previous_end, 0);
}

/* Nobody waited for more of a load than fits into the window beside the least overhead. */
static void leave_out_absorbed(struct advisor_report *window, const struct measurements *measured)
{
    const struct statistic *rate = &measured->of[MEASURED_OVERHEAD_RATE];
    const struct statistic *times = &measured->of[MEASURED_TIME];
    if (window->time < times->max && rate->ranks == times->ranks)
        window->max = clamp(window->time - 1 / rate->max, window->mean, window->max);
}

void reporter_add(struct reporter *reporter, const struct measurements *measured, uint64_t steps,
                  uint64_t latest_steps)
{
    const struct statistic *times = &measured->of[MEASURED_TIME];
    double time = window_time(reporter, measured);
    struct advisor_report window = report_of(steps, time, &measured->of[MEASURED_LOAD]);
    leave_out_absorbed(&window, measured);
    reporter->latest = report_of(latest_steps, time * (double)latest_steps / (double)steps,
                                 &measured->of[MEASURED_LATEST_LOAD]);
    combine(&reporter->pending, &window, 1);
    const struct statistic *surprise = &measured->of[MEASURED_SURPRISE];
    reporter->pending.crowded = measured->of[MEASURED_CROWDED].max > 0;
    reporter->pending.misweighted =
        forecast_misweighted(&(struct forecast_signs){.max_surprise = surprise->max,
                                                      .sum_of_surprises = surprise->sum,
                                                      .ranks = surprise->ranks});
    reporter->unadvised_time += time;
    schedule_note_window(&reporter->schedule, &window, times->max - statistic_mean(times),
                         1 / measured->of[MEASURED_EXCHANGE_RATE].max);
}

bool reporter_can_afford(const struct reporter *reporter, bool advises)
{
    if (advises && reporter->pending.crowded)
        return true;
    return (advises ? reporter->unadvised_time : reporter->pending.time) >=
           schedule_report_time(&reporter->schedule);
}

/* These rules go by the latest step alone. */
static void single_out_latest(struct reporter *reporter)
{
    enum rule_kind rule = reporter->rule.kind;
    struct advisor_report *pending = &reporter->pending;
    if ((rule != RULE_THRESHOLD && rule != RULE_SAR) || pending->steps == reporter->latest.steps)
        return;
    combine(pending, &reporter->latest, -1);
    pending->cannot_remap = true;
    reporter->consult(reporter->advisor, pending, false);
    *pending = reporter->latest;
}

void reporter_send(struct reporter *reporter, bool advises, uint64_t delay, bool waits)
{
    struct advisor_report *pending = &reporter->pending;
    if (pending->steps == 0)
        return;
    if (advises)
        single_out_latest(reporter);
    pending->cannot_remap = !advises;
    pending->delay = advises ? delay : 0;
    struct answer answer = reporter->consult(reporter->advisor, pending, waits);
    *pending = (struct advisor_report){0};
    reporter->answer.source = answer.source;
    if (advises) {
        reporter->answer.yes = answer.yes;
        reporter->unadvised_time = 0;
    }
}

void reporter_end_cycle(struct reporter *reporter, const struct measurements *measured)
{
    reporter_send(reporter, false, 0, false);
    reporter->answer = reporter->remapped(reporter->advisor, measured->of[MEASURED_DURATION].max);
    reporter->end = measured->of[MEASURED_REMAP_END].max;
    schedule_note_remap(&reporter->schedule);
}
