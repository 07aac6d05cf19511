/* Calls to a running daemon, or to a private one on a database that none serves. */
#ifndef QREMAP_CTL_LINK_H
#define QREMAP_CTL_LINK_H

#include "ctl/ctl.h"
#include "ctl/member.h"
#include "store/runs/files.h"

/* --database, else QREMAP_DATABASE unless --user is given, else the user's own. Touches no file. */
struct path link_database(void);

/* These connect when first needed, and leave `params` to the caller. Every failure is fatal. */
json_t *link_call(const char *method, json_t *params);

/* Its halves, so that the caller can work while the daemon does. */
void link_send(const char *method, json_t *params);
json_t *link_receive(void);

/* What is sent from now on comes from this line of a file, or with 0 from all of it. */
void link_blame(const char *path, unsigned long line);

/* Replaces *page, which starts as NULL, by the next of a long result. Call until it is false. */
bool link_next_page(json_t **page, const char *method, json_t *params);

/* The array `key` of all pages as one, or of as many as make more than `enough` items. */
json_t *link_list(const char *method, json_t *params, const char *key, size_t enough);

/* link_list for job.list. With a database, the live jobs on this host come first. */
json_t *link_jobs(json_t *params, size_t enough);

/* Whether the calls so far went to a private daemon. */
bool link_is_database(void);

/* Waits for a private daemon to end. If that has not saved everything, says so and is false. */
bool link_close(void);

#endif
