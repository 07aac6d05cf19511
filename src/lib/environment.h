/* What users and schedulers tell the library through environment variables. */
#ifndef QREMAP_LIB_ENVIRONMENT_H
#define QREMAP_LIB_ENVIRONMENT_H

#include <jansson.h>
#include <stdbool.h>

/* QREMAP_DISABLE. */
bool environment_disables(void);

/* QREMAP_PROFILE, else `requested`, else the program's name. */
const char *environment_profile(const char *requested);

/* QREMAP_TIMEOUT, else `requested` if positive, else the default. */
double environment_timeout(double requested);

/* A string such as "slurm 812.0", or NULL outside a scheduler. */
json_t *environment_label(void);

#endif
