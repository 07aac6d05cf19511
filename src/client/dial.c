/* Turns an address into a connection. */
#include "client/client.h"

#include <stdlib.h>
#include <string.h>
#include <sys/un.h>

#include "client/limits.h"
#include "client/socket.h"

const char *client_address(const char *requested)
{
    const char *from_environment = getenv("QREMAP_SOCKET");
    if (requested)
        return requested;
    return from_environment && *from_environment ? from_environment : QREMAP_SYSTEM_SOCKET;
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

struct client *client_connect(const char *address, double deadline, struct client_error *error)
{
    int fd = connect_unix(address, deadline, error);
    return fd < 0 ? NULL : client_create(fd, CLIENT_LONG_REPLY, error);
}
