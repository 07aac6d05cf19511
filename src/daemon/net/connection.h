/* Moves bytes between a socket and a session. */
#ifndef QREMAP_DAEMON_CONNECTION_H
#define QREMAP_DAEMON_CONNECTION_H

#include "daemon/net/clients.h"

struct peer {
    int64_t uid;
    bool local; /* on the Unix socket */
};

/*
 * Takes over a non-blocking socket whose peer is known, and the bytes already read from it. Refuses
 * it if the user has too many.
 */
void connection_open(struct clients *clients, int fd, struct peer peer, const char *bytes,
                     size_t count);

/* Each serves what has arrived, waits for no client, and then closes. */
void connections_wind_down(struct clients *clients);

#endif
