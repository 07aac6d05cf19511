/*
 * One attempt to connect, which its owner may wait for, look in on, or abandon.
 * Name resolution and MUNGE have no timeouts, so a TCP attempt runs in a thread of its own.
 */
#ifndef QREMAP_CLIENT_DIAL_H
#define QREMAP_CLIENT_DIAL_H

#include "client/client.h"

struct client_dial;

/*
 * The connection, which the caller owns and which refuses replies longer than `reply_limit`, or
 * NULL. `*dial` starts as NULL. Only after CLIENT_TIMEOUT may it be used for another call.
 */
struct client *client_dial(struct client_dial **dial, const char *address, size_t reply_limit,
                           double deadline, struct client_error *error);

/* Never waits. Accepts NULL. */
void client_dial_destroy(struct client_dial *dial);

#endif
