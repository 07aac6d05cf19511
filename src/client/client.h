/* A connection to qremapd: JSON-RPC calls that never outlast their deadline and raise no signal. */
#ifndef QREMAP_CLIENT_CLIENT_H
#define QREMAP_CLIENT_CLIENT_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

#include "client/error.h"

struct client;

/* Monotonic seconds. A deadline is client_now() plus a timeout, or INFINITY. */
double client_now(void);

/* `requested` if not NULL, else QREMAP_SOCKET if set and not empty, else the system socket. */
const char *client_address(const char *requested);

/* Connects and, over TCP, authenticates. NULL on failure. */
struct client *client_connect(const char *address, double deadline, struct client_error *error);

/* Takes over a connected socket, also on failure. Longer replies than the limit are refused. */
struct client *client_create(int fd, size_t reply_limit, struct client_error *error);

/* Accepts NULL. */
void client_destroy(struct client *client);

/*
 * Returns the result, which the caller owns, or NULL. Steals `params`, which may be NULL for none.
 * The connection stays usable only after CLIENT_REFUSED.
 */
json_t *client_call(struct client *client, const char *method, json_t *params, double deadline,
                    struct client_error *error);

/* The halves of client_call. After CLIENT_TIMEOUT, client_receive may be tried again. */
bool client_send(struct client *client, const char *method, json_t *params, double deadline,
                 struct client_error *error);
json_t *client_receive(struct client *client, double deadline, struct client_error *error);

/* A parameter that is finite and not negative. A list of them ends with a NULL name. */
struct client_number {
    const char *name;
    double value;
};

/* A quicker client_send for a few numbers. The result that then comes must not be modified. */
bool client_send_numbers(struct client *client, const char *method,
                         const struct client_number *params, double deadline,
                         struct client_error *error);

#endif
