/* One client's stream of requests and replies, without the socket. */
#ifndef QREMAP_DAEMON_SESSION_H
#define QREMAP_DAEMON_SESSION_H

#include "daemon/rpc/outbox.h"
#include "daemon/rpc/parse.h"

enum session_state {
    SESSION_HUNGRY,   /* for more input */
    SESSION_BUSY,     /* its turn is over, with more to do */
    SESSION_WAITING,  /* for another thread, after which caller.turn fires */
    SESSION_BLOCKED,  /* until its output is drained */
    SESSION_FINISHED, /* the input has ended and every reply is ready */
};

/* Its owner adds to `input`, drains `outbox.ready`, and sets `ended`. */
struct session {
    struct caller caller;
    struct outbox outbox;
    size_t buffered_bytes; /* as last charged to the user */

    struct evbuffer *input;
    size_t scanned;  /* input known to hold no end of line */
    bool discarding; /* the rest of a refused line */
    bool ended;      /* no more input will come: open jobs vanish after the last request */
    bool abandoned;

    struct evbuffer *long_line; /* set while a helper parses it, and owns the message */
    struct rpc_message message;
    size_t message_bytes;
    size_t begun; /* of its requests */
    bool replied;

    struct request request;
    void *request_start; /* in the arena. NULL between two requests */
};

void session_init(struct session *session, struct caller caller);
void session_free(struct session *session); /* only once it is finished */

/* Ends the input, and drops the requests that have not yet begun. */
void session_abandon(struct session *session);

/* Serves requests for one turn. */
enum session_state session_run(struct session *session);

/* Charges its buffers to its user, after the output was drained. False if they are too large. */
bool session_account(struct session *session);

#endif
