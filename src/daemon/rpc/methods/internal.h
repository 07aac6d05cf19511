/* What the files of methods share. */
#ifndef QREMAP_DAEMON_METHODS_INTERNAL_H
#define QREMAP_DAEMON_METHODS_INTERNAL_H

#include "daemon/limits.h"
#include "daemon/rpc/params.h"

/* remap.c */
request_step method_open, method_step, method_ask, method_weights, method_remapped, method_query,
    method_close;

/* custom.c */
request_step method_profile_create, method_learn, method_choose;

/* The members of profile.create that describe the learner. */
#define LEARNER_PARAMETERS "actions", "discount", "step_size", "bound", "reset_value"
struct qlearn_params read_learner_params(struct params params);
json_t *learner_params_to_json(const struct qlearn_params *params);

/* profile.c */
request_step method_profile_get, method_profile_list, method_profile_reset, method_profile_restore,
    method_profile_delete;

/* Each fails the request and returns false unless all is well. */
bool profile_found(struct request *request, const struct store_key *key, bool exists);
bool profile_sound(struct request *request, const struct store_key *key, struct qlearn_fault fault);
bool profile_usable(struct request *request, const struct profile *profile);
bool room_for_profile(struct request *request, const struct user *owner);

/* Answers with the profile's description, once it is on disk. */
void answer_saved_profile(struct request *request, const struct profile *profile);

/* history.c */
request_step method_job_list, method_job_get;
json_t *job_to_json(const struct store_job *job, bool live);

/* snapshot.c */
request_step method_profile_export, method_backup;
void snapshot_drop(struct caller *caller, struct service *service);

#define EXPORT_FORMAT 1

/* import.c */
request_step method_import_add, method_import_commit, method_import_abort;
void import_add_failed(struct request *request);
void import_drop(struct caller *caller, struct service *service);

/* status.c */
request_step method_status, method_sync;

/* JSON has no infinity. */
static inline json_t *json_finite(double number)
{
    return json_real(fmax(-DBL_MAX, fmin(number, DBL_MAX)));
}

#endif
