/* A private qremapd: a child process, on a socket that only this user can reach. */
#ifndef QREMAP_CTL_PRIVATE_DAEMON_H
#define QREMAP_CTL_PRIVATE_DAEMON_H

#include <stdbool.h>

struct private_daemon;

/* Each of these says why it failed. */

/* Makes a folder for the socket, so that its path is known before the daemon starts. */
struct private_daemon *private_daemon_create(void);

/* Removes the socket, and the folder if nothing else is in it. Accepts NULL. */
void private_daemon_destroy(struct private_daemon *daemon);

const char *private_daemon_folder(const struct private_daemon *daemon);
const char *private_daemon_socket(const struct private_daemon *daemon);
const char *private_daemon_run(const struct private_daemon *daemon); /* the name of its log */

/*
 * Returns once the daemon listens. It saves and ends when the calling process does. An untrained
 * one learns for the database without reading it.
 */
bool private_daemon_start(struct private_daemon *daemon, const char *database, bool untrained,
                          double deadline);

/* False if the daemon was running and did not save everything. */
bool private_daemon_stop(struct private_daemon *daemon);

#endif
