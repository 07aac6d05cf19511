/* The daemon as a whole. */
#include <unistd.h>

#include "daemon/memory.h"
#include "daemon/rpc/methods/methods.h"
#include "daemon/values.h"

static void method_sync(struct request *request)
{
    request->durable = true;
}

static json_t *limits_to_json(const struct settings *settings, uint64_t memory_cap)
{
    return json_pack("{sI sI sI sI so?}", "connections", (json_int_t)settings->max_connections,
                     "jobs", (json_int_t)settings->max_jobs, "profiles",
                     (json_int_t)settings->max_profiles, "pairs", (json_int_t)settings->max_pairs,
                     "memory",
                     memory_cap < UINT64_MAX ? json_integer((json_int_t)memory_cap) : NULL);
}

static json_t *counters_to_json(const struct counters *counters, uint64_t memory_refusals)
{
    /* clang-format off */
    return json_pack("{sI sI sI sI sI sI sI sI sI sI sI sI}",
        "connections", (json_int_t)counters->connections,
        "requests", (json_int_t)counters->requests,
        "errors", (json_int_t)counters->errors,
        "jobs", (json_int_t)counters->jobs,
        "steps", (json_int_t)counters->steps,
        "remaps", (json_int_t)counters->remaps,
        "learns", (json_int_t)counters->learns,
        "truncations", (json_int_t)counters->truncations,
        "commits", (json_int_t)service.saving.commits,
        "commit_failures", (json_int_t)service.saving.failures,
        "memory_refusals", (json_int_t)memory_refusals,
        "authentication_failures", (json_int_t)counters->authentication_failures);
    /* clang-format on */
}

static json_t *health_to_json(const struct saver_health *health)
{
    return json_pack("{so sI sI so? sb so?}", "path", json_text(service.store.path), "bytes",
                     (json_int_t)health->bytes, "unsaved_profiles", (json_int_t)health->unsaved,
                     "last_commit", health->commits ? json_real(health->last_commit) : NULL,
                     "healthy", !health->error, "error", json_text(health->error));
}

static void method_status(struct request *request)
{
    const struct caller *caller = request->caller;
    struct user sum = service_sum(caller->admin ? STORE_ANYONE : caller->user->uid);
    struct memory_health memory = memory_health();
    const char *error = service.saving.error ? service.saving.error : memory.error;
    /* clang-format off */
    request_answer(request, json_pack("{ss sf si sI sb sb so? sI sI sI sI so so so}",
        "version", PACKAGE_VERSION,
        "uptime", clock_now() - service.started,
        "pid", getpid(),
        "uid", (json_int_t)caller->user->uid,
        "admin", caller->admin,
        "healthy", !error,
        "error", json_text(error),
        "connections", (json_int_t)sum.connections,
        "jobs", (json_int_t)sum.jobs,
        "profiles", (json_int_t)sum.stored.profiles,
        "pairs", (json_int_t)sum.stored.pairs,
        "limits", limits_to_json(&service.settings, memory.cap),
        "counters", counters_to_json(&service.counters, memory.refusals),
        "store", health_to_json(&service.saving)));
    /* clang-format on */
}

const struct method status_methods[] = {
    {"sync", .run = method_sync},
    {"status", .run = method_status},
    {0},
};
