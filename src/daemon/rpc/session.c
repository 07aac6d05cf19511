/* Cuts the input into lines, and takes each request from its parse to its reply. */
#include "daemon/rpc/session.h"

#include <sys/param.h>

#include "daemon/limits.h"
#include "daemon/memory.h"
#include "daemon/rpc/methods/methods.h"
#include "daemon/rpc/outbox.h"
#include "daemon/rpc/rpc.h"
#include "daemon/util.h"

struct session {
    struct caller caller;
    void (*wake)(void *context);
    void *context;
    struct outbox outbox;
    size_t charged; /* to the user */

    struct evbuffer *input;
    size_t scanned;  /* input known to hold no end of line */
    bool discarding; /* the rest of a refused line */
    bool ended;
    bool abandoned;

    /* The message in hand */
    struct arena arena;
    struct arena after_parsing;
    struct rpc_message message;
    size_t begun; /* requests */
    bool replied;
    struct evbuffer *long_line; /* set while a helper parses it, and owns the arena and message */
    size_t long_line_bytes;
    struct task parsing;

    /* The request in hand */
    struct request request;
    bool in_request;
    const json_t *id; /* NULL for a notification */
};

static bool over_budget(const struct session *session)
{
    return session->caller.user->buffered_bytes > USER_BUFFER_BYTES;
}

/* Replying */

static void add_character(struct session *session, char character)
{
    evbuffer_add(outbox_tail(&session->outbox), &character, 1);
}

static void refuse_message(struct session *session, enum error_kind kind, const char *reason)
{
    rpc_write_head(outbox_tail(&session->outbox), rpc_usable_id(session->message.json));
    rpc_write_error(outbox_tail(&session->outbox), kind, reason);
    add_character(session, '\n');
    session->request.service->counters.errors++;
}

static void reply(struct session *session)
{
    const struct request *request = &session->request;
    if (json_is_array(session->message.json))
        add_character(session, session->replied ? ',' : '[');
    session->replied = true;
    struct evbuffer *out = outbox_tail(&session->outbox);
    rpc_write_head(out, session->id);
    if (request->error)
        rpc_write_error(out, request->error, request->answer);
    else if (request->durable)
        outbox_add_durable(&session->outbox, request->answer);
    else
        rpc_write_result(out, request->answer);
}

/* Messages and their requests */

static void end_message(struct session *session)
{
    if (session->replied && json_is_array(session->message.json))
        add_character(session, ']');
    if (session->replied)
        add_character(session, '\n');
    arena_clear(&session->arena);
    session->after_parsing = session->arena;
    session->message = (struct rpc_message){0};
    session->begun = 0;
    session->replied = false;
}

static void begin_message(struct session *session)
{
    const struct rpc_message *message = &session->message;
    session->after_parsing = session->arena;
    if (message->error) {
        refuse_message(session, message->error, message->reason);
        end_message(session);
    }
}

static void continue_request(struct session *session)
{
    struct request *request = &session->request;
    request_step *step = request->step;
    request->step = NULL;
    if (step)
        step(request);
    if (request->profile)
        profile_release(request->profile);
    request->profile = NULL;
    if (request->waiting)
        return;
    if (request->error)
        methods_failed(request);
    if (session->id)
        reply(session);
    request_clear(request);
    session->in_request = false;
    if (session->begun < json_array_size(session->message.json) && !session->abandoned)
        arena_rewind(&session->arena, session->after_parsing);
    else
        end_message(session);
}

static void begin_request(struct session *session)
{
    struct request *request = &session->request;
    request->service->counters.requests++;
    session->in_request = true;
    session->id = rpc_begin(request, &session->message, session->begun++);
    continue_request(session);
}

/* Lines */

static void parse_long_line(struct task *task, unsigned thread)
{
    (void)thread;
    struct session *session = CONTAINER_OF(task, struct session, parsing);
    char *line = must(evbuffer_pullup(session->long_line, -1));
    session->message = rpc_parse(line, evbuffer_get_length(session->long_line), &session->arena);
    evbuffer_drain(session->long_line, SIZE_MAX);
}

static void on_parsed(struct task *task)
{
    struct session *session = CONTAINER_OF(task, struct session, parsing);
    evbuffer_free(session->long_line);
    session->long_line = NULL;
    session->long_line_bytes = 0;
    begin_message(session);
    session->wake(session->context);
}

static void hand_over_line(struct session *session, size_t length)
{
    /* Only this thread can evict, so it makes the room. The parser refuses if there is none. */
    memory_available(MIN(length * PARSING_GROWTH, MAX_PARSED_BYTES), MEMORY_BULK);
    session->long_line = must(evbuffer_new());
    session->long_line_bytes = length;
    evbuffer_remove_buffer(session->input, session->long_line, length);
    session->parsing = (struct task){.work = parse_long_line, .done = on_parsed};
    pool_submit(session->request.service->helpers, &session->parsing);
}

static void parse_short_line(struct session *session, size_t length)
{
    char *line = must(evbuffer_pullup(session->input, (ev_ssize_t)length));
    session->message = rpc_parse(line, length, &session->arena);
    begin_message(session);
    evbuffer_drain(session->input, length);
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
    end_message(session);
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
        parse_short_line(session, length);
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
    methods_leave(&session->caller, session->request.service);
    return session->outbox.holds ? SESSION_WAITING : SESSION_FINISHED;
}

static enum session_state take_turn(struct session *session)
{
    const unsigned max_moves = 2 * TURN_REQUESTS; /* to take a line, and to serve it */
    size_t bytes_before = outbox_bytes(&session->outbox);
    for (unsigned moves = 0; !session->long_line && !session->request.waiting; moves++) {
        size_t bytes = outbox_bytes(&session->outbox);
        if (session->in_request)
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

size_t session_account(struct session *session)
{
    size_t bytes = evbuffer_get_length(session->input) + session->long_line_bytes +
                   session->after_parsing.bytes + outbox_bytes(&session->outbox);
    session->caller.user->buffered_bytes += bytes - session->charged;
    session->charged = bytes;
    return bytes;
}

/* The session as a whole */

static void on_resume(struct request *request)
{
    struct session *session = CONTAINER_OF(request, struct session, request);
    session->wake(session->context);
}

static void on_released(struct outbox *outbox)
{
    struct session *session = CONTAINER_OF(outbox, struct session, outbox);
    session->wake(session->context);
}

struct session *session_create(struct service *service, struct user *user, bool admin,
                               void (*wake)(void *context), void *context)
{
    struct session *session = NEW(struct session);
    session->caller = (struct caller){.user = user, .admin = admin};
    session->wake = wake;
    session->context = context;
    session->input = must(evbuffer_new());
    outbox_init(&session->outbox, service, on_released);
    session->request = (struct request){.service = service,
                                        .caller = &session->caller,
                                        .arena = &session->arena,
                                        .resume = on_resume};
    request_clear(&session->request);
    user->connections++;
    service->counters.connections++;
    return session;
}

void session_destroy(struct session *session)
{
    session->caller.user->connections--;
    session->caller.user->buffered_bytes -= session->charged;
    arena_clear(&session->arena);
    outbox_free(&session->outbox);
    evbuffer_free(session->input);
    free(session);
}

struct evbuffer *session_input(struct session *session)
{
    return session->input;
}

struct evbuffer *session_output(struct session *session)
{
    return session->outbox.ready;
}

void session_end_input(struct session *session)
{
    session->ended = true;
}

void session_abandon(struct session *session)
{
    session->ended = session->abandoned = true;
    evbuffer_drain(session->input, SIZE_MAX);
    session->scanned = 0;
}
