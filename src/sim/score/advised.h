/* Plays a job that follows the real advisor, through the library's gathering. */
#ifndef QREMAP_SIM_ADVISED_H
#define QREMAP_SIM_ADVISED_H

#include "gather/scored.h"
#include "sim/score/play.h"

enum reporting { REPORT_SECONDS, REPORT_WORK, REPORT_TIME };

/* How the application talks to the advisor. */
struct advised_options {
    unsigned reporting;
    bool neighbours;  /* its ranks wait only for those */
    bool basic_calls; /* it tells neither the job's length nor when a remap is possible */
    bool weights;     /* its remaps use the forecast's, if it reports loads and the job can */
    bool frozen;      /* as in struct advisor_options, like the rest */
    double remap_cost;
    uint64_t seed;
};

/* A profile that has no table yet is given one, which the caller destroys. */
struct outcome play_advised(struct play *play, struct advisor_profile *profile,
                            struct advised_options options);

#endif
