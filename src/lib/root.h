/* Passes the reports and requests that reach the root of a group on to the job's advice. */
#ifndef QREMAP_LIB_ROOT_H
#define QREMAP_LIB_ROOT_H

#include "gather/gathering.h"

/* What the root's options, environment and profile decide for all ranks. */
struct job_settings {
    enum qremap_source source;
    struct remap_rule rule;
    unsigned every; /* if not 0, that many of the application's steps make one of the advisor's */
    bool in_seconds;
    bool gives_weights;
    unsigned given_kinds; /* which the application counts, even if their names were refused */
    struct forecast_kinds kinds;
    double memory[FORECAST_MEMORY];
};

struct root;

/* NULL, with the source QREMAP_OFF, if the job is switched off or memory is short. */
struct root *root_open(const char *profile, const struct qremap_options *options,
                       struct job_settings *settings);

consult_function root_consult;
remapped_function root_remapped;

/* REQUEST_CLOSE frees the root. */
struct answer root_answer(struct root *root, enum request request,
                          const struct measurements *measured);

/* Keeps what the forecast has learned for the next request or remap. Accepts NULL. */
void root_note_news(struct root *root, const struct forecast_job *forecast);

#endif
