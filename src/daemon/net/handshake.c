/* Sends the challenge, reads one line, and has a thread check the credential in it. */
#include "daemon/net/handshake.h"

#include <errno.h>
#include <inttypes.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>
#include <utlist.h>

#include "daemon/limits.h"
#include "daemon/net/connection.h"
#include "daemon/net/credential.h"
#include "daemon/rpc/rpc.h"
#include "daemon/util.h"

#define PAYLOAD_PREFIX "qremap:"

enum { NONCE_DIGITS = 32, KEEPALIVE_PROBES = 4 };

struct handshakes {
    struct clients *clients;
    struct pool *pool;
    struct handshake *pending; /* oldest first */
    uint64_t count;            /* of those */
    uint64_t checking;         /* given to the pool, whether still pending or not */
};

struct handshake {
    struct handshakes *all;
    int fd;
    struct event *readable;
    struct event *deadline;
    char payload[sizeof PAYLOAD_PREFIX + NONCE_DIGITS];
    char bytes[MAX_HANDSHAKE_BYTES];
    size_t count;
    size_t line_length;
    json_t *message;
    struct handshake *prev, *next;

    /* For the thread */
    struct task task;
    bool checking;
    atomic_bool over; /* the socket is gone */
    char munge_socket[SETTINGS_TEXT_SIZE];
    const char *credential;
    const char *refusal;
    int64_t uid;
};

/* Leaves the socket to the caller. */
static void finish(struct handshake *handshake)
{
    if (!atomic_exchange(&handshake->over, true)) {
        event_free(handshake->readable);
        event_free(handshake->deadline);
        DL_DELETE(handshake->all->pending, handshake);
        handshake->all->count--;
    }
    if (!handshake->checking) {
        json_decref(handshake->message);
        free(handshake);
    }
}

static void name_peer(int fd, char host[NI_MAXHOST])
{
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    if (getpeername(fd, (struct sockaddr *)&address, &size) != 0 ||
        getnameinfo((struct sockaddr *)&address, size, host, NI_MAXHOST, NULL, 0, NI_NUMERICHOST))
        snprintf(host, NI_MAXHOST, "a peer that has gone");
}

static void refuse(struct handshake *handshake, const char *reason)
{
    struct clients *clients = handshake->all->clients;
    int fd = handshake->fd;
    char host[NI_MAXHOST], message[STORE_ERROR_SIZE];
    name_peer(fd, host);
    snprintf(message, sizeof message, "authentication failed: %s", reason);
    log_warning("%s: %s", host, message);
    clients->service->counters.authentication_failures++;
    rpc_send_error(fd, handshake->message, ERROR_DENIED, message);
    finish(handshake);
    clients_close(clients, fd);
}

/* The socket's buffer is empty so far, so the reply fits. */
static void let_in(struct handshake *handshake)
{
    rpc_send_result(handshake->fd, handshake->message,
                    json_pack("{sI}", "uid", (json_int_t)handshake->uid));
    connection_open(handshake->all->clients, handshake->fd, (struct peer){.uid = handshake->uid},
                    handshake->bytes + handshake->line_length,
                    handshake->count - handshake->line_length);
    finish(handshake);
}

static void check_credential(struct task *task, unsigned thread)
{
    (void)thread;
    struct handshake *handshake = CONTAINER_OF(task, struct handshake, task);
    if (!atomic_load(&handshake->over))
        handshake->refusal = credential_check(handshake->munge_socket, handshake->credential,
                                              handshake->payload, &handshake->uid);
}

static void on_checked(struct task *task)
{
    struct handshake *handshake = CONTAINER_OF(task, struct handshake, task);
    handshake->checking = false;
    handshake->all->checking--;
    if (atomic_load(&handshake->over))
        finish(handshake);
    else if (handshake->refusal)
        refuse(handshake, handshake->refusal);
    else
        let_in(handshake);
}

static void take_line(struct handshake *handshake)
{
    struct handshakes *all = handshake->all;
    const char *version, *method;
    handshake->message =
        json_loadb(handshake->bytes, handshake->line_length, JSON_REJECT_DUPLICATES, NULL);
    if (json_unpack(handshake->message, "{ss ss s{ss}}", "jsonrpc", &version, "method", &method,
                    "params", "credential", &handshake->credential) != 0 ||
        strcmp(version, "2.0") != 0 || strcmp(method, "authenticate") != 0) {
        refuse(handshake, "the first request must be authenticate, with a MUNGE credential");
        return;
    }
    if (all->checking >= MAX_HANDSHAKES) {
        refuse(handshake, "munged is not keeping up");
        return;
    }
    event_del(handshake->readable);
    memcpy(handshake->munge_socket, all->clients->service->settings.munge_socket,
           SETTINGS_TEXT_SIZE);
    handshake->checking = true;
    all->checking++;
    handshake->task = (struct task){.work = check_credential, .done = on_checked};
    pool_submit(all->pool, &handshake->task);
}

