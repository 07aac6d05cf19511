/* Changes one profile, and keeps its owner's totals and the saver informed. */
#include "daemon/state/changes.h"

#include <inttypes.h>
#include <utlist.h>

#include "daemon/memory.h"
#include "daemon/util.h"

void profile_changed(struct profile *profile)
{
    struct store_profile *stored = &profile->stored;
    const struct qlearn *table = profile->live->learned.table;
    if (!profile->change)
        stored->used = clock_date();
    struct change *change = saver_change(profile);
    size_t bytes = qlearn_changed_count(table) * sizeof(struct store_pair);
    if (bytes > change->reserved) {
        memory_commit(bytes - change->reserved);
        change->reserved = bytes;
    }
    struct qlearn_header header = qlearn_header(table);
    if (header.sigma > stored->header.sigma) {
        service.counters.truncations += header.sigma - stored->header.sigma;
        log_warning("profile '%s' of uid %" PRId64 " was truncated: sigma is now %" PRIu64
                    " and the bound %g; qremapctl restore brings the table back",
                    stored->key.name, stored->key.owner, header.sigma, qlearn_bound(table));
    }
    stored->header = header;
    profile->owner->stored.pairs += qlearn_pair_count(table) - stored->pairs;
    stored->pairs = qlearn_pair_count(table);
}

/* Empties the profile. Its stored pairs give way to those of the stage, or to none. */
static struct change *clear(struct profile *profile, uint64_t stage)
{
    struct change *change = saver_change(profile);
    if (change->stage != STORE_NO_STAGE)
        saver_discard_stage(change->stage);
    change->stage = stage;
    change->only_new = false;
    change->replaced |= profile->exists || stage != STORE_NO_STAGE;
    profile->owner->stored.profiles -= profile->exists;
    profile->owner->stored.pairs -= profile->stored.pairs;
    profile->stored = (struct store_profile){.key = profile->stored.key};
    profile->fault = (struct qlearn_fault){0};
    profile->exists = false;
    return change;
}

void profile_import(struct profile *profile, const struct store_profile *contents,
                    struct qlearn *table, uint64_t stage, bool only_new)
{
    if (contents->encoding != profile->stored.encoding)
        profile_drop_table(profile);
    struct change *change = clear(profile, stage);
    change->only_new = only_new && !change->deleted;
    struct store_key key = profile->stored.key;
    profile->stored = *contents;
    profile->stored.key = key;
    profile->exists = true;
    profile_set_table(profile, table);
    profile->owner->stored.profiles++;
    profile->owner->stored.pairs += profile->stored.pairs;
}

void profile_delete(struct profile *profile)
{
    profile_drop_table(profile);
    struct change *change = clear(profile, STORE_NO_STAGE);
    change->deleted = true;
    for (; change->jobs; change->job_count--)
        store_drop_job(&change->jobs);
}

void profile_add_history(struct profile *profile, struct store_job *job)
{
    struct change *change = saver_change(profile);
    DL_APPEND(change->jobs, job);
    if (change->job_count == STORE_JOBS_KEPT)
        store_drop_job(&change->jobs);
    else
        change->job_count++;
}
