/* The process behind `run` that does all the work on files, so that none of it can hold up or
 * fail the user's command. */
#ifndef QREMAP_CTL_KEEPER_H
#define QREMAP_CTL_KEEPER_H

#include "ctl/run/private_daemon.h"

/*
 * Starts the daemon on a branch of the database (NULL: the user's own), and writes a byte to
 * `parent` when it has, or has given up. Once `parent` reads as closed, saves and returns.
 */
void keeper_serve(struct private_daemon *daemon, const char *database, int parent);

#endif
