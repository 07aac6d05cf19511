/* Makes the listening sockets when systemd has not. Failures are logged. */
#ifndef QREMAP_DAEMON_SOCKETS_H
#define QREMAP_DAEMON_SOCKETS_H

#include "daemon/net/server.h"

enum claim_status { CLAIM_OK, CLAIM_IN_USE, CLAIM_FAILED };

/* The right to a socket's path, kept by a lock on a file beside it. */
struct claim;

/* Also removes a socket that a dead daemon left there. */
enum claim_status claim_create(const char *path, struct claim **result);

/* Removes the socket and the lock. Accepts NULL. */
void claim_destroy(struct claim *claim);

/* Any user may connect: each is known by its uid. */
bool listen_on_unix(struct server *server, const struct claim *claim);
bool listen_on_tcp(struct server *server, const struct address *address);

#endif
