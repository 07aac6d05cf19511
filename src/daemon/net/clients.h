/* The accepted sockets, whether their peers are known yet or not. */
#ifndef QREMAP_DAEMON_CLIENTS_H
#define QREMAP_DAEMON_CLIENTS_H

#include <unistd.h>

#include "daemon/state/service.h"

struct clients {
    struct service *service;
    uint64_t count;
    uint64_t max;
    void (*left)(struct clients *clients); /* a descriptor is free again */
    struct connection *connections;
    bool stopping;
};

static inline void clients_close(struct clients *clients, int fd)
{
    close(fd);
    clients->count--;
    clients->left(clients);
}

#endif
