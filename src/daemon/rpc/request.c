/* Answers, failures and waits of one request. */
#include "daemon/rpc/request.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "daemon/memory.h"
#include "daemon/util.h"

enum { FORMATTED_BYTES = 640 };

void *request_allocate(struct request *request, size_t size)
{
    return arena_allocate(request->arena, size);
}

void request_answer(struct request *request, json_t *result)
{
    if (!request->error && !(request->answer = request->dumped = json_dumps(result, JSON_COMPACT)))
        request_fail(request, ERROR_STORE, "the stored values cannot be written as JSON");
    json_decref(result);
}

void request_clear(struct request *request)
{
    free(request->dumped);
    request->dumped = NULL;
    request->answer = "{}";
    request->error = ERROR_NONE;
    request->durable = false;
}

static void format_answer(struct request *request, const char *format, va_list arguments)
{
    char *text = request_allocate(request, FORMATTED_BYTES);
    vsnprintf(text, FORMATTED_BYTES, format, arguments);
    request->answer = text;
}

void request_answer_format(struct request *request, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_answer(request, format, arguments);
    va_end(arguments);
}

void request_fail(struct request *request, enum error_kind kind, const char *format, ...)
{
    if (request->error)
        return;
    request->error = kind;
    va_list arguments;
    va_start(arguments, format);
    format_answer(request, format, arguments);
    va_end(arguments);
}

void request_out_of_memory(struct request *request)
{
    request_fail(request, ERROR_INTERNAL, "%s", memory_refuse());
}

bool request_within_limit(struct request *request, const char *what, uint64_t used, uint64_t limit)
{
    if (used > limit)
        request_fail(request, ERROR_LIMIT, "a user's limit of %" PRIu64 " %s is reached", limit,
                     what);
    return used <= limit;
}

static void resume(struct request *request, const char *store_error)
{
    if (store_error) {
        request->error = ERROR_NONE;
        request_fail(request, ERROR_STORE, "the database failed: %s", store_error);
    }
    request->waiting = false;
    request->resume(request);
}

static void on_loaded(struct waiter *waiter, const char *error)
{
    struct request *request = CONTAINER_OF(waiter, struct request, waiter);
    if (error)
        request->step = NULL;
    resume(request, error);
}

struct profile *request_profile(struct request *request, const struct store_key *key,
                                request_step *step)
{
    if (request->error)
        return NULL;
    request->waiter.wake = on_loaded;
    request->profile = profiles_get(request->service->profiles, key, &request->waiter);
    if (!request->profile) {
        request->waiting = true;
        request->step = step;
    }
    return request->profile;
}

static void on_caught_up(struct waiter *waiter, const char *error)
{
    (void)error;
    resume(CONTAINER_OF(waiter, struct request, waiter), NULL);
}

void request_await_saving(struct request *request, request_step *step)
{
    request->waiter.wake = on_caught_up;
    request->waiting = saver_wait(request->service->saver, &request->waiter);
    assert(request->waiting);
    request->step = step;
}

/* The connection is at rest meanwhile, so this thread has the request and its arena to itself. */
static bool run_read(struct reading *reading, struct store *store)
{
    struct request *request = CONTAINER_OF(reading, struct request, reading);
    return request->read(request, store);
}

static void on_read(struct reading *reading, const char *error)
{
    resume(CONTAINER_OF(reading, struct request, reading), error);
}

static void on_saved(struct waiter *waiter, const char *error)
{
    struct request *request = CONTAINER_OF(waiter, struct request, waiter);
    if (error && request->needs_saved)
        resume(request, error);
    else
        readers_submit(request->readers, &request->reading);
}

void request_offload(struct request *request, struct readers *readers, enum freshness freshness,
                     request_read *read, request_step *then)
{
    request->waiting = true;
    request->step = then;
    request->readers = readers;
    request->read = read;
    request->needs_saved = freshness == READ_ONLY_IF_SAVED;
    request->reading = (struct reading){.read = run_read, .done = on_read};
    request->waiter.wake = on_saved;
    if (freshness == READ_AS_IS || !saver_wait(request->service->saver, &request->waiter))
        on_saved(&request->waiter, NULL);
}
