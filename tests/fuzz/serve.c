/* The daemon without its sockets, on a scratch database. */
#include "serve.h"

#include <assert.h>
#include <event2/event.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/rpc/parse.h"
#include "daemon/rpc/session.h"
#include "daemon/state/startup.h"

static void note_wake(evutil_socket_t fd, short what, void *woken)
{
    (void)fd, (void)what;
    *(bool *)woken = true;
}

static void parse_replies(struct evbuffer *output, json_t *replies)
{
    size_t length;
    for (char *line; (line = evbuffer_readln(output, &length, EVBUFFER_EOL_LF)); free(line)) {
        json_t *reply = json_loadb(line, length, JSON_ALLOW_NUL, NULL);
        assert(reply);
        json_array_append_new(replies, reply);
    }
}

/* One connection from start to end. Returns an array of its replies. */
static json_t *converse(const void *requests, size_t size)
{
    bool woken = false;
    struct event *turn = evtimer_new(service.base, note_wake, &woken);
    struct session session;
    session_init(&session, (struct caller){service_user(getuid()), .admin = true, .turn = turn});
    struct evbuffer *output = evbuffer_new();
    evbuffer_add(session.input, requests, size);
    session.ended = true;
    for (enum session_state state = SESSION_BUSY; state != SESSION_FINISHED; woken = false) {
        state = session_run(&session);
        evbuffer_add_buffer(output, session.outbox.ready);
        while (state == SESSION_WAITING && !woken)
            event_base_loop(service.base, EVLOOP_ONCE);
    }
    session_free(&session);
    event_free(turn);
    json_t *replies = json_array();
    parse_replies(output, replies);
    assert(evbuffer_get_length(output) == 0);
    evbuffer_free(output);
    return replies;
}

/* Steals `params`. The call must succeed. */
static json_t *call(const char *method, json_t *params)
{
    json_t *request =
        json_pack("{ss si ss so}", "jsonrpc", "2.0", "id", 1, "method", method, "params", params);
    char line[4096];
    json_t *replies = converse(line, json_dumpb(request, line, sizeof line, 0));
    json_t *result = json_incref(json_object_get(json_array_get(replies, 0), "result"));
    assert(result);
    json_decref(replies);
    json_decref(request);
    return result;
}

static void read_every_profile(void)
{
    json_t *list = call("profile.list", json_object()), *profile;
    size_t index;
    json_array_foreach (json_object_get(list, "profiles"), index, profile) {
        json_t *params = json_pack("{sO sO}", "profile", json_object_get(profile, "profile"),
                                   "owner", json_object_get(profile, "owner"));
        json_decref(call("profile.export", params));
    }
    json_decref(list);
    json_decref(call("job.list", json_object()));
}

static void start(const char *database)
{
    enum store_status status = service_start(database, NULL);
    assert(status == STORE_OK);
}

static void stop(void)
{
    enum store_status status = service_stop();
    assert(status == STORE_OK);
}

void serve_and_check(const void *requests, size_t size)
{
    char database[] = "/dev/shm/qremap-fuzz-XXXXXX";
    close(mkstemp(database));
    rpc_prepare_parser();
    service = (struct service){.base = event_base_new(), .settings = settings_defaults};
    start(database);
    json_decref(converse(requests, size));
    stop();

    start(database);
    read_every_profile();
    stop();
    event_base_free(service.base);
    unlink(database);
}
