/* Turns a line into JSON values. */
#ifndef QREMAP_DAEMON_PARSE_H
#define QREMAP_DAEMON_PARSE_H

#include "daemon/rpc/request.h"

/*
 * A request, a batch, or the reason why a line is neither. All zero for a blank line. Its values
 * live in an arena: read them, but neither change them nor count references to them.
 */
struct rpc_message {
    const json_t *json;
    enum error_kind error;
    const char *reason;
};

/* Hooks jansson's allocator. Call it before any thread starts. */
void rpc_prepare_parser(void);

/* Any thread. */
struct rpc_message rpc_parse(const char *line, size_t length, struct arena *arena);

#endif
