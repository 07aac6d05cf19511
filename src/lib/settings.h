/* What a program's options, its user's environment and its scheduler say about a job. */
#ifndef QREMAP_LIB_SETTINGS_H
#define QREMAP_LIB_SETTINGS_H

#include <jansson.h>
#include <qremap/qremap.h>

#include "advisor/rule.h"
#include "forecast/job.h"
#include "lib/limits.h"

/* What the root decides for all ranks. */
struct job_settings {
    enum qremap_source source;
    struct remap_rule rule;
    bool has_every;
    unsigned calls_per_step; /* with `every`, the advisor's step is that many of the program's */
    bool in_seconds;
    bool gives_weights;
    unsigned given_kinds; /* which the program counts, even if their names were refused */
    struct forecast_kinds kinds;
    double memory[FORECAST_MEMORY];
};

/* With the source QREMAP_OFF, and the memory of a new profile. */
struct job_settings settings_of(const struct qremap_options *options);

/* QREMAP_DISABLE. */
bool environment_disables(void);

/* QREMAP_SETTING, or NULL. */
json_t *environment_setting(void);

/*
 * `requested`, unless QREMAP_PROFILE replaces the first profile and so prefixes the others. Every
 * rank calls it, since any may be the root of the program's next job.
 */
void environment_profile(const char *requested, char name[PROFILE_NAME_SIZE]);

/* QREMAP_TIMEOUT, else `requested` if positive, else the default. */
double environment_timeout(double requested);

/* A string such as "slurm 812.0" or "slurm 9_4.0", or NULL outside a scheduler. */
json_t *environment_label(void);

#endif
