/* Every limit of the libraries. Times are seconds. */
#ifndef QREMAP_LIB_LIMITS_H
#define QREMAP_LIB_LIMITS_H

#define DEFAULT_TIMEOUT 0.1

/* Opening and closing involve the daemon's disk, and may take this many timeouts. */
#define DISK_TIMEOUTS 10

/* In the long run a call may wait for this share of the timeout plus that of the caller's work. */
#define PATIENCE_PER_CALL 0.01
#define PATIENCE_PER_WORK 0.05

#define FIRST_RETRY 0.25
#define LONGEST_RETRY 30.0

/* How long a new connection may stay silent. Nobody waits meanwhile. */
#define GREETING_TIMEOUT 30.0

/* Larger times and loads are garbage, and their sums could overflow. */
#define LARGEST_AMOUNT 1e100

enum { LONGEST_JOB_ID = 100, LONGEST_WARNING = 1024 };

#endif
