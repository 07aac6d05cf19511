/* Which database a private daemon is to serve. */
#ifndef QREMAP_CTL_RUN_DATABASE_H
#define QREMAP_CTL_RUN_DATABASE_H

#include "ctl/invocation.h"
#include "store/runs/files.h"

/* --database, else QREMAP_DATABASE unless --user is given, else the user's own. Touches no file. */
struct path database_path(const struct invocation *invocation);

#endif
