/* Turns seconds and units of work into imbalance and typical steps. */
#include "advisor/estimate/sample.h"

static const double LARGEST_IMBALANCE = 1e6;
static const double STEPS_AVERAGED = 32;
static const double LONGEST_STEP = 16; /* typical ones, so that a wild timer weighs little */
static const double SHORT_STEP = 0.7;
static const double OVERLONG = 2; /* timers that overlap or round stay below this */

double sample_imbalance(double max, double mean)
{
    return max > mean ? lesser(max / mean - 1, LARGEST_IMBALANCE) : 0;
}

bool sampler_unit_is_wrong(const struct sampler *sampler)
{
    return sampler->overlong.count == 3 && recent_median(&sampler->overlong) > 0;
}

/* A median at first, since a run's first step is often far shorter or longer than the rest. */
static void follow_typical_step(struct sampler *sampler, double seconds, double steps)
{
    sampler->steps += steps;
    if (sampler->first_steps.count < 3 || sampler->typical_step <= TINY) {
        recent_add(&sampler->first_steps, seconds);
        sampler->typical_step = positive(recent_median(&sampler->first_steps));
        return;
    }
    double share = lesser(steps / lesser(sampler->steps, STEPS_AVERAGED), 0.5);
    double counted = lesser(seconds, LONGEST_STEP * sampler->typical_step);
    sampler->typical_step += share * (counted - sampler->typical_step);
}

/* No rank was busy for longer than the step took, whatever its timer says. */
static void read_seconds(struct sample *sample, double max, double mean)
{
    mean = lesser(mean, sample->time);
    max = lesser(max, sample->time);
    sample->imbalance = sample_imbalance(max, mean);
    sample->balanced_time = mean;
    sample->waiting = max - mean;
    sample->unexplained = mean > 0 ? lesser((sample->time - max) / mean, LARGEST_IMBALANCE) : NAN;
    sample->imbalance_per_unit = 1;
    sample->timed = true;
}

/* The median pace keeps output and wild clock readings out of the slowest rank's time. */
static void read_work(struct sample *sample, struct sampler *sampler, double max, double mean)
{
    sample->unexplained = positive(sample->time / max);
    recent_add(&sampler->paces, sample->unexplained);
    double pace = recent_median(&sampler->paces), busy = lesser(pace * max, HUGE_AMOUNT);
    sample->imbalance = sample_imbalance(max, mean);
    sample->balanced_time = busy / (1 + sample->imbalance);
    sample->waiting = lesser(busy, sample->time) * ((max - mean) / max);
    sample->imbalance_per_unit = (1 + sample->imbalance) / pace;
}

struct sample sample_read(struct sampler *sampler, const struct advisor_report *report)
{
    struct sample sample = {.steps = report->steps > 0 ? (double)report->steps : 1,
                            .time = lesser(report->time, HUGE_AMOUNT)};
    double max = report->has_loads ? report->max : 0, mean = lesser(report->mean, max);
    if (max > 0 && sampler->unit == ADVISOR_SECONDS)
        recent_add(&sampler->overlong, max > OVERLONG * sample.time);

    if (max == 0) {
        sample.balanced_time = sample.time;
        sample.unexplained = report->has_loads ? NAN : sample.time / sample.steps;
        sample.timed = report->has_loads && sampler->unit == ADVISOR_SECONDS;
    } else if (sampler->unit == ADVISOR_WORK || recent_median(&sampler->overlong) > 0) {
        read_work(&sample, sampler, max, mean);
    } else {
        read_seconds(&sample, max, mean);
    }

    sampler->mean_load = mean / sample.steps;
    follow_typical_step(sampler, sample.balanced_time / sample.steps, sample.steps);
    sample.length = report->has_loads ? clamp(sample.balanced_time / sampler->typical_step, TINY,
                                              LONGEST_STEP * sample.steps)
                                      : sample.steps;
    if (sample.imbalance_per_unit == 0)
        sample.imbalance_per_unit = 1 / sampler->typical_step;
    return sample;
}

bool sample_gather(struct sampler *sampler, struct sample *sample)
{
    struct sample *sum = &sampler->gathered;
    sampler->weighted_length +=
        (sample->length / sample->steps - sampler->weighted_length) *
        lesser(sample->length / lesser(sampler->steps, 2 * STEPS_AVERAGED), 0.5);
    double share = sample->length / (sum->length += sample->length);
    sum->steps += sample->steps;
    sum->imbalance += share * (sample->imbalance - sum->imbalance);
    sum->suspected += share * (sample->suspected - sum->suspected);
    if (sum->length < SHORT_STEP * sampler->weighted_length)
        return false;
    *sample = *sum;
    *sum = (struct sample){0};
    return true;
}
