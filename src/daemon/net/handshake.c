/* Sends the challenge, reads one line, and has a thread check the credential in it. */
#include "daemon/net/handshake.h"

#include <errno.h>
#include <inttypes.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/random.h>
#include <unistd.h>
#include <utlist.h>

#include "daemon/limits.h"
#include "daemon/net/connection.h"
#include "daemon/net/credential.h"
#include "daemon/net/listeners.h"
#include "daemon/rpc/rpc.h"
#include "daemon/util.h"

#define PAYLOAD_PREFIX "qremap:"

enum { NONCE_DIGITS = 32, KEEPALIVE_PROBES = 4 };

struct handshake {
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
    bool checking;
    atomic_bool over; /* the socket is gone */
    char munge_socket[SETTINGS_TEXT_SIZE];
    const char *credential;
    const char *refusal;
    int64_t uid;
};

static struct handshake *pending; /* oldest first */
static uint64_t pending_count;
static uint64_t checks; /* given to the pool, whether still pending or not */

/* Leaves the socket to the caller. */
static void finish(struct handshake *handshake)
{
    if (!atomic_exchange(&handshake->over, true)) {
        event_free(handshake->readable);
        event_free(handshake->deadline);
        DL_DELETE(pending, handshake);
        pending_count--;
    }
    if (!handshake->checking) {
        json_decref(handshake->message);
        free(handshake);
    }
}

static void refuse(struct handshake *handshake, const char *reason)
{
    int fd = handshake->fd;
    char host[NI_MAXHOST] = "a peer that has gone", message[STORE_ERROR_SIZE];
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    if (getpeername(fd, (struct sockaddr *)&address, &size) == 0)
        getnameinfo((struct sockaddr *)&address, size, host, sizeof host, NULL, 0, NI_NUMERICHOST);
    snprintf(message, sizeof message, "authentication failed: %s", reason);
    log_warning("%s: %s", host, message);
    service.counters.authentication_failures++;
    rpc_send(fd, handshake->message, ERROR_DENIED, message);
    finish(handshake);
    listeners_dismiss(fd);
}

/* The socket's buffer is empty so far, so the reply fits. */
static void let_in(struct handshake *handshake)
{
    char result[sizeof "{\"uid\":-9223372036854775808}"];
    snprintf(result, sizeof result, "{\"uid\":%" PRId64 "}", handshake->uid);
    rpc_send(handshake->fd, handshake->message, ERROR_NONE, result);
    connection_open_remote(handshake->fd, handshake->uid, handshake->bytes + handshake->line_length,
                           handshake->count - handshake->line_length);
    finish(handshake);
}

static void check_credential(void *argument)
{
    struct handshake *handshake = argument;
    if (!atomic_load(&handshake->over))
        handshake->refusal = credential_check(handshake->munge_socket, handshake->credential,
                                              handshake->payload, &handshake->uid);
}

static void on_checked(void *argument, const char *unused)
{
    (void)unused;
    struct handshake *handshake = argument;
    handshake->checking = false;
    checks--;
    if (atomic_load(&handshake->over))
        finish(handshake);
    else if (handshake->refusal)
        refuse(handshake, handshake->refusal);
    else
        let_in(handshake);
}

/* Returns why the peer is refused, or NULL. */
static const char *take_input(struct handshake *handshake)
{
    char *fresh = handshake->bytes + handshake->count;
    ssize_t count = read(handshake->fd, fresh, sizeof handshake->bytes - handshake->count);
    if (count < 0 && (errno == EAGAIN || errno == EINTR))
        return NULL;
    if (count <= 0)
        return "the peer left without a credential";
    handshake->count += (size_t)count;
    const char *end = memchr(fresh, '\n', (size_t)count), *version, *method;
    if (!end)
        return handshake->count == sizeof handshake->bytes ? "the first line is too long" : NULL;

    handshake->line_length = (size_t)(end + 1 - handshake->bytes);
    handshake->message =
        json_loadb(handshake->bytes, handshake->line_length, JSON_REJECT_DUPLICATES, NULL);
    if (json_unpack(handshake->message, "{ss ss s{ss}}", "jsonrpc", &version, "method", &method,
                    "params", "credential", &handshake->credential) != 0 ||
        strcmp(version, "2.0") != 0 || strcmp(method, "authenticate") != 0)
        return "the first request must be authenticate, with a MUNGE credential";
    if (checks >= MAX_HANDSHAKES)
        return "munged is not keeping up";

    event_del(handshake->readable);
    memcpy(handshake->munge_socket, service.settings.munge_socket, SETTINGS_TEXT_SIZE);
    handshake->checking = true;
    checks++;
    pool_submit(POOL_MUNGE, check_credential, on_checked, handshake);
    return NULL;
}

static void on_event(evutil_socket_t fd, short what, void *argument)
{
    (void)fd;
    struct handshake *handshake = argument;
    const char *timed_out = handshake->checking ? "munged timed out" : "the peer timed out";
    const char *refusal = what & EV_READ ? take_input(handshake) : timed_out;
    if (refusal)
        refuse(handshake, refusal);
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
    char line[160];
    int length = snprintf(line, sizeof line,
                          "{\"jsonrpc\":\"2.0\",\"method\":\"challenge\","
                          "\"params\":{\"nonce\":\"%s\",\"uid\":%u}}\n",
                          handshake->payload + strlen(PAYLOAD_PREFIX), geteuid());
    return write(handshake->fd, line, (size_t)length) == length;
}

void handshake_begin(int fd)
{
    /* Strangers get only a share of the descriptors, and the silent cannot keep the prompt out. */
    if (pending_count >= MAX_HANDSHAKES || pending_count > service.max_clients / 2)
        refuse(pending, "too many peers are authenticating");
    struct handshake *handshake = NEW(struct handshake);
    handshake->fd = fd;
    handshake->readable =
        must(event_new(service.base, fd, EV_READ | EV_PERSIST, on_event, handshake));
    handshake->deadline = must(evtimer_new(service.base, on_event, handshake));
    DL_APPEND(pending, handshake);
    pending_count++;
    event_add(handshake->readable, NULL);
    timer_start(handshake->deadline, (long)service.settings.auth_timeout * 1000);
    tune_socket(fd, service.settings.peer_timeout);
    if (!send_challenge(handshake))
        refuse(handshake, "the challenge could not be sent");
}

void handshakes_close(void)
{
    struct handshake *handshake, *next;
    DL_FOREACH_SAFE (pending, handshake, next)
        refuse(handshake, "the daemon is stopping");
}
