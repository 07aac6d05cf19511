/* JSON-RPC 2.0 itself: parsing a message, recognising a request, and the text of a response. */
#ifndef QREMAP_DAEMON_RPC_H
#define QREMAP_DAEMON_RPC_H

#include <event2/buffer.h>

#include "daemon/rpc/request.h"

/* A request, a batch, or the reason why a line is neither. All zero for a blank line. */
struct rpc_message {
    json_t *json;
    enum error_kind error;
    const char *reason;
};

/* Parses into the arena, which must be the one in use. May alter the line. Any thread. */
struct rpc_message rpc_parse(char *line, size_t length, struct arena *arena);

/* The id to answer with: JSON null if it is missing or unusable. */
json_t *rpc_id(const json_t *json);

/*
 * Sets the request's parameters and first step, or fails it. Returns the id to answer with, or
 * NULL for a notification.
 */
json_t *rpc_begin(struct request *request, const json_t *json);

/* Any bytes as a JSON string. */
json_t *rpc_string(const char *text);

/* A response is a head, and then either a result or an error. */
void rpc_write_head(struct evbuffer *out, const json_t *id);
void rpc_write_result(struct evbuffer *out, const char *json);
void rpc_write_error(struct evbuffer *out, enum error_kind kind, const char *message);

/* Sends one line with an error, if the socket has room for it. */
void rpc_send_error(int fd, const json_t *id, enum error_kind kind, const char *message);

#endif
