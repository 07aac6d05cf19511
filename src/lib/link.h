/*
 * A connection to the daemon that mends itself without making its owner wait.
 * Each new connection starts with the same call, the greeting. A connection that fails is closed,
 * which also disposes of late replies, and a new one is tried after a growing pause.
 */
#ifndef QREMAP_LIB_LINK_H
#define QREMAP_LIB_LINK_H

#include <qremap/qremap.h>

#include "client/client.h"

struct link;

/*
 * Waits a while for the first connection. If there is none and QREMAP_DATABASE is set, it starts a
 * private daemon. Steals `params`. `consequence` ends the one warning about trouble. Returns NULL
 * when out of memory.
 */
struct link *link_create(const struct qremap_options *options, const char *greeting, json_t *params,
                         const char *consequence);

/* Accepts NULL. */
void link_destroy(struct link *link);

/* Takes a reconnection further without waiting. Returns the greeting's result, or NULL if down. */
json_t *link_poll(struct link *link);

/*
 * Calls on a link that is up, and steals `params`. Returns the result, which the caller owns, or
 * NULL. A refusal leaves the link up.
 */
json_t *link_call(struct link *link, const char *method, json_t *params);

/* The same for a call that needs no answer, and leaves with the next one. False on failure. */
bool link_notify(struct link *link, const char *method, json_t *params);

/* Makes a last call, which waits for the daemon's disk. Steals `params`. */
bool link_finish(struct link *link, const char *method, json_t *params);

/* Gives up the connection because of a result that makes no sense or, with NULL, a refusal. */
void link_drop(struct link *link, const char *nonsense);

/* How many connections have been up. What a daemon held in memory may be lost with each. */
unsigned link_connections(const struct link *link);

/* The latest failure. */
const char *link_error(const struct link *link);

#endif
