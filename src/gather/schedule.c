/* Keeps the exchanges and the advisor's round trips each within a share of the run time. */
#include "gather/schedule.h"

#include <math.h>

#include "base/clamp.h"

static const double USUAL_SHARE = 0.004;
static const double STALL_SHARE = 0.002;
static const double SMOOTHING = 0.125;

/* Also assumed of the advisor in the process, so that the fallback hears the same reports. */
static const double LEAST_CONSULT_COST = 20e-6;
static const double LONGEST_REPORT_TIME = 0.1;

enum {
    /* Half is for the reduction and half for the broadcast. Advice is at most two windows old. */
    SHORTEST_WINDOW = 2,
    LONGEST_WINDOW = 8, /* unless the tree needs more */
    /* Programs that can remap more rarely than this would get their advice far too late. */
    MOST_STEPS_TO_WAIT = 25
};

void schedule_smooth(double *average, double value)
{
    *average += SMOOTHING * (value - *average);
}

/* Falls count too, so that noise cancels. */
static void follow_imbalance(struct schedule *schedule, const struct advisor_report *window)
{
    bool known = window->has_loads && window->max > 0;
    double imbalance = known ? 1 - window->mean / window->max : 0;
    struct climb *cycle = &schedule->cycle;
    if (cycle->steps > 0)
        schedule_smooth(&schedule->rise, (imbalance - schedule->imbalance) / (double)window->steps);
    schedule->imbalance = imbalance;
    cycle->lowest = cycle->steps > 0 ? lesser(cycle->lowest, imbalance) : imbalance;
    cycle->height = imbalance - cycle->lowest;
    cycle->steps += (double)window->steps;
}

void schedule_note_window(struct schedule *schedule, const struct advisor_report *window,
                          double spread, double exchange_cost)
{
    schedule->step_time = window->time / (double)window->steps;
    schedule->exchange_cost = exchange_cost;
    schedule_smooth(&schedule->spread, spread);
    follow_imbalance(schedule, window);
}

/*
 * Most MPIs pass a collective on only while a rank is inside one of their calls, so each level of
 * its tree may take a step. The estimate sinks as fast as stalls are affordable.
 */
void schedule_note_stall(struct schedule *schedule, double seconds, uint64_t steps, double ranks)
{
    double stalled = seconds > 0 ? seconds / schedule->step_time : 0;
    schedule->tree_steps =
        clamp(schedule->tree_steps + stalled - STALL_SHARE * (double)steps, 0, ceil(log2(ranks)));
}

/* Clipped, so that one stall of the machine does not hold up later advice. */
void schedule_note_consult(struct schedule *schedule, double seconds)
{
    double usual = greater(schedule->consult_cost, LEAST_CONSULT_COST);
    schedule_smooth(&usual, lesser(seconds, 3 * usual));
    schedule->consult_cost = greater(usual, LEAST_CONSULT_COST);
}

void schedule_note_remap(struct schedule *schedule)
{
    schedule->previous_cycle = schedule->cycle;
    schedule->cycle = (struct climb){0};
}

/* While the imbalance rises, advice that is a window earlier saves that many steps' rise. */
static double affordable_share(const struct schedule *schedule)
{
    return USUAL_SHARE + SHORTEST_WINDOW * greater(schedule->rise, 0);
}

static double steps_to_afford(const struct schedule *schedule, double seconds)
{
    return seconds > 0 ? ceil(seconds / affordable_share(schedule) / schedule->step_time) : 0;
}

/*
 * Reports of m steps cost c / m in a step. A cycle of n steps that ends m late loses rise * m^2 /
 * 2n more. The sum is least at m^3 = c n / rise. The rise is that of whole cycles, since weights
 * keep their first part level.
 */
static double best_report_time(const struct schedule *schedule)
{
    const struct climb *cycle = &schedule->cycle, *previous = &schedule->previous_cycle;
    double height = cycle->height + previous->height, step = schedule->step_time;
    if (height == 0)
        return INFINITY;
    double rise = height / (cycle->steps + previous->steps);
    return cbrt(schedule->consult_cost * step * step * greater(cycle->steps, previous->steps) /
                rise);
}

double schedule_report_time(const struct schedule *schedule)
{
    double affordable = schedule->consult_cost / affordable_share(schedule);
    return lesser(lesser(affordable, best_report_time(schedule)), LONGEST_REPORT_TIME);
}

unsigned schedule_window(const struct schedule *schedule)
{
    double affordable =
        clamp(steps_to_afford(schedule, schedule->exchange_cost), SHORTEST_WINDOW, LONGEST_WINDOW);
    return (unsigned)greater(affordable, 2 * ceil(schedule->tree_steps));
}

/* Ranks that are in lockstep anyway have no spread, and lose nothing by waiting at every step. */
unsigned schedule_steps_to_wait(const struct schedule *schedule)
{
    return (unsigned)clamp(steps_to_afford(schedule, schedule->spread + schedule->exchange_cost), 1,
                           MOST_STEPS_TO_WAIT);
}
