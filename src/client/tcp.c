/* Connects over TCP and authenticates with MUNGE. */
#include "client/tcp.h"

#ifdef HAVE_MUNGE

#include <munge.h>
#include <netdb.h>
#include <netinet/tcp.h>

#include "base/address.h"
#include "client/limits.h"
#include "client/socket.h"

enum { NONCE_DIGITS = 32 };

static double handshake_deadline(void)
{
    return clock_now() + CLIENT_HANDSHAKE_SECONDS;
}

static int connect_endpoint(const char *endpoint, struct client_error *error)
{
    struct address address;
    if (!address_parse(endpoint, &address) || !*address.host) {
        client_fail(error, CLIENT_UNREACHABLE, "expected tcp://HOST:PORT or tcp://[IPV6]:PORT");
        return -1;
    }
    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int failure = getaddrinfo(address.host, address.port, &hints, &found);
    if (failure) {
        client_fail(error, CLIENT_UNREACHABLE, "cannot resolve the host: %s",
                    gai_strerror(failure));
        return -1;
    }
    int fd = -1;
    for (struct addrinfo *each = found; each && fd < 0; each = each->ai_next)
        fd = client_socket_connect(each->ai_addr, each->ai_addrlen, handshake_deadline(), error);
    freeaddrinfo(found);
    if (fd >= 0)
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return fd;
}

/* The parameters of "authenticate", with a credential that only `reader` can decode; or NULL. */
static json_t *sign(const char *nonce, uid_t reader, const char *munge_socket,
                    struct client_error *error)
{
    char payload[sizeof "qremap:" + NONCE_DIGITS], *credential = NULL;
    int length = snprintf(payload, sizeof payload, "qremap:%s", nonce);
    munge_ctx_t context = munge_ctx_create();
    if (!context || munge_ctx_set(context, MUNGE_OPT_UID_RESTRICTION, reader) ||
        (*munge_socket && munge_ctx_set(context, MUNGE_OPT_SOCKET, munge_socket)) ||
        munge_encode(&credential, context, payload, length))
        client_fail(error, CLIENT_DENIED, "cannot get a MUNGE credential: %s",
                    context ? munge_ctx_strerror(context) : "out of memory");
    json_t *params = json_pack("{s:s}", "credential", credential);
    munge_ctx_destroy(context);
    free(credential);
    return params;
}

/* The nonce is checked so that a false daemon cannot have text of its choice signed. */
static bool authenticate(struct client *client, const char *munge_socket,
                         struct client_error *error)
{
    json_auto_t *challenge = client_receive(client, handshake_deadline(), error);
    const char *nonce = NULL;
    json_int_t uid = 0;
    if (!challenge)
        return false;
    if (json_unpack(challenge, "{s:s, s:I}", "nonce", &nonce, "uid", &uid) != 0 ||
        strspn(nonce, "0123456789abcdefABCDEF") != NONCE_DIGITS || nonce[NONCE_DIGITS] || uid < 0 ||
        uid >= (uid_t)MUNGE_UID_ANY)
        return client_fail(error, CLIENT_NONSENSE, "the peer sent no valid challenge");
    json_t *params = sign(nonce, (uid_t)uid, munge_socket, error);
    json_auto_t *accepted =
        params ? client_call(client, "authenticate", params, handshake_deadline(), error) : NULL;
    if (!accepted && error->kind == CLIENT_REFUSED)
        error->kind = CLIENT_DENIED;
    return accepted;
}

struct client *client_tcp_connect(const char *endpoint, const char *munge_socket,
                                  size_t reply_limit, struct client_error *error)
{
    struct client *client = client_create(connect_endpoint(endpoint, error), reply_limit, error);
    if (client && authenticate(client, munge_socket, error))
        return client;
    client_destroy(client);
    return NULL;
}

#else

struct client *client_tcp_connect(const char *endpoint, const char *munge_socket,
                                  size_t reply_limit, struct client_error *error)
{
    (void)endpoint, (void)munge_socket, (void)reply_limit;
    client_fail(error, CLIENT_DENIED, "TCP needs MUNGE, and qremap was built without it");
    return NULL;
}

#endif
