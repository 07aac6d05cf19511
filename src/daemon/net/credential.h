/* Asks MUNGE who made a credential. */
#ifndef QREMAP_DAEMON_CREDENTIAL_H
#define QREMAP_DAEMON_CREDENTIAL_H

#include <stdbool.h>
#include <stdint.h>

/* False in a build without MUNGE. */
extern const bool credential_supported;

/*
 * Blocks. Returns NULL and sets the uid if the credential is good and carries this payload, and
 * otherwise a static reason. An empty socket path means MUNGE's default.
 */
const char *credential_check(const char *munge_socket, const char *credential, const char *payload,
                             int64_t *uid);

#endif
