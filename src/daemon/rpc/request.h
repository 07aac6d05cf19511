/* One call of a method: what it may use, how it answers, and how it waits without blocking. */
#ifndef QREMAP_DAEMON_REQUEST_H
#define QREMAP_DAEMON_REQUEST_H

#include <jansson.h>

#include "daemon/disk/readers.h"
#include "daemon/rpc/arena.h"
#include "daemon/state/profiles.h"

/* docs/protocol.md gives their codes and meanings. */
enum error_kind {
    ERROR_NONE,
    ERROR_PARSE,
    ERROR_REQUEST,
    ERROR_METHOD,
    ERROR_PARAMETER,
    ERROR_NOT_FOUND,
    ERROR_EXISTS,
    ERROR_CONFLICT,
    ERROR_INTERNAL,
    ERROR_DENIED,
    ERROR_LIMIT,
    ERROR_STORE,
    ERROR_UNSAVED,
};

/* What methods keep for a connection. */
struct caller {
    struct user *user;
    bool admin;
    struct job *jobs;
    struct snapshot *snapshot;
    struct staged *staged;
    bool import_failed;
};

struct request;

/* Runs on the event loop, and answers, fails or waits. */
typedef void request_step(struct request *request);

/* Runs on another thread, and may answer or fail. False if the store failed. */
typedef bool request_read(struct request *request, struct store *store);

/* A list of these ends with a NULL name. */
struct param {
    const char *name;
    const json_t *value;
};

struct request {
    struct service *service;
    struct caller *caller;
    struct arena *arena;
    void (*resume)(struct request *request); /* the wait is over */

    const struct method *method; /* NULL if the request names none */
    const struct param *params;
    void *context; /* the method's own, from one step to the next */

    request_step *step;      /* the one to run next, if any */
    struct profile *profile; /* held until the running step returns */
    bool waiting;
    enum error_kind error;
    const char *answer; /* the error's message, or else the result as JSON text */
    char *dumped;       /* the answer, if it is on the heap */
    bool durable;       /* send the result once all changes so far are on disk */

    struct waiter waiter;
    struct reading reading;
    struct readers *readers;
    request_read *read;
    bool needs_saved;
};

/* Not cleared. It lasts as long as the request. */
void *request_allocate(struct request *request, size_t size);

/* Takes over the reference. A request that neither answers nor fails has the result {}. */
void request_answer(struct request *request, json_t *result);

/*
 * For the short results of the calls that come once a step, where jansson's writer would add a
 * fifth to the work. Nothing is escaped.
 */
void request_answer_format(struct request *request, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Makes the request ready for the next call. */
void request_clear(struct request *request);

/* Only the first failure counts. */
void request_fail(struct request *request, enum error_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void request_out_of_memory(struct request *request);

/* Fails the request unless `used` is within one of the user's limits. */
bool request_within_limit(struct request *request, const char *what, uint64_t used, uint64_t limit);

/*
 * The profile or its empty place, once in a step. NULL if the request has failed already, or has to
 * wait: the step then runs again from its start, so it must not have changed anything yet.
 */
struct profile *request_profile(struct request *request, const struct store_key *key,
                                request_step *step);

/* Runs the step again once the changes so far (there must be some) are saved, or that fails. */
void request_await_saving(struct request *request, request_step *step);

/* What a read wants of changes that are not yet on disk. */
enum freshness { READ_AS_IS, READ_AFTER_SAVING, READ_ONLY_IF_SAVED };

/* Runs `read` on one of the readers, and afterwards `then`, if any, even after a failure. */
void request_offload(struct request *request, struct readers *readers, enum freshness freshness,
                     request_read *read, request_step *then);

#endif
