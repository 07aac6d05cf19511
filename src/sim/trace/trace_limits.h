/* The largest trace that is read. */
#ifndef QREMAP_SIM_TRACE_LIMITS_H
#define QREMAP_SIM_TRACE_LIMITS_H

enum {
    TRACE_MAX_LINES = 200000000, /* in all files together */
    TRACE_MAX_LINE_BYTES = 65536,
    TRACE_MAX_COLUMNS = 256,
    TRACE_MAX_RANKS = 16777216,
};

#define TRACE_MAX_STEP 0x1p53
#define TRACE_MAX_SECONDS 1e15

#endif
