/* Lets a TCP client in once MUNGE has vouched for it: see docs/protocol.md. */
#ifndef QREMAP_DAEMON_HANDSHAKE_H
#define QREMAP_DAEMON_HANDSHAKE_H

#include "daemon/net/clients.h"

/* Logs why if it fails, as it does in a build without MUNGE. */
struct handshakes *handshakes_create(struct clients *clients);

/* Turns away those who are not yet in. Accepts NULL. */
void handshakes_destroy(struct handshakes *all);

/* Takes over a new, non-blocking socket. */
void handshake_begin(struct handshakes *all, int fd);

#endif
