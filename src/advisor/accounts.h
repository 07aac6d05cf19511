/* Where a job's time went. */
#ifndef QREMAP_ADVISOR_ACCOUNTS_H
#define QREMAP_ADVISOR_ACCOUNTS_H

#include <stdbool.h>
#include <stdint.h>

struct sample;

/* Times are seconds. Lost time is imbalance_time + remap_time. */
struct advisor_summary {
    uint64_t steps;
    uint64_t remaps;
    uint64_t weighted_remaps; /* those that followed advisor_expect_weights */
    double step_time;
    double imbalance_time;   /* waiting for the slowest rank; never more than step_time */
    double residual_time;    /* the part of that which fresh mappings would have lost too */
    double remap_time;       /* planning included */
    double unexplained_time; /* of step_time, beyond the slowest rank's load in seconds; else 0 */
    double imbalance_before; /* the loads' max / mean - 1 before a remap, averaged over remaps */
    double imbalance_after;  /* the same in the step after */
    bool estimated;          /* imbalance_time does not come from loads in seconds */
};

/* Start it at zero. */
struct accounts {
    struct advisor_summary totals;
    double imbalance;      /* of the latest step */
    double fresh_mappings; /* that a step has used */
    bool just_remapped;
    double all_balanced_time;

    /* Over the cycles that a remap began, and the present one of them, in balanced seconds. */
    double residual_time, balanced_time;
    double cycle_time, cycle_residual;
};

/* `residual` is the imbalance that the present mapping has had at its best. */
void accounts_add_steps(struct accounts *accounts, const struct sample *sample, double residual);
void accounts_add_remap(struct accounts *accounts, double cost, bool weighted);
struct advisor_summary accounts_summary(const struct accounts *accounts);

#endif
