/* Starts and stops the service, which is all of the daemon but its sockets. */
#ifndef QREMAP_DAEMON_STARTUP_H
#define QREMAP_DAEMON_STARTUP_H

#include "daemon/state/service.h"
#include "store/runs/private.h"

/* Needs service.base and service.settings. Logs any failure. For `use` see store_open_shared. */
enum store_status service_start(const char *database, const struct store_use *use);

/* Once every session is gone: saves what is left. Anything but STORE_OK means that it could not. */
enum store_status service_stop(void);

#endif
