/* Reads the time that a step lost from any of the three kinds of report. */
#ifndef QREMAP_ADVISOR_METER_H
#define QREMAP_ADVISOR_METER_H

#include "advisor/advisor.h"

/* A run's first steps may include initialisation, so the least of this many sets the scale. */
enum { METER_SETTLING_STEPS = 3 };

struct meter {
    enum advisor_unit unit;
    bool sees_loads;      /* in the latest report */
    double balanced_step; /* at the start of the run */
    double work_growth;   /* since then, as far as step times alone can tell */
    double paces[2];      /* seconds for a unit of work, in the latest steps */
};

/*
 * Seconds of waiting for the slowest rank. Without loads, the step's time beyond that of a freshly
 * mapped one: the loss but for a constant, which no decision depends on. Steps count from 1.
 */
double meter_loss(struct meter *meter, const struct advisor_report *report, uint64_t step);

/* A fresh mapping still lost `loss`. Returns how much of that is taken for work from now on. */
double meter_follow_work(struct meter *meter, double loss);

#endif
