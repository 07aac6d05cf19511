/*
 * A connection to qremapd: JSON-RPC calls that never outlast their deadline and raise no signal.
 * A deadline is clock_now() plus a timeout, or INFINITY.
 */
#ifndef QREMAP_CLIENT_CLIENT_H
#define QREMAP_CLIENT_CLIENT_H

#include <jansson.h>

#include "base/clock.h"
#include "client/error.h"

struct client;

/* `requested` if not NULL, else QREMAP_SOCKET if set and not empty, else the system socket. */
const char *client_address(const char *requested);

/* Connects and, over TCP, authenticates. NULL on failure. */
struct client *client_connect(const char *address, double deadline, struct client_error *error);

/* Takes over a connected socket, or passes on a -1. Longer replies than the limit are refused. */
struct client *client_create(int fd, size_t reply_limit, struct client_error *error);

/* Accepts NULL. */
void client_destroy(struct client *client);

/*
 * Returns the result, which the caller owns, or NULL. Steals `params`, which may be NULL for none.
 * The connection stays usable only after CLIENT_REFUSED.
 */
json_t *client_call(struct client *client, const char *method, json_t *params, double deadline,
                    struct client_error *error);

/*
 * The halves of client_call. After CLIENT_TIMEOUT, client_receive may be tried again. Before any
 * request, it returns the parameters of the notification with which the daemon speaks first.
 */
bool client_send(struct client *client, const char *method, json_t *params, double deadline,
                 struct client_error *error);
json_t *client_receive(struct client *client, double deadline, struct client_error *error);

/* A call without an answer. It waits to leave with the next call, unless many are waiting. */
bool client_notify(struct client *client, const char *method, json_t *params, double deadline,
                   struct client_error *error);

#endif
