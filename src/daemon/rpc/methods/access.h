/* The checks that methods on profiles share. Each call fails the request unless all is well. */
#ifndef QREMAP_DAEMON_METHODS_ACCESS_H
#define QREMAP_DAEMON_METHODS_ACCESS_H

#include "daemon/rpc/params.h"

void check_found(struct request *request, const struct store_key *key, bool exists);
void check_absent(struct request *request, const struct profile *profile);
void check_sound(struct request *request, const struct store_key *key, struct qlearn_fault fault);
void check_holdings(struct request *request, struct holdings holdings);

/* By `profile` and `owner`, as request_profile finds it. A usable one has a table. */
struct profile *existing_profile(struct request *request);
struct profile *usable_profile(struct request *request);

/* Gives the profile an empty table, and creates it if need be. */
void start_profile(struct request *request, struct profile *profile, uint32_t encoding,
                   const struct qlearn_params *params);

#endif
