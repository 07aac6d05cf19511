/* JSON-RPC 2.0 itself: recognising a request, and the text of a response. */
#ifndef QREMAP_DAEMON_RPC_H
#define QREMAP_DAEMON_RPC_H

#include <event2/buffer.h>

#include "daemon/rpc/parse.h"

/* What a response repeats. */
struct rpc_id {
    const json_t *value; /* NULL for a notification */
    const char *text;    /* if set, it stands for the value */
};

/* For a message that is refused as a whole: null if it has no usable id. */
struct rpc_id rpc_refused_id(const struct rpc_message *message);

/* Sets the parameters and first step of a message's request at that index, or fails it. */
struct rpc_id rpc_begin(struct request *request, const struct rpc_message *message, size_t index);

/* A response is a head, and then either a result or an error. */
void rpc_write_head(struct evbuffer *out, struct rpc_id id);
void rpc_write_result(struct evbuffer *out, const char *json);
void rpc_write_error(struct evbuffer *out, enum error_kind kind, const char *message);

/* For a peer without a session. These send one line, if the socket has room for it. */
bool rpc_send(int fd, json_t *message); /* takes over the reference */
void rpc_send_error(int fd, const json_t *request, enum error_kind kind, const char *message);
void rpc_send_result(int fd, const json_t *request, json_t *result); /* takes over `result` */

#endif
