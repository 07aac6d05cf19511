/* All that a job has worked out from its reports, and the part of it that the profile keeps. */
#ifndef QREMAP_ADVISOR_ESTIMATE_ESTIMATES_H
#define QREMAP_ADVISOR_ESTIMATE_ESTIMATES_H

#include "advisor/estimate/cost.h"
#include "advisor/estimate/expected.h"
#include "advisor/estimate/slowdown.h"

struct estimates {
    double *memory;    /* the profile's */
    unsigned findings; /* where this run's are in it, or 0 */
    uint64_t remaps;   /* that began a cycle */
    bool has_loads;    /* the latest report */

    /* The latest remap removed some of what the one before had left, so another may too. */
    bool made_progress;

    /* Earlier runs' remaps shortened the steps by more than their loads showed. */
    bool loads_miss;
    double hidden_gain, visible_gain;

    struct sampler sampler;
    struct slowdown slowdown;
    struct remap_cost cost;
    double first_step, first_cost; /* the typical step at the first remap, and the cost in those */
    double delay;                  /* steps from the advice to the remap */
    struct cycle cycle, previous;
    struct usual_cycle usual;
    struct expected_loss expected;
};

struct estimates estimates_start(double *memory, enum advisor_unit unit, double guessed_cost);

/* Reads a report, with the imbalance that its loads miss. */
struct sample estimates_read(struct estimates *estimates, const struct advisor_report *report);
void estimates_observe(struct estimates *estimates, const struct sample *sample);

/* Begins a cycle. `planning` is the seconds spent on tries since the previous one began. */
void estimates_remapped(struct estimates *estimates, double seconds, double planning);
void estimates_finish(struct estimates *estimates);

/* The least cost that the application has named is a guess like any other. */
void estimates_quote(struct estimates *estimates, double seconds);

/* In typical steps, planning included. */
double estimates_cost(const struct estimates *estimates);

/* The imbalance above which a remap for `cost` pays, where the next chance is so far off. */
struct expected_loss estimates_break_even(const struct estimates *estimates, double cost,
                                          double steps_to_next);

/* How fast the imbalance usually grows, per step. */
double estimates_slope(const struct estimates *estimates);

/* The imbalance of the loads that a chance announces, with what loads miss. Never 0. */
double estimates_coming(const struct estimates *estimates, const struct advisor_chance *chance);

/* Whether the mapping may be bad without any report showing it. */
bool estimates_is_blind(const struct estimates *estimates);

/* The imbalance that the latest remap has removed. */
double estimates_drop(const struct estimates *estimates);

#endif
