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

double meter_loss(struct meter *meter, const struct advisor_report *report, uint64_t step)
{
    double time = fmin(report->time, LONGEST_DURATION);
    double loss = report->has_loads ? fmax(report->max - report->mean, 0) : 0;
    double balanced = time - loss;
    if (report->has_loads && meter->unit == ADVISOR_WORK) {
        balanced = loss > 0 ? time * (report->mean / report->max) : time;
        loss = seconds_for_work(meter, time, report->max, loss);
    } else if (report->has_loads) {
        balanced = fmax(balanced, report->mean);
    }
    if (step == 1 || (step <= METER_SETTLING_STEPS && balanced < meter->balanced_step) ||
        meter->balanced_step == SHORTEST_DURATION)
        meter->balanced_step = clamp(balanced, SHORTEST_DURATION, LONGEST_DURATION);
    return report->has_loads ? fmin(loss, LONGEST_DURATION) : time - meter->balanced_step;
}
