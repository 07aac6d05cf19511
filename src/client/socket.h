/* Stream sockets whose every wait has a deadline, and threads for the calls that take none. */
#ifndef QREMAP_CLIENT_SOCKET_H
#define QREMAP_CLIENT_SOCKET_H

#include <pthread.h>
#include <sys/socket.h>

#include "client/error.h"

/* Waits for poll events. It looks at least once: a deadline in the past asks "is it ready now?". */
bool client_socket_wait(int fd, short events, double deadline, struct client_error *error);

/* A descriptor that programs started by the application do not inherit, or -1. */
int client_socket_connect(const struct sockaddr *address, socklen_t length, double deadline,
                          struct client_error *error);

bool client_socket_write(int fd, const char *bytes, size_t length, double deadline,
                         struct client_error *error);

/* The number of bytes read, or 0 on failure. The end of the stream is a failure. */
size_t client_socket_read(int fd, char *bytes, size_t capacity, double deadline,
                          struct client_error *error);

/* It blocks every signal: it takes none meant for the application, and no SIGPIPE. */
bool client_start_thread(pthread_t *thread, void *(*work)(void *), void *argument);

#endif
