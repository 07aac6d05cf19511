/* Seeded jobs of a workload under the real advisor, whose reports a test may disturb. */
#ifndef QREMAP_TESTS_TRIAL_H
#define QREMAP_TESTS_TRIAL_H

#include "sim/models/model.h"
#include "sim/score/advised.h"

enum { TRIAL_RUNS = 6 };

struct workload {
    struct workload_model model;
    struct job *training[TRIAL_RUNS];
    struct job *scored[TRIAL_RUNS];
};

struct workload workload_create(struct workload_model model);
void workload_destroy(struct workload *workload);

/* How an application behaves. */
struct trial {
    const struct workload *workload;
    double remap_cost; /* in balanced steps */
    double guess;      /* of that cost, likewise; 0 for none */
    enum reporting reporting;
    bool all_calls; /* it tells the job's length, and when a remap is possible */
    bool frozen;
    bool weights;
    bool stop_at_rise; /* times the remaps, in place of the advice */
    void (*disturb)(struct advisor_report *report, size_t step); /* may be NULL */
    double first_cost;           /* unless 0, what it reports for the job's first remap */
    size_t count_from, count_to; /* the steps in which remaps are counted; 0, 0 for all */
};

/* With seconds as loads, and the right guess. */
struct trial trial_plain(const struct workload *workload, double remap_cost);

struct advisor_profile trial_trained_profile(struct trial trial);

/* Plays one of the scored jobs. */
struct outcome trial_play(struct trial trial, struct advisor_profile *profile, size_t job);

/* Totals over the scored jobs: each on a new profile, all on a trained one, and the least lost. */
struct outcome trial_cold(struct trial trial);
struct outcome trial_warm(struct trial trial);
double trial_best(struct trial trial);

#endif
