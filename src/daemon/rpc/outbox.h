/*
 * A connection's replies, in order. A result that has to wait for the disk holds back the text
 * behind it, but not the requests: so a stream of `close` calls shares one commit.
 */
#ifndef QREMAP_DAEMON_OUTBOX_H
#define QREMAP_DAEMON_OUTBOX_H

#include <event2/buffer.h>

#include "daemon/state/service.h"

struct outbox {
    struct service *service;
    void (*released)(struct outbox *outbox); /* more text has settled */
    struct evbuffer *ready;                  /* to be sent */

    struct evbuffer *settled; /* final, but perhaps not yet a whole line */
    struct evbuffer *held;    /* from the first waiting result on */
    size_t claimed;           /* how much of `held` ends with the last waiting result */
    struct hold *holds;
    size_t hold_count;
};

void outbox_init(struct outbox *outbox, struct service *service,
                 void (*released)(struct outbox *outbox));

/* Only while it has no holds. */
void outbox_free(struct outbox *outbox);

/* Where the next text goes. */
static inline struct evbuffer *outbox_tail(const struct outbox *outbox)
{
    return outbox->holds ? outbox->held : outbox->settled;
}

/* Adds a result, to follow its head once all changes so far are saved; or else an error. */
void outbox_add_durable(struct outbox *outbox, const char *result);

/* Makes the whole lines ready. Only a full outbox sends part of one, to let a long batch go on. */
void outbox_flush(struct outbox *outbox, bool full);

/* The memory that it takes, roughly. */
size_t outbox_bytes(const struct outbox *outbox);

#endif
