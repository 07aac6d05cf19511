/*
 * One attempt to connect, which its owner may wait for, look in on, or abandon.
 * Name resolution and MUNGE have no timeouts, so a TCP attempt runs in a thread of its own.
 */
#ifndef QREMAP_CLIENT_DIAL_H
#define QREMAP_CLIENT_DIAL_H

#include "client/client.h"

struct client_dial;

/* NULL on failure. The connection will refuse replies longer than `reply_limit`. */
struct client_dial *client_dial_create(const char *address, size_t reply_limit,
                                       struct client_error *error);

/* The connection, which the caller owns, or NULL. Only after CLIENT_TIMEOUT may it be retried. */
struct client *client_dial_wait(struct client_dial *dial, double deadline,
                                struct client_error *error);

/* Never waits. Accepts NULL. */
void client_dial_destroy(struct client_dial *dial);

#endif
