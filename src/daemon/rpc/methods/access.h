/* Finds the profile that a request names. Each call fails the request unless all is well. */
#ifndef QREMAP_DAEMON_METHODS_ACCESS_H
#define QREMAP_DAEMON_METHODS_ACCESS_H

#include "daemon/rpc/params.h"

/* By `profile` and `owner`. NULL if there is none, or as request_profile says. */
struct profile *existing_profile(struct request *request, request_step *step);

/* The same for one that has a table. */
struct profile *usable_profile(struct request *request, request_step *step);

bool profile_found(struct request *request, const struct store_key *key, bool exists);
bool profile_sound(struct request *request, const struct store_key *key, struct qlearn_fault fault);

/* Gives the profile an empty table, and creates it if need be. */
bool start_profile(struct request *request, struct profile *profile, uint32_t encoding,
                   const struct qlearn_params *params);

#endif
