/* JSON-RPC 2.0 itself: recognising a request, and the text of a response. */
#ifndef QREMAP_DAEMON_RPC_H
#define QREMAP_DAEMON_RPC_H

#include <event2/buffer.h>

#include "daemon/rpc/parse.h"

/* The id that an error repeats: JSON's null if the request has no usable one. */
const json_t *rpc_usable_id(const json_t *request);

/*
 * Sets the parameters and first step of a message's request at that index, or fails it. Returns its
 * id, or NULL for a notification.
 */
const json_t *rpc_begin(struct request *request, const struct rpc_message *message, size_t index);

/* A response is a head, and then either a result or an error. */
void rpc_write_head(struct evbuffer *out, const json_t *id);
void rpc_write_result(struct evbuffer *out, const char *json);
void rpc_write_error(struct evbuffer *out, enum error_kind kind, const char *message);

/* For a peer without a session. These send one line, if the socket has room for it. */
bool rpc_send(int fd, json_t *message); /* takes over the reference */
void rpc_send_error(int fd, const json_t *request, enum error_kind kind, const char *message);
void rpc_send_result(int fd, const json_t *request, json_t *result); /* takes over `result` */

#endif
