/* Every limit of the client. */
#ifndef QREMAP_CLIENT_LIMITS_H
#define QREMAP_CLIENT_LIMITS_H

enum {
    CLIENT_FIRST_BUFFER = 1024,
    CLIENT_MOST_QUEUED = 8 * 1024,         /* bytes of notifications */
    CLIENT_SHORT_REPLY = 16 * 1024,        /* ample for the handshake and for a job's calls */
    CLIENT_LONG_REPLY = 256 * 1024 * 1024, /* listings and exports */
    CLIENT_THREAD_STACK = 512 * 1024,      /* for the resolver, or the start of a daemon */
    CLIENT_HANDSHAKE_SECONDS = 10,         /* to connect to one TCP address, and to authenticate */
};

#endif
