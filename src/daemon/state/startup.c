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

static enum store_status start_on_store(const char *database)
{
    bool has_leftovers = false;
    store_begin_read(service.store);
    store_list_usage(service.store, note_usage, &has_leftovers);
    if (!store_end(service.store)) {
        enum store_status status = store_check(service.store);
        log_error("cannot use the database %s: %s", database, store_error(service.store));
        return status == STORE_OK ? STORE_FAILED : status;
    }
    if (!pools_start()) {
        log_error("cannot start: %m");
        return STORE_FAILED;
    }
    profiles_start();
    saver_start(has_leftovers);
    return STORE_OK;
}

enum store_status service_start(const char *database, const struct store_use *use)
{
    char error[STORE_ERROR_SIZE];
    service.started = clock_now();
    enum store_status status = store_open_shared(database, use, log_line, &service.store, error);
    if (status != STORE_OK)
        log_error("cannot use the database %s: %s%s", database, error,
                  use && status == STORE_IN_USE ? "; name that daemon with --socket" : "");
    else if ((status = start_on_store(database)) != STORE_OK)
        store_close_shared(service.store);
    return status;
}

enum store_status service_stop(void)
{
    saver_flush();
    store_abandon_check(service.store);
    pools_stop();
    enum store_status status = saver_stop();
    profiles_stop();
    store_close_shared(service.store);
    service_forget_users();
    return status;
}
