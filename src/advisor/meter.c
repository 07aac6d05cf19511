/* Reads the time that a step lost from any of the three kinds of report. */
#include "advisor/meter.h"

#include <float.h>

#include "advisor/numbers.h"

/* The median pace keeps output steps and wild clock readings out of the loss. */
static double seconds_for_work(struct meter *meter, double time, double max, double work)
{
    if (max <= 0)
        return 0;
    double pace = fmin(time / max, DBL_MAX);
    if (meter->paces[0] == 0)
        return (meter->paces[0] = pace) * work;
    return running_median(meter->paces, pace) * work;
}

static void settle(struct meter *meter, double balanced, uint64_t step)
{
    bool unknown = meter->balanced_step <= SHORTEST_DURATION;
    if (unknown || (step <= METER_SETTLING_STEPS && balanced < meter->balanced_step))
        meter->balanced_step = as_duration(balanced);
}

double meter_loss(struct meter *meter, const struct advisor_report *report, uint64_t step)
{
    double time = fmin(report->time, LONGEST_DURATION);
    meter->sees_loads = report->has_loads;
    if (!report->has_loads) {
        settle(meter, time, step);
        return time - meter->balanced_step - meter->work_growth;
    }
    double idle = fmax(report->max - report->mean, 0);
    if (meter->unit == ADVISOR_WORK) {
        settle(meter, idle > 0 ? time * (report->mean / report->max) : time, step);
        idle = seconds_for_work(meter, time, report->max, idle);
    } else {
        settle(meter, fmax(time - idle, report->mean), step);
    }
    return fmin(idle, LONGEST_DURATION);
}

double meter_follow_work(struct meter *meter, double loss)
{
    double growth = meter->sees_loads ? 0 : loss / 2; /* half, since one step's time is noisy */
    meter->work_growth += growth;
    return growth;
}
