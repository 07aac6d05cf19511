/* What only a private daemon does: see client/private.h for its starter's side. */
#ifndef QREMAP_DAEMON_PRIVATE_H
#define QREMAP_DAEMON_PRIVATE_H

#include "store/runs/private.h"

/* Lets go of all that the starter's process has passed on. Call it before anything is opened. */
void private_detach(void);

/* Makes a temporary folder, listens in it, and tells the starter where. Logs why if it cannot. */
bool private_listen(bool for_job, struct store_use *use);

/* Tells the starter that the service is up, and runs the event loop until the starter is done. */
void private_serve(void);

void private_finish(bool saved);

#endif
