/* Decodes one line from the daemon. No I/O. */
#ifndef QREMAP_CLIENT_REPLY_H
#define QREMAP_CLIENT_REPLY_H

#include <jansson.h>
#include <stddef.h>

#include "client/error.h"

enum { CLIENT_NO_REQUEST = -1 };

/*
 * The result of request `id`, which the caller owns, or NULL: CLIENT_REFUSED or CLIENT_NONSENSE.
 * With CLIENT_NO_REQUEST, the parameters of the notification with which the daemon speaks first.
 */
json_t *client_reply_decode(const char *line, size_t length, json_int_t id,
                            struct client_error *error);

#endif
