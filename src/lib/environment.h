/* What users and schedulers tell the library through environment variables. */
#ifndef QREMAP_LIB_ENVIRONMENT_H
#define QREMAP_LIB_ENVIRONMENT_H

#include <jansson.h>
#include <stdbool.h>

#include "advisor/rule.h"
#include "lib/limits.h"

/* QREMAP_DISABLE. */
bool environment_disables(void);

/* QREMAP_DISABLE_WEIGHTS. */
bool environment_disables_weights(void);

/* QREMAP_SETTING, or NULL. */
json_t *environment_setting(void);

/* Notes a profile that this process takes part in. Returns whether it is the first one. */
bool environment_note_profile(const char *requested);

/* `requested`, unless QREMAP_PROFILE replaces the first profile and so prefixes the others. */
void environment_profile(const char *requested, bool is_first, char name[PROFILE_NAME_SIZE]);

/* QREMAP_RULE, else RULE_NONE. */
struct remap_rule environment_rule(void);

/* QREMAP_TIMEOUT, else `requested` if positive, else the default. */
double environment_timeout(double requested);

/* A string such as "slurm 812.0" or "slurm 9_4.0", or NULL outside a scheduler. */
json_t *environment_label(void);

#endif
