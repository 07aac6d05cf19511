/* How the daemon and its clients write a TCP address. */
#ifndef QREMAP_BASE_ADDRESS_H
#define QREMAP_BASE_ADDRESS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ADDRESS_DEFAULT_PORT "7347"

/* As getaddrinfo takes them. */
struct address {
    char host[256];
    char port[sizeof "65535"];
};

/* What follows tcp://, or NULL if the address does not begin so. */
static inline const char *address_tcp_endpoint(const char *address)
{
    static const char scheme[] = "tcp://";
    return strncmp(address, scheme, strlen(scheme)) == 0 ? address + strlen(scheme) : NULL;
}

static inline bool address_parse_port(const char *text, struct address *address)
{
    unsigned long port = strtoul(text, NULL, 10);
    if (text[strspn(text, "0123456789")] || port < 1 || port > UINT16_MAX)
        return false;
    snprintf(address->port, sizeof address->port, "%u", (uint16_t)port);
    return true;
}

/* HOST, HOST:PORT, [IPV6] or [IPV6]:PORT. The host may be empty. */
static inline bool address_parse(const char *endpoint, struct address *address)
{
    bool bracketed = *endpoint == '[';
    const char *host = endpoint + bracketed;
    size_t length = strcspn(host, bracketed ? "] \t/\"'" : ": \t/\"'");
    const char *rest = host + length;
    if (length >= sizeof address->host || (bracketed && *rest++ != ']') || (*rest && *rest != ':'))
        return false;
    snprintf(address->host, sizeof address->host, "%.*s", (int)length, host);
    return address_parse_port(*rest ? rest + 1 : ADDRESS_DEFAULT_PORT, address);
}

#endif
