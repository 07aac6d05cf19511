/* Starts and stops the service. */
#ifndef QREMAP_DAEMON_STARTUP_H
#define QREMAP_DAEMON_STARTUP_H

#include "daemon/state/service.h"
#include "store/runs/private.h"

/* Opens the database, and logs why if that fails. For `use` see store_open_shared. */
enum store_status service_create(struct event_base *base, const struct settings *settings,
                                 const char *database, const struct store_use *use,
                                 struct service **result);

/* Once every session is gone: saves what is left. Anything but STORE_OK means that it could not. */
enum store_status service_destroy(struct service *service);

#endif
