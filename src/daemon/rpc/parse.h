/* Turns a line into JSON values. */
#ifndef QREMAP_DAEMON_PARSE_H
#define QREMAP_DAEMON_PARSE_H

#include "daemon/rpc/request.h"

/*
 * A request, a batch, or the reason why a line is neither. All zero for a blank line. Its values
 * live in its arena: read them, but neither change them nor count references to them.
 */
struct rpc_message {
    const json_t *json;
    enum error_kind error;
    const char *reason;
    struct obstack arena;
    size_t bytes; /* of the values */
};

/* Hooks jansson's allocator. Call it before any thread starts. */
void rpc_prepare_parser(void);

/* Fills an empty message. Any thread. */
void rpc_parse(struct rpc_message *message, const char *line, size_t length);

#endif
