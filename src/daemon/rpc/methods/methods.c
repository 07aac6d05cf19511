/* The table of methods. */
#include "daemon/rpc/methods/methods.h"

#include "daemon/rpc/methods/forms.h"
#include "daemon/rpc/methods/handlers.h"
#include "daemon/state/jobs.h"
#include "daemon/util.h"

#define NO_NAMES ((const char *const[]){NULL})

/* The frequent ones first. */
static const struct method methods[] = {
    {"step", method_step,
     NAMES("job", "time", "max", "mean", "loads", "counts", "steps", "can_remap", "delay",
           "misweighted", "crowded")},
    {"ask", method_ask,
     NAMES("job", "max", "mean", "loads", "steps_to_next", "remap_cost", "planned_max",
           "planning_time")},
    {"learn", method_learn, NAMES("profile", "state", "action", "cost", "next", "allowed")},
    {"choose", method_choose, NAMES("profile", "state", "allowed", "explore")},
    {"remapped", method_remapped, NAMES("job", "cost")},
    {"weights", method_weights, NAMES("job")},
    {"learned", method_learned, NAMES("job", "news")},
    {"query", method_query, NAMES("job")},
    {"open", method_open,
     NAMES("profile", "remap_cost", "unit", "label", "ranks", "steps", "rule", "setting", "kinds",
           "most", "forecast")},
    {"close", method_close, NAMES("job")},
    {"sync", method_sync, NO_NAMES},
    {"status", method_status, NO_NAMES},
    {"job.list", method_job_list, NAMES("profile", "owner", "live", "cursor", "limit")},
    {"job.get", method_job_get, NAMES("job")},
    {"profile.create", method_profile_create, NAMES("profile", "owner", LEARNER_PARAMETERS)},
    {"profile.list", method_profile_list, NAMES("owner", "cursor", "limit")},
    {"profile.get", method_profile_get, NAMES("profile", "owner", "cursor", "limit")},
    {"profile.restore", method_profile_restore, NAMES("profile", "owner")},
    {"profile.reset", method_profile_reset, NAMES("profile", "owner")},
    {"profile.delete", method_profile_delete, NAMES("profile", "owner")},
    {"profile.export", method_profile_export, NAMES("profile", "owner", "cursor")},
    {"import.add", method_import_add, NAMES("profile", "owner", "header", "rows")},
    {"import.commit", method_import_commit, NAMES("replace")},
    {"import.abort", method_import_abort, NO_NAMES},
    {"backup", method_backup, NAMES("cursor")},
};

const struct method *methods_find(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (strcmp(methods[i].name, name) == 0)
            return strlen(name) == length ? &methods[i] : NULL;
    return NULL;
}

void methods_failed(struct request *request)
{
    request->service->counters.errors++;
    if (request->method && request->method->run == method_import_add)
        import_add_failed(request);
}

void methods_leave(struct caller *caller, struct service *service)
{
    while (caller->jobs)
        job_close(caller->jobs, true);
    snapshot_drop(caller);
    import_drop(caller, service);
}
