/* Decides after how many steps the ranks next ask for advice. Only the root has one. */
#ifndef QREMAP_LIB_SCHEDULE_H
#define QREMAP_LIB_SCHEDULE_H

#include <stdbool.h>
#include <stdint.h>

#include "advisor/report.h"

struct schedule {
    uint64_t interval; /* of a rival rule, whose steps must not be gathered past; or 0 */
    double exchange_cost;
    double step_time; /* in the latest report */
    unsigned length;  /* steps from one round trip to the daemon to the next */

    /* The share of its time that the mean rank waits. */
    double waiting; /* in the latest report */
    double rises;   /* summed over the recent reports */
    double watched; /* the seconds of those */

    /* Counted from the start of the run. */
    uint64_t steps;
    uint64_t advised_at;
    uint64_t round_trip_at;
};

struct schedule schedule_start(uint64_t interval);

/* The seconds that an exchange with a round trip held the ranks up. */
void schedule_note_cost(struct schedule *schedule, double cost);

/* Reported steps. Unless `gathers`, the next ones are reported singly however short these were. */
void schedule_note_steps(struct schedule *schedule, const struct advisor_report *report,
                         bool gathers);

/* Advice has been given on all steps so far. */
void schedule_note_advice(struct schedule *schedule, bool made_round_trip);

bool schedule_affords_round_trip(const struct schedule *schedule);

/* The steps from the latest report until advice is due. At least 1. */
unsigned schedule_steps_to_advice(const struct schedule *schedule);

/* The same for a report, if the steps ask for no advice. */
unsigned schedule_steps_to_report(const struct schedule *schedule);

#endif
