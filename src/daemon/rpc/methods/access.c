#include "daemon/rpc/methods/access.h"

#include "daemon/limits.h"
#include "daemon/memory.h"
#include "daemon/state/changes.h"
#include "daemon/util.h"

void check_found(struct request *request, const struct store_key *key, bool exists)
{
    if (!exists)
        request_fail(request, ERROR_NOT_FOUND, "there is no profile '%s'", key->name);
}

void check_absent(struct request *request, const struct profile *profile)
{
    if (profile->exists)
        request_fail(request, ERROR_EXISTS, "profile '%s' exists already",
                     profile->stored.key.name);
}

void check_sound(struct request *request, const struct store_key *key, struct qlearn_fault fault)
{
    if (fault.reason)
        request_fail(request, ERROR_CONFLICT, "profile '%s' cannot be used: its %s %s", key->name,
                     fault.field, fault.reason);
}

void check_holdings(struct request *request, struct holdings holdings)
{
    request_check_limit(request, "profiles", holdings.profiles, service.settings.max_profiles);
    request_check_limit(request, "pairs", holdings.pairs, service.settings.max_pairs);
}

struct profile *existing_profile(struct request *request)
{
    struct store_key key = param_key(request->params);
    struct profile *profile = request_profile(request, &key);
    check_found(request, &key, profile->exists);
    return profile;
}

struct profile *usable_profile(struct request *request)
{
    struct profile *profile = existing_profile(request);
    check_sound(request, &profile->stored.key, profile->fault);
    return profile;
}

void start_profile(struct request *request, struct profile *profile, uint32_t encoding,
                   const struct qlearn_params *params)
{
    struct holdings held = profile->owner->stored;
    if (!profile->exists) /* a step is never refused, so the limit on pairs has to stop this */
        check_holdings(request, (struct holdings){held.profiles + 1, held.pairs + 1});
    request_check_memory(request, memory_available(PROFILE_BYTES, MEMORY_ORDINARY));
    struct qlearn *table = qlearn_create(params);
    request_check_memory(request, table != NULL);
    double now = clock_date();
    struct store_profile contents = {.encoding = encoding,
                                     .created = profile->exists ? profile->stored.created : now,
                                     .used = now};
    profile_import(profile, &contents, table, STORE_NO_STAGE, false);
}
