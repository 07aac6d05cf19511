#include "forecast/fit.h"

#include <math.h>
#include <stdbool.h>

#include "base/clamp.h"

enum { MOST_ITERATIONS = 40 };

static const double CONVERGED = 1e-3;    /* as a relative change */
static const double LEAST_KEPT = 0.01;   /* of a positive variable, in one iteration */
static const double LEAST_PIVOT = 1e-12; /* over its diagonal entry; less is rounding */
static const double LEAST = 1e-60, GREATEST = 1e60;

static unsigned at(unsigned row, unsigned column)
{
    return row >= column ? row * (row + 1) / 2 + column : column * (column + 1) / 2 + row;
}

void fit_add_row(struct fit *fit, unsigned terms, const double *x, double y, double weight)
{
    double *entry = fit->xx;
    for (unsigned i = 0; i < terms; i++) {
        for (unsigned j = 0; j <= i; j++)
            *entry++ += weight * x[i] * x[j];
        fit->xy[i] += weight * x[i] * y;
    }
    fit->yy += weight * y * y;
    fit->rows++;
}

void fit_add(struct fit *fit, const struct fit *other, double weight)
{
    for (unsigned i = 0; i < at(FIT_TERMS, 0); i++)
        fit->xx[i] += weight * other->xx[i];
    for (unsigned i = 0; i < FIT_TERMS; i++)
        fit->xy[i] += weight * other->xy[i];
    fit->yy += weight * other->yy;
    fit->rows += weight * other->rows;
}

static void multiply(const struct fit *fit, unsigned terms, const double *c, double *product)
{
    for (unsigned i = 0; i < terms; i++) {
        product[i] = 0;
        for (unsigned j = 0; j < terms; j++)
            product[i] += fit->xx[at(i, j)] * c[j];
    }
}

double fit_squares(const struct fit *fit, unsigned terms, const double *c)
{
    double product[FIT_TERMS];
    multiply(fit, terms, c, product);
    return greater(fit->yy - 2 * dot(fit->xy, c, terms) + dot(product, c, terms), 0);
}

void fit_rescale(struct fit *fit, unsigned terms, const double *c, double scale)
{
    double along[FIT_TERMS];
    multiply(fit, terms, c, along);
    double precision = dot(along, c, terms);
    if (precision > LEAST) {
        fit_add_row(fit, terms, along, dot(fit->xy, c, terms), -1 / precision);
        fit->rows--;
    }
    for (unsigned i = 0; i < at(terms, 0); i++)
        fit->xx[i] /= scale * scale;
    for (unsigned i = 0; i < terms; i++)
        fit->xy[i] /= scale;
}

/* Cholesky's factor of the matrix plus a diagonal, with the unknowns in units of `c`. */
static void factorize(const struct fit *fit, unsigned terms, const double *c,
                      const double *diagonal, double lower[FIT_TERMS][FIT_TERMS])
{
    for (unsigned i = 0; i < terms; i++) {
        for (unsigned j = 0; j < i; j++)
            lower[i][j] =
                (c[i] * fit->xx[at(i, j)] * c[j] - dot(lower[i], lower[j], j)) / lower[j][j];
        double entry = greater(c[i] * fit->xx[at(i, i)] * c[i], 0) + diagonal[i];
        lower[i][i] = sqrt(greater(entry - dot(lower[i], lower[i], i), LEAST_PIVOT * entry));
    }
}

static void substitute(double lower[FIT_TERMS][FIT_TERMS], unsigned terms, double *vector)
{
    for (unsigned i = 0; i < terms; i++)
        vector[i] = (vector[i] - dot(lower[i], vector, i)) / lower[i][i];
    for (unsigned i = terms; i-- > 0;) {
        for (unsigned j = i + 1; j < terms; j++)
            vector[i] -= lower[j][i] * vector[j];
        vector[i] /= lower[i][i];
    }
}

/* The prior is a logarithmic barrier, so this is a primal-dual interior-point method. */
void fit_solve(const struct fit *fit, unsigned terms, const struct fit_prior *prior, double *c,
               double *errors)
{
    double lower[FIT_TERMS][FIT_TERMS], curvature[FIT_TERMS], change[FIT_TERMS];
    for (unsigned i = 0; i < terms; i++)
        curvature[i] = prior->strength[i];
    bool converged = false;
    for (unsigned iteration = 0; iteration < MOST_ITERATIONS && !converged; iteration++) {
        multiply(fit, terms, c, change);
        for (unsigned i = 0; i < terms; i++)
            change[i] =
                c[i] * (fit->xy[i] - change[i]) + prior->strength[i] * (1 - c[i] / prior->mode[i]);
        factorize(fit, terms, c, curvature, lower);
        substitute(lower, terms, change);

        double fall = 1 - LEAST_KEPT;
        for (unsigned i = 0; i < terms; i++) {
            change[i] = isfinite(change[i]) ? change[i] : 0;
            fall = greater(fall, -change[i]);
        }
        converged = true;
        for (unsigned i = 0; i < terms; i++) {
            double growth = 1 + change[i] * (1 - LEAST_KEPT) / fall;
            double dual = prior->strength[i] - curvature[i] * change[i];
            curvature[i] =
                clamp(greater(dual, LEAST_KEPT * curvature[i]) * growth, LEAST, GREATEST);
            c[i] = clamp(c[i] * growth, LEAST, GREATEST);
            converged &= fabs(change[i]) < CONVERGED;
        }
    }
    for (unsigned i = 0; errors && i < terms; i++) {
        double column[FIT_TERMS] = {0};
        column[i] = 1;
        substitute(lower, terms, column);
        errors[i] = column[i] > 0 ? sqrt(lesser(column[i], 1)) : 1;
    }
}
