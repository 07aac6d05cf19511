/*
 * A connection's replies, in order. A result that has to wait for the disk holds back the text
 * behind it, but not the requests: so a stream of `close` calls shares one commit.
 */
#ifndef QREMAP_DAEMON_OUTBOX_H
#define QREMAP_DAEMON_OUTBOX_H

#include "daemon/rpc/rpc.h"

struct outbox {
    struct event *turn;       /* started when more text has settled */
    struct evbuffer *ready;   /* to be sent */
    struct evbuffer *settled; /* final, but only `whole` bytes of it are whole lines */
    size_t whole;
    struct evbuffer *held; /* each waiting result, and the text behind it, with NULs between */
    size_t holds;
};

struct outbox outbox_create(struct event *turn);
void outbox_free(struct outbox *outbox); /* only while it has no holds */

void outbox_add_response(struct outbox *outbox, const struct request *request);
void outbox_add_character(struct outbox *outbox, char character);

/* Makes the whole lines ready. Only a full outbox sends part of one, to let a long batch go on. */
void outbox_flush(struct outbox *outbox, bool full);

/* The memory that it takes, roughly. */
size_t outbox_bytes(const struct outbox *outbox);

#endif
