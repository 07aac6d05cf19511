/* What each file of methods offers to the table in methods.c. No such file uses another. */
#ifndef QREMAP_DAEMON_METHODS_HANDLERS_H
#define QREMAP_DAEMON_METHODS_HANDLERS_H

#include "daemon/rpc/request.h"

/* remap.c */
request_step method_open, method_step, method_ask, method_weights, method_learned, method_remapped,
    method_query, method_close;

/* custom.c */
request_step method_profile_create, method_learn, method_choose;

/* profile.c */
request_step method_profile_get, method_profile_list, method_profile_reset, method_profile_restore,
    method_profile_delete;

/* history.c */
request_step method_job_list, method_job_get;

/* snapshot.c */
request_step method_profile_export, method_backup;
void snapshot_drop(struct caller *caller);

/* import.c */
request_step method_import_add, method_import_commit, method_import_abort;
void import_add_failed(struct request *request);
void import_drop(struct caller *caller, struct service *service);

/* status.c */
request_step method_status, method_sync;

#endif
