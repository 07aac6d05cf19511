/* The methods of the protocol: see docs/protocol.md. */
#ifndef QREMAP_DAEMON_METHODS_METHODS_H
#define QREMAP_DAEMON_METHODS_METHODS_H

#include "daemon/rpc/request.h"

struct method {
    const char *name;
    request_step *run;
    const char *const *parameters; /* all that it takes, ending in NULL */
};

/* NULL if there is none by that name. */
const struct method *methods_find(const char *name, size_t length);

/* To be called for every request that fails, wherever it does. */
void methods_failed(struct request *request);

/* Ends all that a connection has begun: its jobs, its snapshot and its import. */
void methods_leave(struct caller *caller, struct service *service);

#endif
