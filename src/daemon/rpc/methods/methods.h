/* The methods of docs/protocol.md, in a table for each file. No such file uses another. */
#ifndef QREMAP_DAEMON_METHODS_METHODS_H
#define QREMAP_DAEMON_METHODS_METHODS_H

#include "daemon/rpc/params.h"

struct method {
    const char *name; /* NULL ends a table */
    request_phase *run;
    const char *parameters[MAX_PARAMETERS + 1]; /* all that it takes */
    request_phase *finish; /* if set, it ends each call, failed or not. It must not fail or wait */
};

extern const struct method remap_methods[], custom_methods[], status_methods[], history_methods[],
    profile_methods[], snapshot_methods[], import_methods[];

/* These end what a connection has begun, if anything. */
void snapshot_drop(struct caller *caller);
void import_drop(struct caller *caller);

#endif
