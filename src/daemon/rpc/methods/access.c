/* The checks that methods on profiles share. */
#include "daemon/rpc/methods/access.h"

#include "daemon/state/changes.h"

bool profile_found(struct request *request, const struct store_key *key, bool exists)
{
    if (!exists)
        request_fail(request, ERROR_NOT_FOUND, "there is no profile '%s'", key->name);
    return exists;
}

bool profile_sound(struct request *request, const struct store_key *key, struct qlearn_fault fault)
{
    if (fault.reason)
        request_fail(request, ERROR_CONFLICT, "profile '%s' cannot be used: its %s %s", key->name,
                     fault.field, fault.reason);
    return !fault.reason;
}

struct profile *existing_profile(struct request *request, request_step *step)
{
    struct store_key key;
    param_key(params_of(request), &key);
    struct profile *profile = request_profile(request, &key, step);
    return profile && profile_found(request, &key, profile->exists) ? profile : NULL;
}

struct profile *usable_profile(struct request *request, request_step *step)
{
    struct profile *profile = existing_profile(request, step);
    return profile && profile_sound(request, &profile->stored.key, profile->fault) ? profile : NULL;
}

bool start_profile(struct request *request, struct profile *profile, uint32_t encoding,
                   const struct qlearn_params *params)
{
    const struct settings *settings = &request->service->settings;
    struct holdings held = profile->owner->stored;
    if (!profile->exists) {
        request_within_limit(request, "profiles", held.profiles + 1, settings->max_profiles);
        /* A step is never refused, so this is where the limit stops remap profiles. */
        request_within_limit(request, "pairs", held.pairs + 1, settings->max_pairs);
    }
    if (!request->error && !profile_start_afresh(profile, encoding, params))
        request_out_of_memory(request);
    return !request->error;
}
