/* The JSON forms that several methods use. Those that return JSON return a new reference. */
#ifndef QREMAP_DAEMON_METHODS_FORMS_H
#define QREMAP_DAEMON_METHODS_FORMS_H

#include "daemon/rpc/params.h"

#define EXPORT_FORMAT 1

/* The members of profile.create that describe the learner. */
#define LEARNER_PARAMETERS "actions", "discount", "step_size", "bound", "reset_value"
struct qlearn_params read_learner_params(struct params params);
json_t *learner_params_to_json(const struct qlearn_params *params);

/* The table needs no pairs. Without one, the bound is unknown. */
json_t *stored_profile_to_json(const struct store_profile *profile, const struct qlearn *table,
                               uint64_t jobs);

/* Of one that has a table. */
json_t *profile_to_json(const struct profile *profile);

json_t *job_to_json(const struct store_job *job, bool live);

#endif
