/*
 * The advisor as an MPI program meets it, for scores: these stand in for advisor_step, advisor_ask
 * and advisor_remapped, and go through the library's gathering.
 */
#ifndef QREMAP_GATHER_SCORED_H
#define QREMAP_GATHER_SCORED_H

#include "advisor/advisor.h"
#include "gather/gathering.h"

enum coupling {
    LOCKSTEP,  /* each step ends with a collective of the program's own */
    NEIGHBOURS /* ranks end a step a tenth of it apart, so advice usually comes late */
};

/* One process that stands for all ranks. It must not move once it has started. */
struct scored_job {
    struct group group; /* first, so that its reduction finds the rest */
    enum coupling coupling;
    struct gathering gathering;
    struct advisor_job *advisor;
};

void scored_start(struct scored_job *job, struct advisor_job *advisor, enum coupling coupling);

/* `step` is one call's time, loads, steps and `cannot_remap`. */
bool scored_step(struct scored_job *job, const struct advisor_report *step);
bool scored_ask(struct scored_job *job, const struct advisor_ask *ask);
void scored_remapped(struct scored_job *job, double cost);

/* Reports the last steps, and destroys the advisor's job. */
void scored_close(struct scored_job *job);

#endif
