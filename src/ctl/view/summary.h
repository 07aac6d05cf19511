/* The few sentences that `show` and the report begin with. */
#ifndef QREMAP_CTL_SUMMARY_H
#define QREMAP_CTL_SUMMARY_H

#include <jansson.h>

/* The diagnosis of a remap profile's runs, with `sentences` added. With no runs, only those. */
json_t *summary_create(const json_t *runs);

#endif
