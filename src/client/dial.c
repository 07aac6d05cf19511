/* Turns an address into a connection without blocking its caller past a deadline. */
#include "client/dial.h"

#include <limits.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/un.h>

#include "base/address.h"
#include "base/descriptors.h"
#include "client/limits.h"
#include "client/socket.h"
#include "client/tcp.h"

struct client_dial {
    size_t reply_limit;
    atomic_int holders;    /* the owner and the thread: the last to let go frees the dial */
    int finished;          /* an eventfd that the thread signals */
    struct client *client; /* with `error`, the thread's outcome */
    struct client_error error;
    char munge_socket[PATH_MAX];
    char endpoint[];
};

const char *client_address(const char *requested)
{
    const char *from_environment = getenv("QREMAP_SOCKET");
    if (requested)
        return requested;
    return from_environment && *from_environment ? from_environment : QREMAP_SYSTEM_SOCKET;
}

void client_dial_destroy(struct client_dial *dial)
{
    if (!dial || --dial->holders > 0)
        return;
    close(dial->finished);
    client_destroy(dial->client);
    free(dial);
}

static void *dial_tcp(void *argument)
{
    struct client_dial *dial = argument;
    pthread_detach(pthread_self());
    dial->client =
        client_tcp_connect(dial->endpoint, dial->munge_socket, dial->reply_limit, &dial->error);
    if (dial->error.kind == CLIENT_TIMEOUT)
        dial->error.kind = CLIENT_UNREACHABLE; /* waiting longer will not help */
    eventfd_write(dial->finished, 1);
    client_dial_destroy(dial);
    return NULL;
}

static struct client_dial *start_tcp(const char *endpoint, size_t reply_limit)
{
    const char *munge_socket = getenv("QREMAP_MUNGE_SOCKET");
    struct client_dial *dial = malloc(sizeof *dial + strlen(endpoint) + 1);
    if (!dial)
        return NULL;
    *dial = (struct client_dial){reply_limit, .holders = 2};
    memcpy(dial->endpoint, endpoint, strlen(endpoint) + 1);
    snprintf(dial->munge_socket, PATH_MAX, "%s", munge_socket ? munge_socket : "");
    dial->finished = descriptors_avoid_standard(eventfd(0, EFD_CLOEXEC));
    if (dial->finished >= 0 && client_start_thread(&(pthread_t){0}, dial_tcp, dial))
        return dial;
    close(dial->finished);
    free(dial);
    return NULL;
}

static int connect_unix(const char *path, double deadline, struct client_error *error)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (*path && memccpy(address.sun_path, path, '\0', sizeof address.sun_path))
        return client_socket_connect((struct sockaddr *)&address, sizeof address, deadline, error);
    client_fail(error, CLIENT_UNREACHABLE, "a socket's path must have 1 to %zu bytes",
                sizeof address.sun_path - 1);
    return -1;
}

struct client *client_dial(struct client_dial **dial, const char *address, size_t reply_limit,
                           double deadline, struct client_error *error)
{
    const char *endpoint = address_tcp_endpoint(address);
    if (!endpoint)
        return client_create(connect_unix(address, deadline, error), reply_limit, error);
    if (!*dial && !(*dial = start_tcp(endpoint, reply_limit)))
        client_fail(error, CLIENT_UNREACHABLE, "out of memory, descriptors or threads");
    if (!*dial || !client_socket_wait((*dial)->finished, POLLIN, deadline, error))
        return NULL;
    eventfd_read((*dial)->finished, &(eventfd_t){0});
    struct client *client = (*dial)->client;
    (*dial)->client = NULL;
    *error = (*dial)->error;
    return client;
}

struct client *client_connect(const char *address, double deadline, struct client_error *error)
{
    struct client_dial *dial = NULL;
    struct client *client = client_dial(&dial, address, CLIENT_LONG_REPLY, deadline, error);
    client_dial_destroy(dial);
    return client;
}
