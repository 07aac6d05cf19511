/* Decodes one line from the daemon. No I/O. */
#ifndef QREMAP_CLIENT_REPLY_H
#define QREMAP_CLIENT_REPLY_H

#include <jansson.h>
#include <stddef.h>

#include "client/error.h"

/* The result of request `id`, which the caller owns, or NULL: CLIENT_REFUSED or CLIENT_NONSENSE. */
json_t *client_reply_decode(const char *line, size_t length, json_int_t id,
                            struct client_error *error);

#endif
