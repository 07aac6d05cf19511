/* Finds the daemon or database that the user means, and words its errors as what to do next. */
#include "ctl/link.h"

#include <errno.h>
#include <math.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

#include "base/address.h"
#include "client/private.h"
#include "ctl/arguments.h"
#include "output/text.h"
#include "store/runs/version.h"

enum { LIVE_ANSWER_SECONDS = 1 }; /* for the daemon of a job to list it */

static struct client *client;
static bool awaits_reply;

static struct private_daemon own_daemon; /* serves `database`, if it has an address */
static struct path database;

static const char *blamed_path;
static unsigned long blamed_line;

/* By the `data.kind` of the daemon's error. */
static const struct refusal {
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
    {NULL, CTL_FAILED, ""},
};

static double deadline(void)
{
    return clock_now() + arguments.timeout;
}

bool link_is_database(void)
{
    return *own_daemon.address;
}

static const char *address(void)
{
    return link_is_database() ? own_daemon.address : client_address(arguments.socket);
}

static enum ctl_status report(const struct client_error *error)
{
    if (error->kind == CLIENT_REFUSED) {
        const struct refusal *refusal = refusals;
        while (refusal->cause && strcmp(error->cause, refusal->cause) != 0)
            refusal++;
        text_error("%s%s", error->message, refusal->advice);
        return refusal->status;
    }
    if (error->kind == CLIENT_DENIED)
        text_error("%s: %s; check that munged runs here, with the daemon's key", address(),
                   error->message);
    else if (error->kind == CLIENT_TIMEOUT)
        text_error("no answer from %s: %s; see the daemon's log, or raise --timeout", address(),
                   error->message);
    else if (strchr(address(), ':') && !strchr(address(), '/'))
        text_error("no daemon at the path %s: %s; for a host, write tcp://%s", address(),
                   error->message, address());
    else
        text_error("no daemon at %s: %s; start qremapd, name another with --socket, or add "
                   "--user for what 'qremapctl run' has learned",
                   address(), error->message);
    return error->kind == CLIENT_DENIED ? CTL_DENIED : CTL_UNREACHABLE;
}

void link_blame(const char *path, unsigned long line)
{
    blamed_path = path;
    blamed_line = line;
}

static _Noreturn void fail(const struct client_error *error)
{
    enum ctl_status status = report(error);
    if (blamed_line > 0)
        text_error("%s:%lu: stopped here; nothing was imported", blamed_path, blamed_line);
    /* A bad parameter is then the file's fault, not the command line's. */
    quick_exit(blamed_path && status == CTL_USAGE ? CTL_FAILED : (int)status);
}

/* The XDG specification has relative paths ignored. */
struct path link_database(void)
{
    const char *named = arguments.database;
    if (named || (!arguments.user && (named = private_daemon_database())))
        return path_absolute(named);
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (state && *state == '/')
        return path_format("%s/qremap/qremap.db", state);
    const struct passwd *user = home && *home ? NULL : getpwuid(getuid());
    home = user ? user->pw_dir : home;
    return path_absolute(path_format("%s/.local/state/qremap/qremap.db", home ? home : ".").text);
}

/* As for the libraries, QREMAP_DATABASE stands in for a socket that is not on this host. */
static bool means_database(void)
{
    if (arguments.user || arguments.database)
        return true;
    if (arguments.socket || address_tcp_endpoint(address()) || access(address(), F_OK) == 0 ||
        errno != ENOENT)
        return false;
    const char *named = getenv("QREMAP_SOCKET");
    return private_daemon_database() ||
           (!(named && *named) && version_exists(path_resolve(link_database().text).text));
}

static void close_after_failure(void)
{
    link_close();
}

static void serve_database(void)
{
    at_quick_exit(close_after_failure);
    database = path_resolve(link_database().text);
    if (!arguments.creates_database && !version_exists(database.text))
        fatal_with(CTL_UNREACHABLE, "there is no database %s; 'qremapctl run -- COMMAND' makes one",
                   database.text);
    struct client_error error;
    if (!private_daemon_start(&own_daemon, database.text, "command", deadline(), &error)) {
        private_daemon_stop(&own_daemon, 0);
        fatal_with(CTL_UNREACHABLE, "%s: %s", database.text, error.message);
    }
}

void link_send(const char *method, json_t *params)
{
    struct client_error error;
    if (!client && means_database())
        serve_database();
    if (!client)
        client = client_connect(address(), deadline(), &error);
    if (!client || !client_send(client, method, json_incref(params), deadline(), &error))
        fail(&error);
    awaits_reply = true;
}

json_t *link_receive(void)
{
    struct client_error error;
    json_t *result = client_receive(client, deadline(), &error);
    if (!result)
        fail(&error);
    awaits_reply = false;
    return result;
}

json_t *link_call(const char *method, json_t *params)
{
    link_send(method, params);
    return link_receive();
}

bool link_next_page(json_t **page, const char *method, json_t *params)
{
    if (!*page)
        link_send(method, params);
    json_decref(*page);
    *page = awaits_reply ? link_receive() : NULL;
    /* The daemon makes the next page while the caller works on this one. */
    json_auto_t *request = json_copy(params);
    if (json_object_set(request, "cursor", json_object_get(*page, "cursor")) == 0)
        link_send(method, request);
    json_object_del(*page, "cursor");
    return *page;
}

json_t *link_list(const char *method, json_t *params, const char *key, size_t enough)
{
    json_t *list = json_array();
    json_auto_t *page = NULL;
    while (json_array_size(list) <= enough && link_next_page(&page, method, params)) {
        json_t *items = json_object_get(page, key);
        /* These are most of a profile's size, and only --json shows them. */
        for (size_t i = 0; !arguments.json && i < json_array_size(items); i++) {
            json_object_del(json_array_get(items, i), "memory");
            json_object_del(json_array_get(items, i), "parameters");
        }
        json_array_extend(list, items);
    }
    if (awaits_reply)
        json_decref(link_receive());
    return list;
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
    struct client *other = client_connect(socket, limit, &error);
    json_auto_t *page =
        other ? client_call(other, "job.list", json_incref(params), limit, &error) : NULL;
    json_array_extend(jobs, json_object_get(page, "jobs"));
    client_destroy(other);
}

json_t *link_jobs(json_t *params, size_t enough)
{
    json_t *stored = link_list("job.list", params, "jobs", enough);
    if (!link_is_database())
        return stored;
    json_t *jobs = json_array();
    json_auto_t *live = json_copy(params);
    json_object_set_new(live, "live", json_true());
    struct listing notes;
    listing_open(&notes, runs_folder(database.text), "*.socket");
    for (int i = notes.count; i-- > 0;)
        add_live_jobs(jobs, runs_file(database.text, notes.entries[i]->d_name, ""), live);
    listing_close(&notes);
    json_array_extend(jobs, stored);
    json_decref(stored);
    return jobs;
}

bool link_close(void)
{
    client_destroy(client);
    client = NULL;
    bool saved = private_daemon_stop(&own_daemon, INFINITY);
    if (!saved)
        text_error("%s may lack the latest changes", database.text);
    return saved;
}
