/* Finds the daemon or database that the user means, and words its errors as what to do next. */
#include "ctl/link.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client/client.h"
#include "ctl/run/private_daemon.h"
#include "ctl/run/userdb.h"

/* By the `data.kind` of the daemon's error. */
static const struct {
    const char *cause;
    enum ctl_status status;
    const char *advice;
} refusals[] = {
    {"parameter", CTL_USAGE, ""},
    {"not_found", CTL_NOT_FOUND, "; see 'qremapctl profiles'; another user's needs --owner"},
    {"exists", CTL_FAILED, "; choose another name, delete it first, or import with --replace"},
    {"method", CTL_FAILED, "; the daemon may be older than this qremapctl"},
    {"denied", CTL_DENIED, "; the admins are root and the daemon's user"},
    {"limit", CTL_DENIED, "; 'qremapctl status' shows your limits, and qremapd.conf sets them"},
    {"store", CTL_UNHEALTHY, "; see 'qremapctl status' and the daemon's log"},
    {"unsaved", CTL_UNHEALTHY, "; see 'qremapctl status' and the daemon's log"},
};

static double deadline(const struct session *session)
{
    return client_now() + session_number(session, "timeout", CTL_ANSWER_SECONDS);
}

static bool report_refusal(struct session *session, const struct client_error *error)
{
    for (size_t i = 0; i < COUNT(refusals); i++)
        if (strcmp(error->cause, refusals[i].cause) == 0)
            return session_fail(session, refusals[i].status, "%s%s", error->message,
                                refusals[i].advice);
    return session_fail(session, CTL_FAILED, "%s", error->message);
}

static bool report(struct session *session, const struct client_error *error)
{
    const char *address = session->daemon ? private_daemon_socket(session->daemon)
                                          : client_address(session_text(session, "socket"));
    if (error->kind == CLIENT_REFUSED)
        return report_refusal(session, error);
    if (error->kind == CLIENT_DENIED)
        return session_fail(session, CTL_DENIED,
                            "%s: %s; check that munged runs here, with the daemon's key", address,
                            error->message);
    if (error->kind == CLIENT_TIMEOUT)
        return session_fail(session, CTL_UNREACHABLE,
                            "no answer from %s: %s; see the daemon's log, or raise --timeout",
                            address, error->message);
    if (strchr(address, ':') && !strchr(address, '/'))
        return session_fail(session, CTL_UNREACHABLE,
                            "no daemon at the path %s: %s; for a host, write tcp://%s", address,
                            error->message, address);
    return session_fail(session, CTL_UNREACHABLE,
                        "no daemon at %s: %s; start qremapd, name another with --socket, or add "
                        "--user for what 'qremapctl run' has learned",
                        address, error->message);
}

static bool is_missing(const char *path)
{
    return access(path, F_OK) != 0 && errno == ENOENT;
}

static bool means_database(const struct session *session)
{
    if (session_flag(session, "user") || session_text(session, "database"))
        return true;
    const char *named = getenv("QREMAP_SOCKET");
    if (session_text(session, "socket") || (named && *named) || !is_missing(client_address(NULL)))
        return false;
    struct userdb *own = userdb_create(NULL);
    bool exists = own && userdb_exists(own);
    userdb_destroy(own);
    return exists;
}

static bool serve_database(struct session *session)
{
    struct userdb *userdb = session->userdb = userdb_create(session_text(session, "database"));
    if (userdb && !session->creates_database && !userdb_exists(userdb))
        return session_fail(session, CTL_UNREACHABLE,
                            "there is no database %s; 'qremapctl run -- COMMAND' makes one",
                            userdb->path);
    if (userdb && (userdb_exists(userdb) || userdb_make_folders(userdb)) &&
        userdb_acquire(userdb, deadline(session))) {
        session->daemon = private_daemon_create();
        if (session->daemon &&
            private_daemon_start(session->daemon, userdb->path, deadline(session)))
            return true;
    }
    session->status = CTL_UNREACHABLE;
    return false;
}

