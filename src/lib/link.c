/* A connection to the daemon that mends itself without making its owner wait. */
#include "lib/link.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "client/dial.h"
#include "client/limits.h"
#include "client/private.h"
#include "lib/limits.h"
#include "lib/settings.h"
#include "lib/warning.h"

struct link {
    char *address;
    double timeout;
    const char *greeting;
    json_t *greeting_params;
    const char *consequence;
    struct private_daemon private; /* stands in, if no daemon could be reached at first */

    /* A link is pausing, then has a dial, then a client, and is up once it has a welcome too. */
    struct client_dial *dial;
    struct client *client;
    json_t *welcome;
    unsigned connections;
    double connected_at;
    double retry_at;
    double pause;

    /*
     * The seconds that the next call may wait. Waiting uses them up and they come back slowly, so
     * a daemon that always answers just in time cannot slow every step.
     */
    double allowance;
    double call_start;
    double call_end;

    bool warned;
    struct client_error error;
};

static const char *address_of(const struct link *link)
{
    return *link->private.address ? link->private.address : link->address;
}

static void warn_once(struct link *link)
{
    if (!link->warned)
        warning("cannot use the daemon at %s (%s); %s", address_of(link), link->error.message,
                link->consequence);
    link->warned = true;
}

static void disconnect(struct link *link)
{
    client_dial_destroy(link->dial);
    client_destroy(link->client);
    json_decref(link->welcome);
    link->dial = NULL;
    link->client = NULL;
    link->welcome = NULL;
}

static void back_off(struct link *link)
{
    double now = clock_now();
    /* Only a connection that lasted earns a prompt retry: a daemon may greet and then hang. */
    if (link->welcome && now - link->connected_at > LONGEST_RETRY)
        link->pause = FIRST_RETRY;
    link->retry_at = now + link->pause;
    link->pause = fmin(2 * link->pause, LONGEST_RETRY);
    disconnect(link);
    warn_once(link);
}

/* This and the next stage return false if the attempt has failed, not if it is just unfinished. */
static bool connect_and_greet(struct link *link, double deadline)
{
    private_daemon_poll(&link->private);
    link->client =
        client_dial(&link->dial, address_of(link), CLIENT_SHORT_REPLY, deadline, &link->error);
    if (!link->client)
        return link->error.kind == CLIENT_TIMEOUT;
    link->connected_at = clock_now();
    return client_send(link->client, link->greeting, json_incref(link->greeting_params), deadline,
                       &link->error);
}

static bool await_welcome(struct link *link, double deadline)
{
    link->welcome = client_receive(link->client, deadline, &link->error);
    /* A greeting that creates something has served its purpose if the thing is there. */
    if (!link->welcome && strcmp(link->error.cause, "exists") == 0)
        link->welcome = json_object();
    link->connections += link->welcome != NULL;
    link->allowance = link->timeout;
    return link->welcome || (link->error.kind == CLIENT_TIMEOUT &&
                             clock_now() < link->connected_at + GREETING_TIMEOUT);
}

static void advance(struct link *link, double deadline)
{
    if ((!link->client && !connect_and_greet(link, deadline)) ||
        (link->client && !await_welcome(link, deadline)))
        back_off(link);
}

static double disk_deadline(const struct link *link)
{
    return clock_now() + DISK_TIMEOUTS * link->timeout;
}

static void relay(const char *line)
{
    warning("%s", line);
}

static void connect_first(struct link *link)
{
    const char *database = private_daemon_database();
    double deadline = disk_deadline(link);
    if (database && !(connect_and_greet(link, deadline) && link->client)) {
        disconnect(link);
        if (!private_daemon_start(&link->private, database, "job",
                                  clock_now() + PRIVATE_START_SECONDS, &link->error))
            warning("cannot use the database %s (%s); %s", database, link->error.message,
                    link->consequence);
        link->warned = !*link->private.address;
        deadline = disk_deadline(link);
    }
    advance(link, deadline);
}

struct link *link_create(const struct qremap_options *options, const char *greeting, json_t *params,
                         const char *consequence)
{
    struct link *link = malloc(sizeof *link);
    if (!link) {
        json_decref(params);
        return NULL;
    }
    *link = (struct link){.address = strdup(client_address(options->socket)),
                          .timeout = environment_timeout(options->timeout),
                          .greeting = greeting,
                          .greeting_params = params,
                          .consequence = consequence,
                          .private.relay = relay,
                          .pause = FIRST_RETRY};
    if (!link->address) {
        link_destroy(link);
        return NULL;
    }
    connect_first(link);
    if (!link->welcome)
        warn_once(link);
    return link;
}

void link_destroy(struct link *link)
{
    if (!link)
        return;
    disconnect(link);
    private_daemon_stop(&link->private, clock_now() + PRIVATE_START_SECONDS);
    json_decref(link->greeting_params);
    free(link->address);
    free(link);
}

json_t *link_poll(struct link *link)
{
    if (!link->welcome && clock_now() >= link->retry_at)
        advance(link, 0);
    return link->welcome;
}

/* Returns the call's deadline. */
static double begin_call(struct link *link)
{
    link->call_start = clock_now();
    double earned = ALLOWANCE_PER_CALL * link->timeout +
                    ALLOWANCE_PER_WORK * (link->call_start - link->call_end);
    link->allowance = fmin(link->allowance + earned, link->timeout);
    return link->call_start + link->allowance;
}

static void end_call(struct link *link)
{
    link->call_end = clock_now();
    link->allowance = fmax(link->allowance - (link->call_end - link->call_start), 0);
}

bool link_notify(struct link *link, const char *method, json_t *params)
{
    if (!client_notify(link->client, method, params, begin_call(link), &link->error))
        back_off(link);
    end_call(link);
    return link->welcome != NULL;
}

json_t *link_call(struct link *link, const char *method, json_t *params)
{
    json_t *result = client_call(link->client, method, params, begin_call(link), &link->error);
    end_call(link);
    if (!result && link->error.kind != CLIENT_REFUSED)
        back_off(link);
    return result;
}

bool link_finish(struct link *link, const char *method, json_t *params)
{
    json_t *result = client_call(link->client, method, params, disk_deadline(link), &link->error);
    if (!result && !link->warned)
        warning("the daemon at %s did not confirm that it saved this job (%s)", address_of(link),
                link->error.message);
    json_decref(result);
    return result != NULL;
}

void link_drop(struct link *link, const char *nonsense)
{
    if (nonsense)
        client_fail(&link->error, CLIENT_NONSENSE, "%s", nonsense);
    if (link->welcome)
        back_off(link);
}

unsigned link_connections(const struct link *link)
{
    return link->connections;
}

const char *link_error(const struct link *link)
{
    return link->error.message;
}
