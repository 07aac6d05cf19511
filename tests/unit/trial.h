/* Seeded runs of a workload under the real advisor, whose reports a test may disturb. */
#ifndef QREMAP_TESTS_TRIAL_H
#define QREMAP_TESTS_TRIAL_H

#include "sim/models/model.h"
#include "sim/policy.h"

enum { TRIAL_RUNS = 6 };

struct workload {
    struct model model;
    struct run *training[TRIAL_RUNS];
    struct run *scored[TRIAL_RUNS];
};

struct workload workload_create(struct model model);
void workload_destroy(struct workload *workload);

/* How an application behaves. */
struct trial {
    const struct workload *workload;
    double price; /* of a remap, in balanced steps */
    double guess; /* of that price, likewise; 0 for none */
    enum reporting reporting;
    bool frozen;
    void (*disturb)(struct advisor_report *report, size_t step); /* may be NULL */
    double first_cost;           /* unless 0, what it reports for the run's first remap */
    size_t count_from, count_to; /* the steps in which remaps are counted; 0, 0 for all */
};

/* With seconds as loads, and the right guess. */
struct trial trial_plain(const struct workload *workload, double price);

struct advisor_profile trial_trained_profile(struct trial trial);

/* Plays one of the scored runs. */
struct outcome trial_play(struct trial trial, struct advisor_profile *profile, size_t run);

/* Totals over the scored runs: each on a new profile, all on a trained one, and the least lost. */
struct outcome trial_cold(struct trial trial);
struct outcome trial_warm(struct trial trial);
double trial_best(struct trial trial);

#endif
