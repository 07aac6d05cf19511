/* The exit statuses of qremapctl, and the limits of its commands. */
#ifndef QREMAP_CTL_CTL_H
#define QREMAP_CTL_CTL_H

#include "output/fatal.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum ctl_status {
    CTL_OK,
    CTL_FAILED = EXIT_FAILURE,
    CTL_USAGE = EXIT_USAGE,
    CTL_UNREACHABLE,
    CTL_NOT_FOUND,
    CTL_DENIED,
    CTL_UNHEALTHY,

    /* `run` ends as its command did, and uses the shell's numbers where it cannot. */
    CTL_COMMAND_NOT_RUN = 126,
    CTL_COMMAND_NOT_FOUND = 127,
    CTL_COMMAND_SIGNALLED = 128,
};

enum {
    CTL_ANSWER_SECONDS = 30,   /* for a daemon to start or answer, unless --timeout is given */
    CTL_IMPORT_PAGE = 4 << 20, /* bytes in one page of an export; ours are far smaller */
    CTL_JOBS_SHOWN = 20,       /* by `jobs` and `watch`, unless --limit is given */
    CTL_STATES_SHOWN = 10,     /* by `show`, unless --all is given */
    CTL_CHART_POINTS = 256,    /* steps or jobs in a chart of `report`; the daemon keeps no more */
};

#endif
