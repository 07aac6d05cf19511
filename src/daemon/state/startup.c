/* Puts the service together and takes it apart. */
#include "daemon/state/startup.h"

#include "daemon/disk/saver.h"
#include "daemon/util.h"

static void note_usage(void *has_leftovers, int64_t owner, uint64_t profiles, uint64_t pairs)
{
    if (owner == STORE_DETACHED)
        *(bool *)has_leftovers = profiles > 0;
    else
        service_user(owner)->stored = (struct holdings){profiles, pairs};
}

enum store_status service_start(const char *database, const struct store_use *use)
{
    struct store *store = &service.store;
    bool has_leftovers = false;
    service.started = clock_now();
    *store = (struct store){0};
    store_open_shared(store, database, use, log_line);
    if (!store->failure) {
        store_begin_read(store);
        store_list_usage(store, note_usage, &has_leftovers);
        store_end(store);
    }
    if (store->failure) {
        log_error("cannot use the database %s: %s%s", database, store->error,
                  use && store->failure == STORE_IN_USE ? "; name that daemon with --socket" : "");
    } else if (pools_start()) {
        profiles_start();
        saver_start(has_leftovers);
        return STORE_OK;
    } else {
        log_error("cannot start: %m");
    }
    store_close_shared(store);
    return store->failure ? store->failure : STORE_FAILED;
}

enum store_status service_stop(void)
{
    saver_flush();
    service.store.abandoned = true;
    pools_stop();
    enum store_status status = saver_stop();
    profiles_stop();
    store_close_shared(&service.store);
    service_forget_users();
    return status;
}
