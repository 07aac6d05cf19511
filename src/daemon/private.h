/* What only a private daemon does: see client/private.h for its starter's side. */
#ifndef QREMAP_DAEMON_PRIVATE_H
#define QREMAP_DAEMON_PRIVATE_H

#include "daemon/disk/pool.h"
#include "daemon/state/service.h"
#include "store/runs/files.h"
#include "store/runs/private.h"

struct private_place {
    struct path folder, socket;
    struct store_use use;
    int listener;
    struct service *service;
    struct task keep_alive;
};

/* Lets go of all that the starter's process has passed on. Call it before anything is opened. */
void private_detach(void);

/* Makes a temporary folder, listens in it, and tells the starter where. Logs why if it cannot. */
bool private_listen(struct private_place *place, bool for_job);

/* Tells the starter that the service is up, and breaks the event loop when the starter is done. */
void private_serve(struct private_place *place, struct service *service);

void private_finish(const struct private_place *place, bool saved);

#endif
