/* Calls to a running daemon, or to a private one on a database that none serves. */
#ifndef QREMAP_CTL_LINK_H
#define QREMAP_CTL_LINK_H

#include "ctl/invocation.h"
#include "store/runs/files.h"

/* --database, else QREMAP_DATABASE unless --user is given, else the user's own. Touches no file. */
struct path link_database(const struct invocation *invocation);

/* These connect when first needed and leave `params` to the caller. Every failure is reported and
 * sets the invocation's status; from then on they do nothing. */

/* The result, or NULL. */
json_t *link_call(struct invocation *invocation, const char *method, json_t *params);

/* Its halves, so that the caller can work while the daemon does. */
bool link_send(struct invocation *invocation, const char *method, json_t *params);
json_t *link_receive(struct invocation *invocation);

/* Hands over each page of a long result, until `take`, which must make no call, returns false.
 * False if a call failed. */
bool link_pages(struct invocation *invocation, const char *method, json_t *params,
                bool (*take)(json_t *page, void *context), void *context);

/* The array `key` of all pages as one, or of as many as make more than `enough` items. Or NULL. */
json_t *link_list(struct invocation *invocation, const char *method, json_t *params,
                  const char *key, size_t enough);

/* link_list for job.list. With a database, the live jobs on this host come first. */
json_t *link_jobs(struct invocation *invocation, json_t *params, size_t enough);

/* Whether the calls so far went to a private daemon. */
bool link_is_database(const struct invocation *invocation);

/* The next call connects again. */
void link_close(struct invocation *invocation);

#endif
