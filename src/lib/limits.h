/* Every limit of the libraries. Times are seconds. */
#ifndef QREMAP_LIB_LIMITS_H
#define QREMAP_LIB_LIMITS_H

#define DEFAULT_TIMEOUT 0.1

/* Opening and closing involve the daemon's disk, and may take this many timeouts. */
#define DISK_TIMEOUTS 10

/* In the long run a call may wait for this share of the timeout plus that of the caller's work. */
#define ALLOWANCE_PER_CALL 0.01
#define ALLOWANCE_PER_WORK 0.05

#define FIRST_RETRY 0.25
#define LONGEST_RETRY 30.0

/* How long a new connection may stay silent. Nobody waits meanwhile. */
#define GREETING_TIMEOUT 30.0

/* A process on its own has each step of this length advised, whatever a round trip costs. */
#define LONG_STEP 0.01

enum {
    LONGEST_JOB_ID = 100,
    LONGEST_WARNING = 1024,
    PROFILE_NAME_SIZE = 512 /* more than the daemon accepts, so that no name is cut to fit */
};

#endif
