/* The few sentences that `show` and the report begin with. */
#ifndef QREMAP_CTL_SUMMARY_H
#define QREMAP_CTL_SUMMARY_H

#include "ctl/analysis/job.h"

/* The `summary` of `show --json`, whose `sentences` are the paragraphs to print. */
json_t *summary_create(const struct job_list *jobs, const json_t *profile);

#endif
