/* Cuts the input into lines, and takes each request from its parse to its reply. */
#include "daemon/rpc/session.h"

#include <sys/param.h>

#include "daemon/limits.h"
#include "daemon/memory.h"
#include "daemon/rpc/methods/methods.h"
#include "daemon/state/jobs.h"
#include "daemon/util.h"

static bool over_budget(const struct session *session)
{
    return session->caller.user->buffered_bytes > USER_BUFFER_BYTES;
}

/* Messages and their requests */

static void refuse_message(struct session *session, enum error_kind kind, const char *reason)
{
    struct request refusal = {
        .id = rpc_usable_id(session->message.json), .error = kind, .answer = reason};
    outbox_add_response(&session->outbox, &refusal);
    outbox_add_character(&session->outbox, '\n');
    service.counters.errors++;
}

static void end_message(struct session *session)
{
    if (session->replied && json_is_array(session->message.json))
        outbox_add_character(&session->outbox, ']');
    if (session->replied)
        outbox_add_character(&session->outbox, '\n');
    obstack_free(&session->message.arena, NULL);
    session->message = (struct rpc_message){0};
    session->message_bytes = session->begun = 0;
    session->replied = false;
}

static void begin_message(struct session *session)
{
    session->message_bytes = session->message.bytes;
    if (session->message.error) {
        refuse_message(session, session->message.error, session->message.reason);
        end_message(session);
    }
}

static void reply(struct session *session)
{
    if (json_is_array(session->message.json))
        outbox_add_character(&session->outbox, session->replied ? ',' : '[');
    session->replied = true;
    outbox_add_response(&session->outbox, &session->request);
}

static void continue_request(struct session *session)
{
    struct request *request = &session->request;
    request_run(request);
    if (request->waiting)
        return;
    service.counters.errors += request->error != ERROR_NONE;
    if (request->method && request->method->finish)
        request->method->finish(request);
    if (request->id)
        reply(session);
    free(request->dumped);
    obstack_free(request->arena, session->request_start);
    session->request_start = NULL;
    if (session->begun >= json_array_size(session->message.json) || session->abandoned)
        end_message(session);
}

static void begin_request(struct session *session)
{
    const json_t *json = session->message.json;
    session->request = (struct request){
        .caller = &session->caller,
        .arena = &session->message.arena,
        .json = json_is_array(json) ? json_array_get(json, session->begun++) : json,
        .phase = rpc_begin,
        .answer = "{}",
    };
    session->request_start = request_allocate(&session->request, 0);
    service.counters.requests++;
    continue_request(session);
}

/* Lines */

static void parse_line(struct session *session, struct evbuffer *text, size_t length)
{
    rpc_parse(&session->message, must(evbuffer_pullup(text, (ev_ssize_t)length)), length);
    evbuffer_drain(text, length);
}

static void parse_long_line(void *argument)
{
    struct session *session = argument;
    parse_line(session, session->long_line, session->message_bytes);
}

static void on_parsed(void *argument, const char *unused)
{
    (void)unused;
    struct session *session = argument;
    evbuffer_free(session->long_line);
    session->long_line = NULL;
    begin_message(session);
    timer_start(session->caller.turn, 0);
}

static void hand_over_line(struct session *session, size_t length)
{
    /* Only this thread can evict, so it makes the room. The parser refuses if there is none. */
    memory_available(MIN(length * PARSING_GROWTH, MAX_PARSED_BYTES), MEMORY_BULK);
    session->long_line = must(evbuffer_new());
    session->message_bytes = length;
    evbuffer_remove_buffer(session->input, session->long_line, length);
    pool_submit(POOL_HELPERS, parse_long_line, on_parsed, session);
}

/* The length of the first line with its newline, or 0 while it is incomplete. */
static size_t measure_line(struct session *session)
{
    size_t available = evbuffer_get_length(session->input);
    struct evbuffer_ptr from;
    if (available > session->scanned) {
        evbuffer_ptr_set(session->input, &from, session->scanned, EVBUFFER_PTR_SET);
        from = evbuffer_search_eol(session->input, &from, NULL, EVBUFFER_EOL_LF);
        if (from.pos >= 0)
            return (size_t)from.pos + 1;
    }
    return session->ended ? available : 0;
}

