/* How the daemon and its clients write a TCP address. */
#ifndef QREMAP_BASE_ADDRESS_H
#define QREMAP_BASE_ADDRESS_H

#include <string.h>

#define ADDRESS_DEFAULT_PORT "7347"

/* What follows tcp://, or NULL if the address does not begin so. */
static inline const char *address_tcp_endpoint(const char *address)
{
    static const char scheme[] = "tcp://";
    return strncmp(address, scheme, strlen(scheme)) == 0 ? address + strlen(scheme) : NULL;
}

#endif
