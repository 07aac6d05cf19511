/* Connects over TCP and authenticates with MUNGE. */
#ifndef QREMAP_CLIENT_TCP_H
#define QREMAP_CLIENT_TCP_H

#include "client/client.h"

/*
 * `endpoint` is HOST or [IPV6], with or without :PORT. `munge_socket` is "" for MUNGE's default.
 * Blocks for as long as the resolver or munged do.
 */
struct client *client_tcp_connect(const char *endpoint, const char *munge_socket,
                                  size_t reply_limit, struct client_error *error);

#endif
