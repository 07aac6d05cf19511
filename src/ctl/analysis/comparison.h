/* Comparable runs side by side, by the method that timed their remaps. */
#ifndef QREMAP_CTL_COMPARISON_H
#define QREMAP_CTL_COMPARISON_H

#include <jansson.h>

/*
 * The figures that `compare --json` prints, which docs/qremapctl.md describes. They are of the
 * closed runs of the model's size. With no model, of the latest size that ran by several methods.
 */
json_t *comparison_create(const json_t *runs, const json_t *model);

#endif
