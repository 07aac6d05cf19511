/* Where a program's latest runs lose their time, and what would help most. */
#ifndef QREMAP_CTL_DIAGNOSIS_H
#define QREMAP_CTL_DIAGNOSIS_H

#include <jansson.h>

/* The `summary` of `show --json`, which docs/qremapctl.md describes. NULL if nothing has run. */
json_t *diagnosis_create(const json_t *runs);

#endif
