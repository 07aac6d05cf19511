/* Connects over TCP and authenticates with MUNGE. */
#include "client/tcp.h"

#ifdef HAVE_MUNGE

#include <munge.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/address.h"
#include "client/limits.h"
#include "client/socket.h"

enum { NONCE_DIGITS = 32 };

static double handshake_deadline(void)
{
    return clock_now() + CLIENT_HANDSHAKE_SECONDS;
}

static struct addrinfo *resolve(const char *endpoint, struct client_error *error)
{
    struct address address;
    if (!address_parse(endpoint, &address) || !*address.host) {
        client_fail(error, CLIENT_UNREACHABLE, "expected tcp://HOST:PORT or tcp://[IPV6]:PORT");
        return NULL;
    }
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    int failure = getaddrinfo(address.host, address.port, &hints, &found);
    if (failure)
        client_fail(error, CLIENT_UNREACHABLE, "cannot resolve the host: %s",
                    gai_strerror(failure));
    return failure ? NULL : found;
}

static int connect_endpoint(const char *endpoint, struct client_error *error)
{
    struct addrinfo *found = resolve(endpoint, error);
    if (!found)
        return -1;
    int fd = -1;
    for (struct addrinfo *each = found; each && fd < 0; each = each->ai_next)
        fd = client_socket_connect(each->ai_addr, each->ai_addrlen, handshake_deadline(), error);
    freeaddrinfo(found);
    if (fd >= 0)
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return fd;
}

/* A credential that only `reader` can decode, to be freed; or NULL. */
static char *encode(const char *payload, uid_t reader, const char *munge_socket,
                    struct client_error *error)
{
    munge_ctx_t context = munge_ctx_create();
    if (!context) {
        client_out_of_memory(error);
        return NULL;
    }
    char *credential = NULL;
    munge_err_t failure = munge_ctx_set(context, MUNGE_OPT_UID_RESTRICTION, reader);
    if (!failure && munge_socket)
        failure = munge_ctx_set(context, MUNGE_OPT_SOCKET, munge_socket);
    if (!failure)
        failure = munge_encode(&credential, context, payload, (int)strlen(payload));
    if (failure)
        client_fail(error, CLIENT_DENIED, "cannot get a MUNGE credential: %s",
                    munge_ctx_strerror(context));
    munge_ctx_destroy(context);
    return credential;
}

/* The nonce is checked so that a false daemon cannot have text of its choice signed. */
static char *answer_challenge(json_t *challenge, const char *munge_socket,
                              struct client_error *error)
{
    const char *nonce = NULL;
    json_int_t uid = 0;
    if (json_unpack(challenge, "{s:s, s:I}", "nonce", &nonce, "uid", &uid) != 0 ||
        strspn(nonce, "0123456789abcdefABCDEF") != NONCE_DIGITS || nonce[NONCE_DIGITS] || uid < 0 ||
        uid >= (uid_t)MUNGE_UID_ANY) {
        client_fail(error, CLIENT_NONSENSE, "the peer sent no valid challenge");
        return NULL;
    }
    char payload[sizeof "qremap:" + NONCE_DIGITS];
    snprintf(payload, sizeof payload, "qremap:%s", nonce);
    return encode(payload, (uid_t)uid, munge_socket, error);
}

static bool authenticate(struct client *client, const char *munge_socket,
                         struct client_error *error)
{
    json_t *challenge = client_receive(client, handshake_deadline(), error);
    char *credential = challenge ? answer_challenge(challenge, munge_socket, error) : NULL;
    json_decref(challenge);
    if (!credential)
        return false;
    json_t *params = json_pack("{s:s}", "credential", credential);
    free(credential);
    json_t *accepted = client_call(client, "authenticate", params, handshake_deadline(), error);
    if (!accepted && error->kind == CLIENT_REFUSED)
        error->kind = CLIENT_DENIED;
    json_decref(accepted);
    return accepted != NULL;
}

struct client *client_tcp_connect(const char *endpoint, const char *munge_socket,
                                  size_t reply_limit, struct client_error *error)
{
    int fd = connect_endpoint(endpoint, error);
    struct client *client = fd < 0 ? NULL : client_create(fd, reply_limit, error);
    if (client && !authenticate(client, munge_socket, error)) {
        client_destroy(client);
        return NULL;
    }
    return client;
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
