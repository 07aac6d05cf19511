/* One client's stream of requests and replies, without the socket. */
#ifndef QREMAP_DAEMON_SESSION_H
#define QREMAP_DAEMON_SESSION_H

#include <event2/buffer.h>

#include "daemon/state/service.h"
#include "daemon/state/users.h"

enum session_state {
    SESSION_HUNGRY,   /* for more input */
    SESSION_BUSY,     /* its turn is over, with more to do */
    SESSION_WAITING,  /* for another thread */
    SESSION_BLOCKED,  /* until its output is drained */
    SESSION_FINISHED, /* the input has ended and every reply is in the output */
};

struct session;

/* `wake` asks for another session_run. It is called from the event loop, and must only schedule. */
struct session *session_create(struct service *service, struct user *user, bool admin,
                               void (*wake)(void *context), void *context);

/* Only once it is finished. */
void session_destroy(struct session *session);

/* The caller adds to the one and drains the other. */
struct evbuffer *session_input(struct session *session);
struct evbuffer *session_output(struct session *session);

/* No more input will come. The jobs that are still open vanish after the last request. */
void session_end_input(struct session *session);

/* The same, and the requests that have not yet begun are dropped. */
void session_abandon(struct session *session);

/* Serves requests for one turn. */
enum session_state session_run(struct session *session);

/* Charges its buffers to its user, after the output was drained. Returns their size. */
size_t session_account(struct session *session);

#endif
