/* Puts the service together and takes it apart. */
#include "daemon/state/startup.h"

#include <errno.h>
#include <string.h>

#include "daemon/disk/readers.h"
#include "daemon/disk/saver.h"
#include "daemon/limits.h"
#include "daemon/state/profiles.h"
#include "daemon/state/users.h"
#include "daemon/util.h"
#include "store/detached.h"

static void note_usage(void *argument, int64_t owner, uint64_t profiles, uint64_t pairs)
{
    struct service *service = argument;
    if (owner == STORE_DETACHED)
        service->has_leftovers = profiles > 0;
    else
        users_get(&service->users, owner)->stored = (struct holdings){profiles, pairs};
}

static bool read_totals(struct service *service)
{
    store_begin_read(service->store);
    store_list_usage(service->store, note_usage, service);
    return store_end(service->store);
}

static bool create_pools(struct service *service)
{
    return (service->readers = readers_create(service->base, service->store, READER_THREADS)) &&
           (service->copiers = readers_create(service->base, service->store, COPIER_THREADS)) &&
           (service->helpers = pool_create(service->base, HELPER_THREADS)) &&
           (service->saver = saver_create(service->base, service->store, service->has_leftovers));
}

static enum store_status start(struct service *service, const char *database,
                               const struct store_use *use)
{
    char error[STORE_ERROR_SIZE];
    enum store_status status = store_open_shared(database, use, log_line, &service->store, error);
    if (status != STORE_OK) {
        log_error("cannot use the database %s: %s%s", database, error,
                  use && status == STORE_IN_USE ? "; name that daemon with --socket" : "");
        return status;
    }
    service->own_file = store_file(service->store);
    if (!read_totals(service)) {
        status = store_check(service->store);
        log_error("cannot use the database %s: %s", database, store_error(service->store));
        return status == STORE_OK ? STORE_FAILED : status;
    }
    if (!create_pools(service)) {
        log_error("cannot start: %s", strerror(errno));
        return STORE_FAILED;
    }
    return STORE_OK;
}

enum store_status service_create(struct event_base *base, const struct settings *settings,
                                 const char *database, const struct store_use *use,
                                 struct service **result)
{
    struct service *service = NEW(struct service);
    service->base = base;
    service->settings = *settings;
    service->started = clock_now();
    service->profiles = profiles_create(service);
    enum store_status status = start(service, database, use);
    if (status != STORE_OK)
        service_destroy(service);
    *result = status == STORE_OK ? service : NULL;
    return status;
}

enum store_status service_destroy(struct service *service)
{
    enum store_status status = service->saver ? saver_destroy(service->saver) : STORE_OK;
    readers_destroy(service->copiers);
    readers_destroy(service->readers);
    profiles_destroy(service->profiles);
    pool_destroy(service->helpers);
    store_close_shared(service->store);
    users_destroy(&service->users);
    free(service);
    return status;
}
