/* Reads any kind of report as an imbalance and a length, both free of units. */
#ifndef QREMAP_ADVISOR_ESTIMATE_SAMPLE_H
#define QREMAP_ADVISOR_ESTIMATE_SAMPLE_H

#include "advisor/estimate/numbers.h"
#include "advisor/report.h"

/* A report loses imbalance * length typical steps. */
struct sample {
    double steps;
    double length;    /* what those steps take when balanced, in typical steps */
    double imbalance; /* max / mean - 1 by the loads */
    double hidden;    /* what the step time adds to that, or takes off */

    double time, balanced_time; /* seconds */
    bool timed;                 /* the loads are seconds */

    /* The time beyond the loads: in mean loads if they are seconds, else the log of their ratio. */
    double unexplained; /* NaN for a step without work */
};

struct sampler {
    enum advisor_unit unit;
    double typical_step; /* seconds, when balanced */
    double steps;
    struct recent step_times; /* of the first reports */
    struct recent paces;      /* seconds for a unit of work */
    struct recent overlong;   /* 1 for a load in seconds that far exceeds its step's time */
    double mean_load;         /* of the latest step */
};

struct sample sample_read(struct sampler *sampler, const struct advisor_report *report);

/* Whether loads that are said to be seconds have shown that they are not. */
static inline bool sampler_unit_is_wrong(const struct sampler *sampler)
{
    return sampler->overlong.count == 3 && recent_median(&sampler->overlong) > 0;
}

static inline double sample_imbalance(double max, double mean)
{
    return max > mean ? lesser(max / mean - 1, HUGE_AMOUNT) : 0;
}

#endif
