/* Reads the time that a step lost from any of the three kinds of report. */
#ifndef QREMAP_ADVISOR_METER_H
#define QREMAP_ADVISOR_METER_H

#include "advisor/advisor.h"

/* A run's first steps may include initialisation, so the least of this many sets the scale. */
enum { METER_SETTLING_STEPS = 3 };

struct meter {
    enum advisor_unit unit;
    double balanced_step; /* at the start of the run */
    double paces[2];      /* seconds for a unit of work, in the latest steps */
};

/*
 * Seconds of waiting for the slowest rank. Without loads, the step's time beyond that of the run's
 * first steps: the loss but for a constant, which no decision depends on. Steps count from 1.
 */
double meter_loss(struct meter *meter, const struct advisor_report *report, uint64_t step);

#endif
