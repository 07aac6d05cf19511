/* Decides, from the root's measurements, how often to exchange and to consult the advisor. */
#ifndef QREMAP_GATHER_SCHEDULE_H
#define QREMAP_GATHER_SCHEDULE_H

#include "advisor/report.h"

/* How far the imbalance has climbed from its lowest in a cycle. */
struct climb {
    double lowest;
    double height;
    double steps;
};

/* Times are seconds. Start it at zero. */
struct schedule {
    double step_time;     /* in the latest window */
    double exchange_cost; /* to the rank that is held up least */
    double spread;        /* what the mean rank would wait for the last at the end of a window */
    double tree_steps;    /* that a collective seems to need to pass through all ranks */
    double consult_cost;  /* 0 until the first report, which is therefore made at once */

    /* The share of the busiest rank's load that the mean rank lacks. */
    double imbalance;
    double rise; /* in a step, of late */
    struct climb cycle, previous_cycle;
};

/* The moving average behind the measurements. */
void schedule_smooth(double *average, double value);

void schedule_note_window(struct schedule *schedule, const struct advisor_report *window,
                          double spread, double exchange_cost);

/* Waiting for the reduction of `steps` steps has put the root `seconds` behind every other rank. */
void schedule_note_stall(struct schedule *schedule, double seconds, uint64_t steps, double ranks);

void schedule_note_consult(struct schedule *schedule, double seconds);
void schedule_note_remap(struct schedule *schedule);

/* The least time that a report to the advisor should cover. */
double schedule_report_time(const struct schedule *schedule);

/* As in struct verdict. */
unsigned schedule_window(const struct schedule *schedule);
unsigned schedule_steps_to_wait(const struct schedule *schedule);

#endif
