/* Holds replies back until the saver has done its part. */
#include "daemon/rpc/outbox.h"

#include <assert.h>
#include <stdio.h>
#include <utlist.h>

#include "daemon/rpc/rpc.h"
#include "daemon/util.h"

struct hold {
    struct waiter waiter;
    struct outbox *outbox;
    size_t before; /* bytes between the previous hold and this result */
    size_t length;
    struct hold *prev, *next;
};

void outbox_init(struct outbox *outbox, struct service *service,
                 void (*released)(struct outbox *outbox))
{
    *outbox = (struct outbox){.service = service,
                              .released = released,
                              .ready = must(evbuffer_new()),
                              .settled = must(evbuffer_new()),
                              .held = must(evbuffer_new())};
}

void outbox_free(struct outbox *outbox)
{
    assert(!outbox->holds);
    evbuffer_free(outbox->ready);
    evbuffer_free(outbox->settled);
    evbuffer_free(outbox->held);
}

static void replace_by_error(struct outbox *outbox, enum error_kind kind, const char *message)
{
    evbuffer_drain(outbox->held, outbox->holds->length);
    rpc_write_error(outbox->settled, kind, message);
    outbox->service->counters.errors++;
}

/* The saver wakes its waiters in the order in which they came. */
static void on_saved(struct waiter *waiter, const char *error)
{
    struct hold *hold = CONTAINER_OF(waiter, struct hold, waiter);
    struct outbox *outbox = hold->outbox;
    assert(hold == outbox->holds);
    if (error) {
        char message[2 * STORE_ERROR_SIZE];
        snprintf(message, sizeof message,
                 "not on disk: %s; the daemon keeps the changes and will try again", error);
        replace_by_error(outbox, ERROR_UNSAVED, message);
    } else if (waiter->conflict) {
        replace_by_error(outbox, ERROR_EXISTS, waiter->conflict);
    } else {
        evbuffer_remove_buffer(outbox->held, outbox->settled, hold->length);
    }
    outbox->claimed -= hold->length;
    outbox->hold_count--;
    DL_DELETE(outbox->holds, hold);
    free(hold);
    size_t free_to_go = outbox->holds ? outbox->holds->before : evbuffer_get_length(outbox->held);
    evbuffer_remove_buffer(outbox->held, outbox->settled, free_to_go);
    if (outbox->holds)
        outbox->claimed -= free_to_go;
    outbox->released(outbox);
}

void outbox_add_durable(struct outbox *outbox, const char *result)
{
    struct hold *hold = NEW(struct hold);
    *hold = (struct hold){.waiter.wake = on_saved, .outbox = outbox};
    if (!saver_wait(outbox->service->saver, &hold->waiter)) {
        free(hold);
        rpc_write_result(outbox_tail(outbox), result);
        return;
    }
    size_t start = evbuffer_get_length(outbox->held);
    rpc_write_result(outbox->held, result);
    hold->before = start - outbox->claimed;
    outbox->claimed = evbuffer_get_length(outbox->held);
    hold->length = outbox->claimed - start;
    outbox->hold_count++;
    DL_APPEND(outbox->holds, hold);
}

static size_t whole_lines(struct evbuffer *text)
{
    size_t length = evbuffer_get_length(text), lines = 0;
    struct evbuffer_ptr at;
    char last = '\n';
    if (length && evbuffer_ptr_set(text, &at, length - 1, EVBUFFER_PTR_SET) == 0)
        evbuffer_copyout_from(text, &at, &last, 1);
    if (last == '\n')
        return length;
    for (at = evbuffer_search(text, "\n", 1, NULL); at.pos >= 0;
         at = evbuffer_search(text, "\n", 1, &at)) {
        lines = (size_t)at.pos + 1;
        evbuffer_ptr_set(text, &at, 1, EVBUFFER_PTR_ADD);
    }
    return lines;
}

void outbox_flush(struct outbox *outbox, bool full)
{
    size_t length = full ? evbuffer_get_length(outbox->settled) : whole_lines(outbox->settled);
    evbuffer_remove_buffer(outbox->settled, outbox->ready, length);
}

size_t outbox_bytes(const struct outbox *outbox)
{
    return evbuffer_get_length(outbox->ready) + evbuffer_get_length(outbox->settled) +
           evbuffer_get_length(outbox->held) + outbox->hold_count * sizeof(struct hold);
}