static bool connect_session(struct session *session)
{
    if (means_database(session) && !serve_database(session))
        return false;
    const char *address =
        session->daemon ? private_daemon_socket(session->daemon) : session_text(session, "socket");
    struct client_error error;
    session->client = client_connect(client_address(address), deadline(session), &error);
    return session->client || report(session, &error);
}

bool link_send(struct session *session, const char *method, json_t *params)
{
    if (session->status != CTL_OK || (!session->client && !connect_session(session)))
        return false;
    struct client_error error;
    return client_send(session->client, method, json_incref(params), deadline(session), &error) ||
           report(session, &error);
}

json_t *link_receive(struct session *session)
{
    if (session->status != CTL_OK)
        return NULL;
    struct client_error error;
    json_t *result = client_receive(session->client, deadline(session), &error);
    if (!result)
        report(session, &error);
    return result;
}

json_t *link_call(struct session *session, const char *method, json_t *params)
{
    return link_send(session, method, params) ? link_receive(session) : NULL;
}

bool link_pages(struct session *session, const char *method, json_t *params,
                bool (*take)(json_t *page, void *context), void *context)
{
    json_t *request = params ? json_copy(params) : json_object();
    bool wanted = true;
    for (bool asked = link_send(session, method, request); asked;) {
        json_t *page = link_receive(session);
        /* The daemon makes the next page while this one is taken. */
        asked = wanted &&
                json_object_set(request, "cursor", json_object_get(page, "cursor")) == 0 &&
                link_send(session, method, request);
        json_object_del(page, "cursor");
        wanted = wanted && page && take(page, context);
        json_decref(page);
    }
    json_decref(request);
    return session->status == CTL_OK;
}

struct list {
    json_t *items;
    const char *key;
    size_t enough;
};

static bool extend_list(json_t *page, void *context)
{
    struct list *list = context;
    json_array_extend(list->items, json_object_get(page, list->key));
    return json_array_size(list->items) <= list->enough;
}

json_t *link_list(struct session *session, const char *method, json_t *params, const char *key,
                  size_t enough)
{
    struct list list = {json_array(), key, enough};
    if (link_pages(session, method, params, extend_list, &list))
        return list.items;
    json_decref(list.items);
    return NULL;
}

/* A run's daemon may end at any moment, so a failure only means that it has nothing to show. */
static void add_jobs_of_run(json_t *jobs, const char *socket, json_t *params)
{
    struct client_error error;
    double limit = client_now() + CTL_RUN_ANSWER_SECONDS;
    struct client *client = client_connect(socket, limit, &error);
    json_t *page =
        client ? client_call(client, "job.list", json_incref(params), limit, &error) : NULL;
    json_array_extend(jobs, json_object_get(page, "jobs"));
    json_decref(page);
    client_destroy(client);
}

json_t *link_jobs(struct session *session, json_t *params, size_t enough)
{
    json_t *stored = link_list(session, "job.list", params, "jobs", enough);
    if (!stored || !session->userdb)
        return stored;
    json_t *jobs = json_array();
    json_t *live = json_copy(params);
    json_t *sockets = userdb_run_sockets(session->userdb);
    json_object_set_new(live, "live", json_true());
    for (size_t i = 0; i < json_array_size(sockets); i++)
        add_jobs_of_run(jobs, json_string_value(json_array_get(sockets, i)), live);
    json_array_extend(jobs, stored);
    json_decref(sockets);
    json_decref(live);
    json_decref(stored);
    return jobs;
}

void link_close(struct session *session)
{
    client_destroy(session->client);
    if (session->daemon && !private_daemon_stop(session->daemon))
        session_fail(session, CTL_UNHEALTHY, "%s may lack the latest changes",
                     session->userdb->path);
    private_daemon_destroy(session->daemon);
    userdb_destroy(session->userdb);
    session->client = NULL;
    session->daemon = NULL;
    session->userdb = NULL;
}
