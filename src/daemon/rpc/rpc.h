/* JSON-RPC 2.0 itself: recognising a request, and the text of a response. */
#ifndef QREMAP_DAEMON_RPC_H
#define QREMAP_DAEMON_RPC_H

#include <event2/buffer.h>

#include "daemon/rpc/request.h"

/* The id that an error repeats: JSON's null if the request has no usable one. */
const json_t *rpc_usable_id(const json_t *request);

/* Every request's first phase: finds its id, method and parameters, and runs the method. */
void rpc_begin(struct request *request);

/* A response is a head and then an outcome: an error's message, or without one a result's JSON. */
void rpc_write_head(struct evbuffer *out, const json_t *id);
void rpc_write_outcome(struct evbuffer *out, enum error_kind error, const char *text);

/* Sends a response to a peer without a session, if the socket has room for it. */
void rpc_send(int fd, const json_t *request, enum error_kind error, const char *text);

#endif
