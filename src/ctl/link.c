/* Finds the daemon or database that the user means, and words its errors as what to do next. */
#include "ctl/link.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client/client.h"
#include "ctl/run/database.h"
#include "ctl/run/private_daemon.h"

enum { RUN_ANSWER_SECONDS = 1 }; /* for a run's daemon to list its jobs */

struct daemon_link {
    struct client *client;
    struct private_daemon *daemon; /* NULL unless one serves `database` */
    struct path database;
};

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

static double deadline(const struct invocation *invocation)
{
    return clock_now() + invocation_number(invocation, "timeout", CTL_ANSWER_SECONDS);
}

static bool report_refusal(struct invocation *invocation, const struct client_error *error)
{
    for (size_t i = 0; i < COUNT(refusals); i++)
        if (strcmp(error->cause, refusals[i].cause) == 0)
            return invocation_fail(invocation, refusals[i].status, "%s%s", error->message,
                                   refusals[i].advice);
    return invocation_fail(invocation, CTL_FAILED, "%s", error->message);
}

bool link_is_database(const struct invocation *invocation)
{
    return invocation->link && invocation->link->daemon;
}

static const char *address_of(const struct invocation *invocation)
{
    return link_is_database(invocation) ? private_daemon_socket(invocation->link->daemon)
                                        : client_address(invocation_text(invocation, "socket"));
}

static bool report(struct invocation *invocation, const struct client_error *error)
{
    const char *address = address_of(invocation);
    if (error->kind == CLIENT_REFUSED)
        return report_refusal(invocation, error);
    if (error->kind == CLIENT_DENIED)
        return invocation_fail(invocation, CTL_DENIED,
                               "%s: %s; check that munged runs here, with the daemon's key",
                               address, error->message);
    if (error->kind == CLIENT_TIMEOUT)
        return invocation_fail(invocation, CTL_UNREACHABLE,
                               "no answer from %s: %s; see the daemon's log, or raise --timeout",
                               address, error->message);
    if (strchr(address, ':') && !strchr(address, '/'))
        return invocation_fail(invocation, CTL_UNREACHABLE,
                               "no daemon at the path %s: %s; for a host, write tcp://%s", address,
                               error->message, address);
    return invocation_fail(invocation, CTL_UNREACHABLE,
                           "no daemon at %s: %s; start qremapd, name another with --socket, or add "
                           "--user for what 'qremapctl run' has learned",
                           address, error->message);
}

static bool is_missing(const char *path)
{
    return access(path, F_OK) != 0 && errno == ENOENT;
}

static bool means_database(const struct invocation *invocation)
{
    if (invocation_flag(invocation, "user") || invocation_text(invocation, "database"))
        return true;
    const char *named = getenv("QREMAP_SOCKET");
    if (invocation_text(invocation, "socket") || (named && *named) ||
        !is_missing(client_address(NULL)))
        return false;
    struct path own;
    return database_find(&own, NULL) && database_exists(&own);
}

static bool serve_database(struct invocation *invocation)
{
    struct daemon_link *link = invocation->link;
    struct path *database = &link->database;
    bool found = database_find(database, invocation_text(invocation, "database"));
    if (found && !invocation->creates_database && !database_exists(database))
        return invocation_fail(invocation, CTL_UNREACHABLE,
                               "there is no database %s; 'qremapctl run -- COMMAND' makes one",
                               database->text);
    if (found && (database_exists(database) || database_create(database))) {
        database_merge(database, MERGE_AT_START);
        link->daemon = private_daemon_create();
        if (link->daemon &&
            private_daemon_start(link->daemon, database->text, false, deadline(invocation)))
            return true;
    }
    private_daemon_destroy(link->daemon);
    link->daemon = NULL;
    invocation->status = CTL_UNREACHABLE;
    return false;
}

static bool connect_link(struct invocation *invocation)
{
    if (!(invocation->link = calloc(1, sizeof *invocation->link)))
        return invocation_fail(invocation, CTL_FAILED, "out of memory");
    if (means_database(invocation) && !serve_database(invocation))
        return false;
    struct client_error error;
    invocation->link->client = client_connect(address_of(invocation), deadline(invocation), &error);
    return invocation->link->client || report(invocation, &error);
}

