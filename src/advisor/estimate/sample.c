/* Turns seconds and units of work into imbalance and typical steps. */
#include "advisor/estimate/sample.h"

/* A median at first, since a job's first step is often far shorter or longer than the rest. */
static void follow_typical_step(struct sampler *sampler, double seconds, double steps)
{
    sampler->steps += steps;
    if (sampler->step_times.count < 3 || sampler->typical_step <= TINY) {
        recent_add(&sampler->step_times, seconds);
        sampler->typical_step = positive(recent_median(&sampler->step_times));
        return;
    }
    double share = lesser(steps / lesser(sampler->steps, SPAN), 0.5);
    double counted = lesser(seconds, OUTLIER * OUTLIER * sampler->typical_step);
    sampler->typical_step += share * (counted - sampler->typical_step);
}

/* Nobody waited for longer than the step took, whatever the slowest rank's timer says. */
static void read_seconds(struct sample *sample, double max, double mean)
{
    sample->timed = true;
    sample->balanced_time = mean = lesser(mean, sample->time);
    sample->imbalance = sample_imbalance(lesser(max, sample->time), mean);
    sample->unexplained =
        mean > 0 ? clamp((sample->time - max) / mean, -HUGE_AMOUNT, HUGE_AMOUNT) : NAN;
}

/* The median pace keeps output and wild clock readings out of the slowest rank's time. */
static void read_work(struct sample *sample, struct sampler *sampler, double max, double mean)
{
    double pace = positive(sample->time / max);
    recent_add(&sampler->paces, pace);
    sample->imbalance = sample_imbalance(max, mean);
    sample->balanced_time =
        lesser(recent_median(&sampler->paces) * max, HUGE_AMOUNT) / (1 + sample->imbalance);
    sample->unexplained = log(pace);
}

struct sample sample_read(struct sampler *sampler, const struct advisor_report *report)
{
    struct sample sample = {.steps = greater((double)report->steps, 1),
                            .time = lesser(report->time, HUGE_AMOUNT)};
    double max = report->has_loads ? report->max : 0, mean = lesser(report->mean, max);
    if (max > 0 && sampler->unit == ADVISOR_SECONDS)
        recent_add(&sampler->overlong, max > OUTLIER * sample.time);

    if (max == 0) {
        sample.balanced_time = sample.time;
        sample.unexplained = report->has_loads ? NAN : log(positive(sample.time / sample.steps));
        sample.timed = report->has_loads && sampler->unit == ADVISOR_SECONDS;
    } else if (sampler->unit == ADVISOR_WORK || recent_median(&sampler->overlong) > 0) {
        read_work(&sample, sampler, max, mean);
    } else {
        read_seconds(&sample, max, mean);
    }

    sampler->mean_load = mean / sample.steps;
    follow_typical_step(sampler, sample.balanced_time / sample.steps, sample.steps);
    double length = sample.balanced_time / sampler->typical_step;
    sample.length =
        report->has_loads ? clamp(length, TINY, OUTLIER * OUTLIER * sample.steps) : sample.steps;
    return sample;
}
