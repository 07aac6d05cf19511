/* Least squares for a few positive unknowns, from sums that add up over ranks and over time. */
#ifndef QREMAP_FORECAST_FIT_H
#define QREMAP_FORECAST_FIT_H

#include "forecast/kinds.h"

enum { FIT_TERMS = FORECAST_KINDS + 1 };

/* The normal equations of y = x . c. Start them at zero. */
struct fit {
    double xx[FIT_TERMS * (FIT_TERMS + 1) / 2]; /* the lower triangle */
    double xy[FIT_TERMS];
    double yy;
    double rows;
};

/* A gamma distribution for each unknown, which keeps it positive and settles what data cannot. */
struct fit_prior {
    double mode[FIT_TERMS];
    double strength[FIT_TERMS];
};

static inline double dot(const double *a, const double *b, unsigned terms)
{
    double sum = 0;
    for (unsigned i = 0; i < terms; i++)
        sum += a[i] * b[i];
    return sum;
}

void fit_add_row(struct fit *fit, unsigned terms, const double *x, double y, double weight);
void fit_add(struct fit *fit, const struct fit *other, double weight);

/* The weighted sum of the squared residuals. */
double fit_squares(const struct fit *fit, unsigned terms, const double *c);

/* Keeps what the sums say about the proportions near `c`, and moves them to `scale` times `c`. */
void fit_rescale(struct fit *fit, unsigned terms, const double *c, double scale);

/* Moves a positive `c` to the most likely values, and gives their relative standard errors. */
void fit_solve(const struct fit *fit, unsigned terms, const struct fit_prior *prior, double *c,
               double *errors);

#endif
