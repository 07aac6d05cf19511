/* Reads any kind of report as an imbalance and a length, both free of units. */
#ifndef QREMAP_ADVISOR_ESTIMATE_SAMPLE_H
#define QREMAP_ADVISOR_ESTIMATE_SAMPLE_H

#include "advisor/numbers.h"
#include "advisor/report.h"

/* A report loses imbalance * length typical steps. */
struct sample {
    double steps;
    double length;    /* what those steps take when balanced, in typical steps */
    double imbalance; /* max / mean - 1 */
    double of_loads;  /* the part of that which the loads show */
    double suspected; /* the same, if every doubt goes against the mapping */

    /* For the accounts, in seconds. */
    double time, balanced_time, waiting;
    bool timed; /* the waiting comes from loads in seconds */

    /* What the loads leave unexplained of the time, and the imbalance for each unit of its rise. */
    double unexplained; /* NaN for a step without work */
    double imbalance_per_unit;
};

struct sampler {
    enum advisor_unit unit;
    double typical_step; /* seconds, when balanced */
    double steps;
    struct recent first_steps;
    struct recent paces;    /* seconds for a unit of load */
    struct recent overlong; /* 1 for a load in seconds that far exceeds its step's time */
    double weighted_length; /* of a step, where each counts by its length */
    struct sample gathered;
    double mean_load; /* of the latest step */
};

/* The imbalance is that of the loads alone. */
struct sample sample_read(struct sampler *sampler, const struct advisor_report *report);

/*
 * Steps that are far shorter than those which take most of the time say little by themselves, as
 * with block time steps. Returns false to wait for more, or true with their sum in `sample`.
 */
bool sample_gather(struct sampler *sampler, struct sample *sample);

/* Whether loads that are said to be seconds have shown that they are not. */
bool sampler_unit_is_wrong(const struct sampler *sampler);

double sample_imbalance(double max, double mean);

#endif
