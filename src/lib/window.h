/* The steps that one rank has seen since its latest report. */
#ifndef QREMAP_LIB_WINDOW_H
#define QREMAP_LIB_WINDOW_H

#include "advisor/advisor.h"
#include "lib/group.h"

/* One step, or the sums over several. A load that is no amount is not known. */
struct step {
    unsigned count;
    double time;
    double max_load;
    double mean_load;
};

/*
 * A step loses what its own busiest rank does, so the ranks compare their loads step by step. Where
 * there are more entries than slots, they share the slots in turn.
 */
enum { WINDOW_SLOTS = 64, WINDOW_STATISTICS = 3 + WINDOW_SLOTS };

struct window {
    unsigned entries;
    unsigned steps;
    double time;
    struct step latest;
    struct step earlier[WINDOW_SLOTS];
};

void step_add(struct step *sum, const struct step *step);

/* A rank's part in a statistic. Either value may be unknown. */
struct statistic statistic_of(double max, double mean);
double statistic_mean(const struct statistic *statistic);

void window_clear(struct window *window);
void window_add(struct window *window, const struct step *step);

/* Writes the rank's part in the group's statistics, and returns their number. */
size_t window_statistics(const struct window *window, struct statistic values[WINDOW_STATISTICS]);

/* The reports that the group's statistics amount to. `earlier` may cover no step at all. */
struct window_reports {
    struct advisor_report all;
    struct advisor_report earlier;
    struct advisor_report latest;
};

struct window_reports window_reports(const struct window *window, const struct statistic *values);

#endif
