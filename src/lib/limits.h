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

/* Larger times and loads are garbage, and their sums could overflow. */
#define LARGEST_AMOUNT 1e100

/* Short steps are gathered until an exchange takes no more than this share of their time. */
#define EXCHANGE_SHARE 0.01

/* While the imbalance hardly rises, more are gathered, until they take this long. */
#define LONGEST_SPACING 0.025

/* Steps of this length are never gathered, whatever an exchange costs. */
#define LONG_STEP 0.01

/* Even without a daemon an exchange synchronises the ranks, at a cost that no clock shows. */
#define LEAST_EXCHANGE_COST 20e-6

enum {
    MOST_GATHERED_STEPS = 1024,
    LONGEST_JOB_ID = 100,
    LONGEST_WARNING = 1024,
    PROFILE_NAME_SIZE = 512 /* more than the daemon accepts, so that no name is cut to fit */
};

#endif
