/* Means of small samples, and how far their difference can be trusted. */
#ifndef QREMAP_CTL_STATISTICS_H
#define QREMAP_CTL_STATISTICS_H

#include <stddef.h>

/* Start it at zero. */
struct sample {
    size_t count;
    double mean;
    double squares; /* of the deviations from the mean */
};

void sample_add(struct sample *sample, double value);

/* The standard deviation, or NaN with fewer than two values. */
double sample_deviation(const struct sample *sample);

/* Half the 95% confidence interval of a.mean - b.mean, or NaN if either has no deviation. */
double sample_margin(const struct sample *a, const struct sample *b);

#endif
