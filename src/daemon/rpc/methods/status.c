/* The daemon as a whole: status and sync. */
#include <unistd.h>

#include "daemon/memory.h"
#include "daemon/rpc/methods/handlers.h"
#include "daemon/rpc/values.h"

void method_sync(struct request *request)
{
    request->durable = true;
}

static void set_count(json_t *object, const char *name, uint64_t count)
{
    json_object_set_new(object, name, json_integer((json_int_t)count));
}

static void set_health(json_t *object, const char *error)
{
    json_object_set_new(object, "healthy", json_boolean(!error));
    json_object_set_new(object, "error", error ? json_text(error) : json_null());
}

static void add_usage(json_t *status, const struct service *service, const struct caller *caller)
{
    struct user sum = {0};
    for (const struct user *user = service->users; user; user = user->hh.next) {
        if (!caller->admin && user != caller->user)
            continue;
        sum.connections += user->connections;
        sum.jobs += user->jobs;
        sum.stored.profiles += user->stored.profiles;
        sum.stored.pairs += user->stored.pairs;
    }
    set_count(status, "connections", sum.connections);
    set_count(status, "jobs", sum.jobs);
    set_count(status, "profiles", sum.stored.profiles);
    set_count(status, "pairs", sum.stored.pairs);
}

static json_t *limits_to_json(const struct settings *settings, uint64_t memory_cap)
{
    json_t *object = json_object();
    set_count(object, "connections", settings->max_connections);
    set_count(object, "jobs", settings->max_jobs);
    set_count(object, "profiles", settings->max_profiles);
    set_count(object, "pairs", settings->max_pairs);
    json_object_set_new(object, "memory",
                        memory_cap == UINT64_MAX ? json_null()
                                                 : json_integer((json_int_t)memory_cap));
    return object;
}

static json_t *counters_to_json(const struct counters *counters, const struct saver_health *health,
                                uint64_t memory_refusals)
{
    json_t *object = json_object();
    set_count(object, "connections", counters->connections);
    set_count(object, "requests", counters->requests);
    set_count(object, "errors", counters->errors);
    set_count(object, "jobs", counters->jobs);
    set_count(object, "steps", counters->steps);
    set_count(object, "remaps", counters->remaps);
    set_count(object, "learns", counters->learns);
    set_count(object, "truncations", counters->truncations);
    set_count(object, "commits", health->commits);
    set_count(object, "commit_failures", health->failures);
    set_count(object, "memory_refusals", memory_refusals);
    set_count(object, "authentication_failures", counters->authentication_failures);
    return object;
}

static json_t *health_to_json(const char *path, const struct saver_health *health)
{
    json_t *object =
        json_pack("{so sI sI so?}", "path", json_text(path), "bytes", (json_int_t)health->bytes,
                  "unsaved_profiles", (json_int_t)health->unsaved, "last_commit",
                  health->commits ? json_real(health->last_commit) : NULL);
    set_health(object, health->error);
    return object;
}

void method_status(struct request *request)
{
    const struct service *service = request->service;
    const struct caller *caller = request->caller;
    const struct saver_health *health = saver_health(service->saver);
    struct memory_health memory = memory_health();
    json_t *status = json_pack("{ss sf si sI sb}", "version", PACKAGE_VERSION, "uptime",
                               clock_now() - service->started, "pid", getpid(), "uid",
                               (json_int_t)caller->user->uid, "admin", caller->admin);
    set_health(status, health->error ? health->error : memory.error);
    add_usage(status, service, caller);
    json_object_set_new(status, "limits", limits_to_json(&service->settings, memory.cap));
    json_object_set_new(status, "counters",
                        counters_to_json(&service->counters, health, memory.refusals));
    json_object_set_new(status, "store", health_to_json(store_path(service->store), health));
    request_answer(request, status);
}
