/* Finds the daemon or database that the user means, and words its errors as what to do next. */
#include "ctl/link.h"

#include <errno.h>
#include <math.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/address.h"
#include "client/private.h"
#include "store/runs/version.h"

enum { LIVE_ANSWER_SECONDS = 1 }; /* for the daemon of a job to list it */

struct daemon_link {
    struct client *client;
    struct private_daemon daemon; /* one that serves `database`, if it has an address */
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
    return invocation->link && *invocation->link->daemon.address;
}

static const char *address_of(const struct invocation *invocation)
{
    return link_is_database(invocation) ? invocation->link->daemon.address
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

/* The XDG specification has relative paths ignored. */
struct path link_database(const struct invocation *invocation)
{
    const char *named = invocation_text(invocation, "database");
    if (named || (!invocation_flag(invocation, "user") && (named = private_daemon_database())))
        return path_absolute(named);
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (state && *state == '/')
        return path_format("%s/qremap/qremap.db", state);
    const struct passwd *user = home && *home ? NULL : getpwuid(getuid());
    home = user ? user->pw_dir : home;
    return path_absolute(path_format("%s/.local/state/qremap/qremap.db", home ? home : ".").text);
}

/* As for the libraries, QREMAP_DATABASE stands in for a socket that is not on this host. */
static bool means_database(const struct invocation *invocation)
{
    if (invocation_flag(invocation, "user") || invocation_text(invocation, "database"))
        return true;
    const char *address = client_address(NULL), *named = getenv("QREMAP_SOCKET");
    if (invocation_text(invocation, "socket") || address_tcp_endpoint(address) ||
        access(address, F_OK) == 0 || errno != ENOENT)
        return false;
    return private_daemon_database() ||
           (!(named && *named) &&
            version_exists(path_resolve(link_database(invocation).text).text));
}

static bool serve_database(struct invocation *invocation)
{
    struct daemon_link *link = invocation->link;
    link->database = path_resolve(link_database(invocation).text);
    const char *database = link->database.text;
    if (!invocation->creates_database && !version_exists(database))
        return invocation_fail(invocation, CTL_UNREACHABLE,
                               "there is no database %s; 'qremapctl run -- COMMAND' makes one",
                               database);
    struct client_error error;
    if (private_daemon_start(&link->daemon, database, "command", deadline(invocation), &error))
        return true;
    private_daemon_stop(&link->daemon, 0);
    return invocation_fail(invocation, CTL_UNREACHABLE, "%s: %s", database, error.message);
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
    json_auto_t *request = params ? json_copy(params) : json_object();
    bool wanted = true;
    for (bool asked = link_send(invocation, method, request); asked;) {
        json_auto_t *page = link_receive(invocation);
        /* The daemon makes the next page while this one is taken. */
        asked = wanted &&
                json_object_set(request, "cursor", json_object_get(page, "cursor")) == 0 &&
                link_send(invocation, method, request);
        json_object_del(page, "cursor");
        wanted = wanted && page && take(page, context);
    }
    return invocation->status == CTL_OK;
}

struct list {
    json_t *items;
    const char *key;
    size_t enough;
    bool whole; /* with a profile's memory and parameters: most of its size, and only for --json */
};

static bool extend_list(json_t *page, void *context)
{
    struct list *list = context;
    json_t *items = json_object_get(page, list->key);
    for (size_t i = 0; !list->whole && i < json_array_size(items); i++) {
        json_object_del(json_array_get(items, i), "memory");
        json_object_del(json_array_get(items, i), "parameters");
    }
    json_array_extend(list->items, items);
    return json_array_size(list->items) <= list->enough;
}

json_t *link_list(struct invocation *invocation, const char *method, json_t *params,
                  const char *key, size_t enough)
{
    struct list list = {json_array(), key, enough, invocation_flag(invocation, "json")};
    if (link_pages(invocation, method, params, extend_list, &list))
        return list.items;
    json_decref(list.items);
    return NULL;
}

/* The daemon may have ended or be on another host, so a failure means only that it shows none. */
static void add_live_jobs(json_t *jobs, const char *note_path, json_t *params)
{
    char socket[PATH_MAX] = "";
    FILE *note = fopen(note_path, "re");
    if (note) {
        socket[fread(socket, 1, sizeof socket - 1, note)] = '\0';
        fclose(note);
    }
    struct client_error error;
    double limit = clock_now() + LIVE_ANSWER_SECONDS;
    struct client *client = client_connect(socket, limit, &error);
    json_auto_t *page =
        client ? client_call(client, "job.list", json_incref(params), limit, &error) : NULL;
    json_array_extend(jobs, json_object_get(page, "jobs"));
    client_destroy(client);
}

json_t *link_jobs(struct invocation *invocation, json_t *params, size_t enough)
{
    json_t *stored = link_list(invocation, "job.list", params, "jobs", enough);
    if (!stored || !link_is_database(invocation))
        return stored;
    json_t *jobs = json_array();
    json_auto_t *live = json_copy(params);
    json_object_set_new(live, "live", json_true());
    const char *database = invocation->link->database.text;
    struct listing notes;
    listing_open(&notes, runs_folder(database), "*.socket");
    for (int i = notes.count; i-- > 0;)
        add_live_jobs(jobs, runs_file(database, notes.entries[i]->d_name, ""), live);
    listing_close(&notes);
    json_array_extend(jobs, stored);
    json_decref(stored);
    return jobs;
}

void link_close(struct invocation *invocation)
{
    struct daemon_link *link = invocation->link;
    if (!link)
        return;
    client_destroy(link->client);
    if (!private_daemon_stop(&link->daemon, INFINITY))
        invocation_fail(invocation, CTL_UNHEALTHY, "%s may lack the latest changes",
                        link->database.text);
    free(link);
    invocation->link = NULL;
}
