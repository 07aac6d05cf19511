/* Means of small samples, and how far their difference can be trusted. */
#ifndef QREMAP_CTL_STATISTICS_H
#define QREMAP_CTL_STATISTICS_H

#include <stddef.h>

/* Start it at zero. */
struct sample_moments {
    size_t count;
    double mean;
    double squares; /* of the deviations from the mean */
};

void sample_add(struct sample_moments *sample, double value);

/* The standard deviation, or NaN with fewer than two values. */
double sample_deviation(const struct sample_moments *sample);

/* Half the 95% confidence interval of a.mean - b.mean, or NaN if either has no deviation. */
double sample_margin(const struct sample_moments *a, const struct sample_moments *b);

#endif
