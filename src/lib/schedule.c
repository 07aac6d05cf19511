/*
 * Gathers enough short steps to keep the exchanges within their share of the run time, and more
 * while the imbalance rises too slowly for later advice to matter.
 */
#include "lib/schedule.h"

#include <math.h>

#include "lib/limits.h"

static const double RETENTION = 0.9; /* of the rises seen, at each report */

struct schedule schedule_start(uint64_t interval)
{
    return (struct schedule){.interval = interval,
                             .exchange_cost = LEAST_EXCHANGE_COST,
                             .step_time = LONG_STEP,
                             .length = 1};
}

/* A moving average, clipped so that one stall of the machine does not hold up later advice. */
void schedule_note_cost(struct schedule *schedule, double cost)
{
    double clipped = fmin(cost, 2 * schedule->exchange_cost);
    schedule->exchange_cost += (clipped - schedule->exchange_cost) / 4;
}

/* Without loads it may have risen by anything. */
static void follow_imbalance(struct schedule *schedule, const struct advisor_report *report)
{
    bool known = report->has_loads && report->max > 0;
    double waiting = known ? 1 - report->mean / report->max : 0;
    double rise = known ? fmax(waiting - schedule->waiting, 0) : 1;
    schedule->waiting = waiting;
    schedule->rises = RETENTION * schedule->rises + rise;
    schedule->watched = RETENTION * schedule->watched + report->time;
}

/*
 * Reports d seconds apart take cost / d of the run time. A rise is seen d / 2 late, so they also
 * lose up to d / 2 times the rise in a second. This is the d with the least sum.
 */
static double best_spacing(const struct schedule *schedule)
{
    if (schedule->rises <= 0)
        return INFINITY;
    return sqrt(2 * schedule->exchange_cost * schedule->watched / schedule->rises);
}

/*
 * The ranks cannot notice together that steps have become long until the report is due. So it takes
 * two short reports in a row to gather more, and the length at most doubles.
 */
void schedule_note_steps(struct schedule *schedule, const struct advisor_report *report,
                         bool gathers)
{
    follow_imbalance(schedule, report);
    double latest_time = report->time / (double)report->steps;
    double step_time = fmax(latest_time, schedule->step_time);
    double affordable = ceil(schedule->exchange_cost / EXCHANGE_SHARE / step_time);
    double best = floor(fmin(best_spacing(schedule), LONGEST_SPACING) / step_time);
    double allowed = fmin(2 * schedule->length, MOST_GATHERED_STEPS);
    schedule->length =
        gathers && step_time < LONG_STEP ? (unsigned)fmin(fmax(affordable, best), allowed) : 1;
    schedule->step_time = latest_time;
    schedule->steps += report->steps;
}

void schedule_note_advice(struct schedule *schedule, bool made_round_trip)
{
    schedule->advised_at = schedule->steps;
    if (made_round_trip)
        schedule->round_trip_at = schedule->steps;
}

bool schedule_affords_round_trip(const struct schedule *schedule)
{
    return schedule->steps >= schedule->round_trip_at + schedule->length;
}

unsigned schedule_steps_to_advice(const struct schedule *schedule)
{
    uint64_t due = schedule->round_trip_at + schedule->length;
    if (schedule->interval > 0) {
        uint64_t rule_due = (schedule->advised_at / schedule->interval + 1) * schedule->interval;
        due = rule_due < due ? rule_due : due;
    }
    return due > schedule->steps ? (unsigned)(due - schedule->steps) : 1;
}

/* Nobody waits for such a report, and a request for advice may soon take its steps along. */
unsigned schedule_steps_to_report(const struct schedule *schedule)
{
    return schedule->length > 1 ? 2 * schedule->length : 1;
}
