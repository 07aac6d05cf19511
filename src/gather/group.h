/* The processes that share a job, and the two messages of an exchange between them. */
#ifndef QREMAP_GATHER_GROUP_H
#define QREMAP_GATHER_GROUP_H

#include <qremap/qremap.h>
#include <stddef.h>

#include "forecast/group.h"
#include "gather/statistic.h"

enum {
    /* Of a window: the steps since the previous exchange began */
    MEASURED_TIME,
    MEASURED_END,      /* by the clock, since the ranks last waited for each other */
    MEASURED_OWN_TIME, /* known on the ranks that gave their own seconds or left some out */
    MEASURED_LOAD,
    MEASURED_LATEST_LOAD,
    MEASURED_OVERHEAD_RATE, /* 1 / the time that is no load, if loads are seconds */
    MEASURED_SURPRISE,      /* these two hold a struct forecast_signs */
    MEASURED_CROWDED,
    MEASURED_EXCHANGE_RATE, /* 1 / its usual seconds, so the max is that of the least held up */

    /* Of an ask, a plan or a remap */
    MEASURED_DURATION,
    MEASURED_REMAP_END, /* as MEASURED_END */
    MEASURED_COMING_LOAD,
    MEASURED_COST,
    MEASURED_STEPS_TO_NEXT,
    MEASURED_STATISTICS
};

/* What the ranks reduce to the root. */
struct measurements {
    struct statistic of[MEASURED_STATISTICS];
};

struct answer {
    bool yes; /* remap or, on closing, all is saved */
    enum qremap_source source;
};

/* What the root broadcasts. */
struct verdict {
    struct answer answer;
    unsigned window;        /* the steps that the next exchange may take */
    unsigned steps_to_wait; /* a step that may remap waits, if none could for this many */
};

/* The collectives work in place, and are NULL for a process on its own. */
struct group {
    bool is_root; /* the one process that talks to the advisor */
    double (*now)(void);

    /* One of each may be under way. They keep no pointer, and finishing twice changes nothing. */
    void (*start_reduce)(struct group *group, const struct measurements *measured, bool waits);
    void (*finish_reduce)(struct group *group, struct measurements *measured);
    void (*start_broadcast)(struct group *group, const struct verdict *verdict);
    void (*finish_broadcast)(struct group *group, struct verdict *verdict);

    void (*broadcast)(const struct group *group, void *bytes, size_t size);
    struct forecast_group to_all;
};

static inline void group_broadcast(const struct group *group, void *bytes, size_t size)
{
    if (group->broadcast)
        group->broadcast(group, bytes, size);
}

#endif
