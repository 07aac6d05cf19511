/*
 * One call of a method. It runs in phases. A phase that fails or has to wait is left at once, by
 * longjmp, so it checks everything before it changes anything, and allocates with request_allocate.
 */
#ifndef QREMAP_DAEMON_REQUEST_H
#define QREMAP_DAEMON_REQUEST_H

#include <obstack.h>

#include "daemon/memory.h"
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
    struct event *turn; /* a timer that goes on with its requests */
    struct job *jobs;
    struct snapshot *snapshot;
    struct staged *staged;
    bool import_failed;
};

/* A request's parameters, or an object among them: see params.h. */
struct params {
    struct request *request;
    const struct param *list;
    const char *path; /* "" or, for instance, "step_size." */
};

typedef void request_phase(struct request *request);

struct request {
    struct caller *caller;
    struct obstack *arena;
    const json_t *json;
    const json_t *id;            /* NULL for a notification */
    const struct method *method; /* NULL if the request names none */
    struct params params;
    void *context; /* the method's own, from one phase to the next */

    request_phase *phase;    /* the one to run next, if any */
    struct profile *profile; /* held until the running phase is over */
    bool waiting;
    request_phase *offloaded; /* to `pool`, where it may use pool_reader */
    enum pool pool;
    bool needs_saved;

    enum error_kind error;
    const char *answer; /* the error's message, or else the result as JSON text */
    char *dumped;       /* the answer, if it is on the heap */
    bool durable;       /* send the result once all changes so far are on disk */
    bool may_conflict;  /* it made an import that the saver may refuse */
};

/* Runs the next phase. Afterwards the request is waiting, or has its answer. */
void request_run(struct request *request);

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

_Noreturn void request_fail(struct request *request, enum error_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* These fail the request unless there is room, in memory or under one of the user's limits. */
void request_check_limit(struct request *request, const char *what, uint64_t used, uint64_t limit);

/* Inline, so that static analysis sees that it does not return without the memory. */
static inline void request_check_memory(struct request *request, bool available)
{
    if (!available)
        request_fail(request, ERROR_INTERNAL, "%s", memory_refuse());
}

/* The profile or its empty place, once in a phase. After a load, the phase starts again. */
struct profile *request_profile(struct request *request, const struct store_key *key);

/* If there are unsaved changes, starts the phase again once saving has succeeded or failed. */
void request_await_saving(struct request *request);

/* What a read wants of changes that are not yet on disk. */
enum freshness { READ_AS_IS, READ_AFTER_SAVING, READ_ONLY_IF_SAVED };

/* A phase's last call. Runs `phase` on a thread, and if that succeeds `then`, which may be NULL. */
void request_offload(struct request *request, enum pool pool, enum freshness freshness,
                     request_phase *phase, request_phase *then);

#endif
