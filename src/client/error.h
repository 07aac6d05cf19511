/* Why a call to the daemon failed. */
#ifndef QREMAP_CLIENT_ERROR_H
#define QREMAP_CLIENT_ERROR_H

#include <stdbool.h>

enum client_failure {
    CLIENT_REFUSED = 1, /* the daemon answered with a JSON-RPC error */
    CLIENT_UNREACHABLE, /* bad address, nobody there, or the connection was lost */
    CLIENT_DENIED,      /* authentication failed */
    CLIENT_TIMEOUT,
    CLIENT_NONSENSE, /* the answer was not a reply to the request */
};

struct client_error {
    enum client_failure kind;
    char cause[16];    /* a refusal's data.kind, such as "not_found"; may be empty */
    char message[512]; /* names the cause but not the address; free of control characters */
};

/* Always returns false, so that a function can fail in one statement. */
bool client_fail(struct client_error *error, enum client_failure kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool client_out_of_memory(struct client_error *error);

#endif
