/* Accepts clients on the listening sockets, as far as the descriptors go. */
#ifndef QREMAP_DAEMON_SERVER_H
#define QREMAP_DAEMON_SERVER_H

#include "daemon/state/service.h"

struct server;

/* Raises the limit on descriptors as far as it goes. */
struct server *server_create(struct service *service);

/* Runs the event loop until every connection has wound down. */
void server_destroy(struct server *server);

/* Takes over a listening socket, Unix or TCP. Logs why if it cannot be used. */
bool server_listen(struct server *server, int fd);

#endif
