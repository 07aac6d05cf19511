/* What only a private daemon does: see client/private.h for its starter's side. */
#ifndef QREMAP_DAEMON_PRIVATE_H
#define QREMAP_DAEMON_PRIVATE_H

#include <event2/event.h>

#include "store/runs/files.h"
#include "store/runs/private.h"

struct private_place {
    struct path folder, socket;
    struct store_use use;
    int listener;
};

/* Lets go of all that the starter's process has passed on. Call it before anything is opened. */
void private_detach(void);

/* Makes a temporary folder, listens in it, and tells the starter where. Logs why if it cannot. */
bool private_listen(struct private_place *place, bool for_job);

/* Tells the starter that the service is up, and runs the event loop until the starter is done. */
void private_serve(struct event_base *base);

void private_finish(const struct private_place *place, bool saved);

#endif