bool link_send(struct invocation *invocation, const char *method, json_t *params)
{
    if (invocation->status != CTL_OK || (!invocation->link && !connect_link(invocation)))
        return false;
    struct client_error error;
    return client_send(invocation->link->client, method, json_incref(params), deadline(invocation),
                       &error) ||
           report(invocation, &error);
}

json_t *link_receive(struct invocation *invocation)
{
    if (invocation->status != CTL_OK)
        return NULL;
    struct client_error error;
    json_t *result = client_receive(invocation->link->client, deadline(invocation), &error);
    if (!result)
        report(invocation, &error);
    return result;
}

json_t *link_call(struct invocation *invocation, const char *method, json_t *params)
{
    return link_send(invocation, method, params) ? link_receive(invocation) : NULL;
}

bool link_pages(struct invocation *invocation, const char *method, json_t *params,
                bool (*take)(json_t *page, void *context), void *context)
{
    json_t *request = params ? json_copy(params) : json_object();
    bool wanted = true;
    for (bool asked = link_send(invocation, method, request); asked;) {
        json_t *page = link_receive(invocation);
        /* The daemon makes the next page while this one is taken. */
        asked = wanted &&
                json_object_set(request, "cursor", json_object_get(page, "cursor")) == 0 &&
                link_send(invocation, method, request);
        json_object_del(page, "cursor");
        wanted = wanted && page && take(page, context);
        json_decref(page);
    }
    json_decref(request);
    return invocation->status == CTL_OK;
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

json_t *link_list(struct invocation *invocation, const char *method, json_t *params,
                  const char *key, size_t enough)
{
    struct list list = {json_array(), key, enough};
    if (link_pages(invocation, method, params, extend_list, &list))
        return list.items;
    json_decref(list.items);
    return NULL;
}

/* A run's daemon may end at any moment, so a failure only means that it has nothing to show. */
static void add_jobs_of_run(json_t *jobs, const char *socket, json_t *params)
{
    struct client_error error;
    double limit = clock_now() + RUN_ANSWER_SECONDS;
    struct client *client = client_connect(socket, limit, &error);
    json_t *page =
        client ? client_call(client, "job.list", json_incref(params), limit, &error) : NULL;
    json_array_extend(jobs, json_object_get(page, "jobs"));
    json_decref(page);
    client_destroy(client);
}

json_t *link_jobs(struct invocation *invocation, json_t *params, size_t enough)
{
    json_t *stored = link_list(invocation, "job.list", params, "jobs", enough);
    if (!stored || !link_is_database(invocation))
        return stored;
    json_t *jobs = json_array();
    json_t *live = json_copy(params);
    json_t *sockets = database_run_sockets(&invocation->link->database);
    json_object_set_new(live, "live", json_true());
    for (size_t i = 0; i < json_array_size(sockets); i++)
        add_jobs_of_run(jobs, json_string_value(json_array_get(sockets, i)), live);
    json_array_extend(jobs, stored);
    json_decref(sockets);
    json_decref(live);
    json_decref(stored);
    return jobs;
}

/* What a command has changed goes into the file at once, for whoever copies it next. */
static void close_database(struct invocation *invocation, struct daemon_link *link)
{
    if (!private_daemon_stop(link->daemon))
        invocation_fail(invocation, CTL_UNHEALTHY, "%s may lack the latest changes",
                        link->database.text);
    bool changed = merge_awaits_run(link->database.text, private_daemon_run(link->daemon));
    database_merge(&link->database, changed ? MERGE_NOW : MERGE_AT_END);
    private_daemon_destroy(link->daemon);
}

void link_close(struct invocation *invocation)
{
    struct daemon_link *link = invocation->link;
    if (!link)
        return;
    client_destroy(link->client);
    if (link->daemon)
        close_database(invocation, link);
    free(link);
    invocation->link = NULL;
}
