/* Welch's interval, which needs neither equal variances nor equal counts. */
#include "ctl/analysis/statistics.h"

#include <math.h>

#include "ctl/ctl.h"

void sample_add(struct sample_moments *sample, double value)
{
    double deviation = value - sample->mean;
    sample->mean += deviation / (double)++sample->count;
    sample->squares += deviation * (value - sample->mean);
}

double sample_deviation(const struct sample_moments *sample)
{
    return sample->count < 2 ? NAN : sqrt(sample->squares / (double)(sample->count - 1));
}

/* Student's 97.5% quantile. Rounding the degrees of freedom down errs towards a wider interval. */
static double student_quantile(double freedom)
{
    static const double quantiles[] = {
        12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228,
        2.201,  2.179, 2.160, 2.145, 2.131, 2.120, 2.110, 2.101, 2.093, 2.086,
    };
    const size_t most = COUNT(quantiles);
    return quantiles[(size_t)fmin(fmax(freedom + 1e-9, 1), (double)most) - 1];
}

static double variance_of_mean(const struct sample_moments *sample)
{
    return pow(sample_deviation(sample), 2) / (double)sample->count;
}

double sample_margin(const struct sample_moments *a, const struct sample_moments *b)
{
    double variance = variance_of_mean(a) + variance_of_mean(b);
    if (!(variance > 0))
        return variance;
    double share = variance_of_mean(a) / variance;
    double freedom =
        1 / (pow(share, 2) / (double)(a->count - 1) + pow(1 - share, 2) / (double)(b->count - 1));
    return student_quantile(freedom) * sqrt(variance);
}
