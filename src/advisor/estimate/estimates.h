/* All that a job has worked out from its reports, and the part of it that the profile keeps. */
#ifndef QREMAP_ADVISOR_ESTIMATE_ESTIMATES_H
#define QREMAP_ADVISOR_ESTIMATE_ESTIMATES_H

#include "advisor/estimate/cost.h"
#include "advisor/estimate/expected.h"
#include "advisor/estimate/slowdown.h"

struct estimates {
    double *memory;   /* the profile's */
    double *findings; /* this job's in it, or NULL */
    uint64_t remaps;  /* that began a cycle */
    bool has_loads;   /* the latest report */

    struct sampler sampler;
    struct slowdown slowdown;
    struct noise noise; /* of the imbalance */
    struct remap_cost cost;
    double first_step;            /* the typical one at the first remap */
    double first_cost, first_met; /* of the first three: their cost in such steps, and imbalance */
    struct cycle cycle, previous;
    struct usual_cycle usual;
    struct expected_loss expected;
};

struct estimates estimates_start(double *memory, enum advisor_unit unit, double guessed_cost);

/* Reads a report, with the imbalance that its loads miss. */
struct sample estimates_read(struct estimates *estimates, const struct advisor_report *report);
void estimates_observe(struct estimates *estimates, const struct sample *sample);

/* Begins a cycle. `planning` is the seconds spent on attempts since the previous one began. */
void estimates_remapped(struct estimates *estimates, double seconds, double planning);
void estimates_end_cycle(struct estimates *estimates);

/* In typical steps, planning included. */
double estimates_cost(const struct estimates *estimates);

/* The part of that which an imbalance above the residual accounts for. */
double estimates_migration(const struct estimates *estimates, double imbalance);

/* What the timing goes by, for a remap that costs so much: less, if waiting makes remaps dearer. */
double estimates_effective_cost(const struct estimates *estimates, double cost);

/* For a remap that costs so much. */
struct expected_loss estimates_expected(const struct estimates *estimates, double cost);

/* The imbalance that there may be without any report showing it. */
static inline double estimates_unseen(const struct estimates *estimates)
{
    return greater(estimates->has_loads ? 0 : UNSEEN_IMBALANCE, estimates->slowdown.leftover);
}

#endif
