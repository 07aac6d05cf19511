/* The daemon without its sockets, on a scratch database. */
#ifndef QREMAP_TESTS_FUZZ_SERVE_H
#define QREMAP_TESTS_FUZZ_SERVE_H

#include <stddef.h>

/*
 * Feeds these bytes to a new daemon as one client, and aborts unless every reply is JSON, all is
 * saved, and a restarted daemon can read each profile.
 */
void serve_and_check(const void *requests, size_t size);

#endif
