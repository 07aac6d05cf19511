/*
 * A private qremapd, which shares a user's database with others of its kind. It listens on a socket
 * that only this user can reach, and saves and ends when its starter does, however that happens.
 */
#ifndef QREMAP_CLIENT_PRIVATE_H
#define QREMAP_CLIENT_PRIVATE_H

#include <sys/types.h>

#include "client/client.h"

#define PRIVATE_START_SECONDS 5.0 /* then a job goes ahead, whatever the file system does */

struct private_daemon {
    /*
     * Set this inside somebody else's program. The daemon is then no child of it and holds none of
     * its descriptors, and what the daemon says comes here during the two calls below.
     */
    void (*relay)(const char *line);

    char address[128]; /* "" unless it is running */
    pid_t starter, child;
    int line;
    int stage;
};

/* QREMAP_DATABASE, or NULL. */
const char *private_daemon_database(void);

/* Waits until it serves `whom`, "job" or "command". After CLIENT_TIMEOUT it may do so later. */
bool private_daemon_start(struct private_daemon *daemon, const char *database, const char *whom,
                          double deadline, struct client_error *error);

/* Takes the address of a daemon that was slow to start, if it has come. Does not wait. */
void private_daemon_poll(struct private_daemon *daemon);

/* Waits for its end. False if it was running and has not confirmed that it saved everything. */
bool private_daemon_stop(struct private_daemon *daemon, double deadline);

#endif
