/* Moves bytes between a socket and a session. */
#ifndef QREMAP_DAEMON_CONNECTION_H
#define QREMAP_DAEMON_CONNECTION_H

#include "daemon/net/server.h"

/*
 * Takes over a non-blocking socket whose peer is known, and the bytes already read from it. Refuses
 * it if the user has too many.
 */
void connection_open(struct server *server, int fd, int64_t uid, const char *bytes, size_t count);

/* Each serves what has arrived, waits for no client, and then closes. */
void connections_wind_down(struct server *server);

#endif
