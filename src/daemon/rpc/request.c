/* Answers, failures and waits of one request. */
#include "daemon/rpc/request.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>

#include "daemon/disk/saver.h"
#include "daemon/util.h"

enum { FORMATTED_BYTES = 640 };

static _Thread_local jmp_buf phase_exit;

static void run_phase(struct request *request, request_phase *phase)
{
    if (setjmp(phase_exit) == 0)
        phase(request);
}

void request_run(struct request *request)
{
    if (request->phase && !request->error)
        run_phase(request, request->phase);
    if (request->profile)
        profile_release(request->profile);
    request->profile = NULL;
}

void *request_allocate(struct request *request, size_t size)
{
    return arena_allocate(request->arena, size);
}

void request_answer(struct request *request, json_t *result)
{
    request->answer = request->dumped = json_dumps(result, JSON_COMPACT);
    json_decref(result);
    if (!request->answer)
        request_fail(request, ERROR_STORE, "the stored values cannot be written as JSON");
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
    request->error = kind;
    va_list arguments;
    va_start(arguments, format);
    format_answer(request, format, arguments);
    va_end(arguments);
    longjmp(phase_exit, 1);
}

void request_check_limit(struct request *request, const char *what, uint64_t used, uint64_t limit)
{
    if (used > limit)
        request_fail(request, ERROR_LIMIT, "a user's limit of %" PRIu64 " %s is reached", limit,
                     what);
}

/* Waiting */

static _Noreturn void wait_to_start_again(struct request *request)
{
    request->waiting = true;
    longjmp(phase_exit, 1);
}

static void resume(void *argument, const char *store_error)
{
    struct request *request = argument;
    if (store_error) {
        request->error = ERROR_STORE;
        request_answer_format(request, "the database failed: %s", store_error);
    }
    request->waiting = false;
    timer_start(request->caller->turn, 0);
}

struct profile *request_profile(struct request *request, const struct store_key *key)
{
    if (!(request->profile = profiles_get(key, resume, request)))
        wait_to_start_again(request);
    return request->profile;
}

static void resume_in_any_case(void *request, const char *error)
{
    (void)error;
    resume(request, NULL);
}

void request_await_saving(struct request *request)
{
    if (saver_wait(resume_in_any_case, request))
        wait_to_start_again(request);
}

/* The connection is at rest meanwhile, so this thread has the request and its arena to itself. */
static void run_offloaded(void *argument)
{
    struct request *request = argument;
    run_phase(request, request->offloaded);
}

static void submit(void *argument, const char *saving_error)
{
    struct request *request = argument;
    if (saving_error && request->needs_saved)
        resume(request, saving_error);
    else
        pool_submit(request->pool, run_offloaded, resume, request);
}

void request_offload(struct request *request, enum pool pool, enum freshness freshness,
                     request_phase *phase, request_phase *then)
{
    request->waiting = true;
    request->phase = then;
    request->offloaded = phase;
    request->pool = pool;
    request->needs_saved = freshness == READ_ONLY_IF_SAVED;
    if (freshness == READ_AS_IS || !saver_wait(submit, request))
        submit(request, NULL);
}
