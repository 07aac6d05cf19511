/* Turns an address into a connection without blocking its caller past a deadline. */
#include "client/dial.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/address.h"
#include "base/descriptors.h"
#include "client/limits.h"
#include "client/socket.h"
#include "client/tcp.h"

struct client_dial {
    char *address;
    char *munge_socket;
    size_t reply_limit;
    bool has_thread;
    int wakeup;           /* an eventfd that the thread signals */
    atomic_bool one_left; /* of the owner and the thread: the second to let go frees the dial */

    /* The thread's outcome, which the owner reads once `finished` is set. */
    atomic_bool finished;
    struct client *client;
    struct client_error error;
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
    if (!dial || (dial->has_thread && !atomic_exchange(&dial->one_left, true)))
        return;
    if (dial->wakeup >= 0)
        close(dial->wakeup);
    client_destroy(dial->client);
    free(dial->munge_socket);
    free(dial->address);
    free(dial);
}

static void *dial_tcp(void *argument)
{
    struct client_dial *dial = argument;
    dial->client = client_tcp_connect(address_tcp_endpoint(dial->address), dial->munge_socket,
                                      dial->reply_limit, &dial->error);
    if (!dial->client && dial->error.kind == CLIENT_TIMEOUT)
        dial->error.kind = CLIENT_UNREACHABLE; /* waiting longer will not help */
    dial->finished = true;
    eventfd_write(dial->wakeup, 1);
    client_dial_destroy(dial);
    return NULL;
}

/* The thread blocks every signal: it takes none meant for the application, and no SIGPIPE. */
static bool start_thread(struct client_dial *dial)
{
    const char *munge_socket = getenv("QREMAP_MUNGE_SOCKET");
    if (munge_socket && *munge_socket && !(dial->munge_socket = strdup(munge_socket)))
        return false;
    dial->wakeup = descriptors_avoid_standard(eventfd(0, EFD_CLOEXEC));
    if (dial->wakeup < 0)
        return false;

    sigset_t all;
    sigset_t previous;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    dial->has_thread = true;
    if (pthread_create(&thread, NULL, dial_tcp, dial) == 0)
        pthread_detach(thread);
    else
        dial->has_thread = false;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return dial->has_thread;
}

struct client_dial *client_dial_create(const char *address, size_t reply_limit,
                                       struct client_error *error)
{
    bool is_tcp = address_tcp_endpoint(address) != NULL;
    struct client_dial *dial = malloc(sizeof *dial);
    if (dial)
        *dial = (struct client_dial){
            .address = strdup(address), .reply_limit = reply_limit, .wakeup = -1};
    if (!dial || !dial->address || (is_tcp && !start_thread(dial))) {
        client_fail(error, CLIENT_UNREACHABLE, "out of memory, descriptors or threads");
        client_dial_destroy(dial);
        return NULL;
    }
    return dial;
}

static int connect_unix(const char *path, double deadline, struct client_error *error)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = strlen(path);
    if (length == 0 || length >= sizeof address.sun_path) {
        client_fail(error, CLIENT_UNREACHABLE, "a socket's path must have 1 to %zu bytes",
                    sizeof address.sun_path - 1);
        return -1;
    }
    memcpy(address.sun_path, path, length + 1);
    return client_socket_connect((struct sockaddr *)&address, sizeof address, deadline, error);
}

struct client *client_dial_wait(struct client_dial *dial, double deadline,
                                struct client_error *error)
{
    if (!dial->has_thread) {
        int fd = connect_unix(dial->address, deadline, error);
        return fd < 0 ? NULL : client_create(fd, dial->reply_limit, error);
    }
    while (!dial->finished)
        if (!client_socket_wait(dial->wakeup, POLLIN, deadline, error))
            return NULL;
    struct client *client = dial->client;
    dial->client = NULL;
    if (!client)
        *error = dial->error;
    return client;
}

struct client *client_connect(const char *address, double deadline, struct client_error *error)
{
    struct client_dial *dial = client_dial_create(address, CLIENT_LONG_REPLY, error);
    struct client *client = dial ? client_dial_wait(dial, deadline, error) : NULL;
    client_dial_destroy(dial);
    return client;
}