static void check_line_size(struct session *session, size_t size, bool complete)
{
    _Static_assert(MAX_LINE_BYTES == 8 << 20, "the message below states the limit");
    if (size > MAX_LINE_BYTES)
        refuse_message(session, ERROR_REQUEST, "the line is past the limit of 8 MiB");
    else if (size > SHORT_LINE_BYTES && !complete && over_budget(session))
        refuse_message(session, ERROR_LIMIT,
                       "the user's limit on buffers leaves no room for a long line now");
    else if (size > SHORT_LINE_BYTES && !memory_available(size, MEMORY_BULK))
        refuse_message(session, ERROR_INTERNAL, memory_refuse());
    else
        return;
    session->discarding = true;
}

/* False if no whole line has come yet. */
static bool take_line(struct session *session)
{
    size_t length = measure_line(session);
    size_t size = length ? length : evbuffer_get_length(session->input);
    if (!session->discarding)
        check_line_size(session, size, length > 0);
    session->scanned = length || session->discarding ? 0 : size;
    if (session->discarding) {
        evbuffer_drain(session->input, size);
        session->discarding = length == 0;
    } else if (length > SHORT_LINE_BYTES) {
        hand_over_line(session, length);
    } else if (length > 0) {
        parse_line(session, session->input, length);
        begin_message(session);
    }
    return length > 0;
}

/* Turns */

static bool output_is_full(const struct session *session, size_t bytes)
{
    return bytes > (over_budget(session) ? TURN_REPLY_BYTES : MAX_UNREAD_BYTES);
}

static enum session_state out_of_lines(struct session *session)
{
    if (!session->ended)
        return SESSION_HUNGRY;
    while (session->caller.jobs)
        job_close(session->caller.jobs, true);
    snapshot_drop(&session->caller);
    import_drop(&session->caller);
    return session->outbox.holds ? SESSION_WAITING : SESSION_FINISHED;
}

static enum session_state take_turn(struct session *session)
{
    const unsigned max_moves = 2 * TURN_REQUESTS; /* to take a line, and to serve it */
    size_t bytes_before = outbox_bytes(&session->outbox);
    for (unsigned moves = 0; !session->long_line && !session->request.waiting; moves++) {
        size_t bytes = outbox_bytes(&session->outbox);
        if (session->request_start)
            continue_request(session);
        else if (output_is_full(session, bytes))
            return SESSION_BLOCKED;
        else if (moves >= max_moves || bytes > bytes_before + TURN_REPLY_BYTES)
            return SESSION_BUSY;
        else if (session->message.json)
            begin_request(session);
        else if (!take_line(session))
            return out_of_lines(session);
    }
    return SESSION_WAITING;
}

enum session_state session_run(struct session *session)
{
    enum session_state state = take_turn(session);
    outbox_flush(&session->outbox, state == SESSION_BLOCKED);
    bool all_held = state == SESSION_BLOCKED && evbuffer_get_length(session->outbox.ready) == 0;
    return all_held ? SESSION_WAITING : state;
}

bool session_account(struct session *session)
{
    struct user *user = session->caller.user;
    size_t before = session->buffered_bytes;
    size_t bytes = evbuffer_get_length(session->input) + session->message_bytes +
                   outbox_bytes(&session->outbox);
    user->buffered_bytes += bytes - before;
    session->buffered_bytes = bytes;
    return bytes <= MUCH_BUFFERED_BYTES ||
           (user->buffered_bytes <= USER_BUFFER_HARD_BYTES &&
            (bytes <= before || memory_available(bytes - before, MEMORY_ORDINARY)));
}

void session_init(struct session *session, struct caller caller)
{
    *session = (struct session){caller, outbox_create(caller.turn), .input = must(evbuffer_new())};
    caller.user->connections++;
    service.counters.connections++;
}

void session_free(struct session *session)
{
    session->caller.user->connections--;
    session->caller.user->buffered_bytes -= session->buffered_bytes;
    outbox_free(&session->outbox);
    evbuffer_free(session->input);
}

void session_abandon(struct session *session)
{
    session->ended = session->abandoned = true;
    evbuffer_drain(session->input, SIZE_MAX);
    session->scanned = 0;
}
