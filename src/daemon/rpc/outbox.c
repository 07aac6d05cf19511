/* Holds replies back until the saver has done its part. */
#include "daemon/rpc/outbox.h"

#include "daemon/disk/saver.h"
#include "daemon/util.h"

enum { HOLD_BYTES = 64 };

struct outbox outbox_create(struct event *turn)
{
    return (struct outbox){.turn = turn,
                           .ready = must(evbuffer_new()),
                           .settled = must(evbuffer_new()),
                           .held = must(evbuffer_new())};
}

void outbox_free(struct outbox *outbox)
{
    evbuffer_free(outbox->ready);
    evbuffer_free(outbox->settled);
    evbuffer_free(outbox->held);
}

static struct evbuffer *tail(const struct outbox *outbox)
{
    return outbox->holds ? outbox->held : outbox->settled;
}

/* Settles the first waiting result, or an error in its place, and the text behind it. */
static void release(struct outbox *outbox, enum error_kind error, const char *message)
{
    if (--outbox->holds == 0)
        evbuffer_add(outbox->held, "", 1);
    char *result = must(evbuffer_readln(outbox->held, NULL, EVBUFFER_EOL_NUL));
    char *behind = must(evbuffer_readln(outbox->held, NULL, EVBUFFER_EOL_NUL));
    rpc_write_outcome(outbox->settled, error, error ? message : result);
    service.counters.errors += error != ERROR_NONE;
    evbuffer_add(outbox->settled, behind, strlen(behind));
    const char *line_end = strrchr(behind, '\n');
    if (line_end)
        outbox->whole = evbuffer_get_length(outbox->settled) - strlen(line_end + 1);
    free(result);
    free(behind);
    timer_start(outbox->turn, 0);
}

static void on_saved(void *outbox, const char *error)
{
    char message[2 * STORE_ERROR_SIZE] = "";
    if (error)
        snprintf(message, sizeof message,
                 "not on disk: %s; the daemon keeps the changes and will try again", error);
    release(outbox, error ? ERROR_UNSAVED : ERROR_NONE, message);
}

static void on_import_saved(void *outbox, const char *error)
{
    if (!error && service.saving.conflict)
        release(outbox, ERROR_EXISTS, service.saving.conflict);
    else
        on_saved(outbox, error);
}

void outbox_add_response(struct outbox *outbox, const struct request *request)
{
    rpc_write_head(tail(outbox), request->id);
    if (request->error || !request->durable ||
        !saver_wait(request->may_conflict ? on_import_saved : on_saved, outbox)) {
        rpc_write_outcome(tail(outbox), request->error, request->answer);
        return;
    }
    if (outbox->holds++ > 0)
        evbuffer_add(outbox->held, "", 1);
    evbuffer_add(outbox->held, request->answer, strlen(request->answer) + 1);
}

void outbox_add_character(struct outbox *outbox, char character)
{
    evbuffer_add(tail(outbox), &character, 1);
    if (character == '\n' && !outbox->holds)
        outbox->whole = evbuffer_get_length(outbox->settled);
}

void outbox_flush(struct outbox *outbox, bool full)
{
    evbuffer_remove_buffer(outbox->settled, outbox->ready, full ? SIZE_MAX : outbox->whole);
    outbox->whole = 0;
}

size_t outbox_bytes(const struct outbox *outbox)
{
    return evbuffer_get_length(outbox->ready) + evbuffer_get_length(outbox->settled) +
           evbuffer_get_length(outbox->held) + outbox->holds * HOLD_BYTES;
}