static void on_readable(evutil_socket_t fd, short what, void *argument)
{
    (void)what;
    struct handshake *handshake = argument;
    char *fresh = handshake->bytes + handshake->count;
    ssize_t count = read(fd, fresh, sizeof handshake->bytes - handshake->count);
    if (count < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    if (count <= 0) {
        refuse(handshake, "the peer left without a credential");
        return;
    }
    handshake->count += (size_t)count;
    const char *end = memchr(fresh, '\n', (size_t)count);
    if (end) {
        handshake->line_length = (size_t)(end + 1 - handshake->bytes);
        take_line(handshake);
    } else if (handshake->count == sizeof handshake->bytes) {
        refuse(handshake, "the first line is too long");
    }
}

static void on_deadline(evutil_socket_t fd, short what, void *argument)
{
    (void)fd, (void)what;
    struct handshake *handshake = argument;
    refuse(handshake, handshake->checking ? "munged timed out" : "the peer timed out");
}

static void set_option(int fd, int level, int name, uint64_t value)
{
    setsockopt(fd, level, name, &(int){value ? (int)value : 1}, sizeof(int));
}

/* The kernel finds a cut link, so a job may be quiet for as long as it likes at no cost to us. */
static void tune_socket(int fd, uint64_t timeout)
{
    set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, timeout / 2);
    set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, timeout / 2 / KEEPALIVE_PROBES);
    set_option(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, timeout * 1000);
}

static bool send_challenge(struct handshake *handshake)
{
    uint64_t nonce[2];
    if (getrandom(nonce, sizeof nonce, 0) != sizeof nonce)
        return false;
    snprintf(handshake->payload, sizeof handshake->payload,
             PAYLOAD_PREFIX "%016" PRIx64 "%016" PRIx64, nonce[0], nonce[1]);
    return rpc_send(handshake->fd,
                    json_pack("{ss ss s{ss sI}}", "jsonrpc", "2.0", "method", "challenge", "params",
                              "nonce", handshake->payload + strlen(PAYLOAD_PREFIX), "uid",
                              (json_int_t)geteuid()));
}

void handshake_begin(struct handshakes *all, int fd)
{
    /* Strangers get only a share of the descriptors, and the silent cannot keep the prompt out. */
    if (all->count >= MAX_HANDSHAKES || all->count > all->clients->max / 2)
        refuse(all->pending, "too many peers are authenticating");
    const struct service *service = all->clients->service;
    struct handshake *handshake = NEW(struct handshake);
    handshake->all = all;
    handshake->fd = fd;
    handshake->readable =
        must(event_new(service->base, fd, EV_READ | EV_PERSIST, on_readable, handshake));
    handshake->deadline = must(evtimer_new(service->base, on_deadline, handshake));
    DL_APPEND(all->pending, handshake);
    all->count++;
    event_add(handshake->readable, NULL);
    evtimer_add(handshake->deadline,
                &(struct timeval){.tv_sec = (time_t)service->settings.auth_timeout});
    tune_socket(fd, service->settings.peer_timeout);
    if (!send_challenge(handshake))
        refuse(handshake, "the challenge could not be sent");
}

struct handshakes *handshakes_create(struct clients *clients)
{
    struct pool *pool =
        credential_supported ? pool_create(clients->service->base, MUNGE_THREADS) : NULL;
    if (!pool) {
        log_error("cannot serve TCP: %s",
                  credential_supported ? strerror(errno) : "this qremapd was built without MUNGE");
        return NULL;
    }
    struct handshakes *all = NEW(struct handshakes);
    *all = (struct handshakes){.clients = clients, .pool = pool};
    return all;
}

void handshakes_destroy(struct handshakes *all)
{
    if (!all)
        return;
    struct handshake *handshake, *next;
    DL_FOREACH_SAFE (all->pending, handshake, next)
        refuse(handshake, "the daemon is stopping");
    pool_destroy(all->pool);
    free(all);
}
