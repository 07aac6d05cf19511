/* What the root of a group does with the ranks' measurements, and what it tells them in return. */
#ifndef QREMAP_LIB_ROOT_H
#define QREMAP_LIB_ROOT_H

#include "lib/window.h"

/* Why the ranks exchange. Each also reports the steps gathered so far. */
enum occasion { ON_STEP, ON_TIMED_STEP, ON_STEP_ONLY, ON_ASK, ON_PLAN, ON_REMAP, ON_CLOSE };

/* The ranks' statistics in one exchange. Those that the occasion lacks are unknown. */
enum {
    MEASURED_EXCHANGE_RATE, /* 1 / the previous one's seconds: the max is that of the last to come
                             */
    MEASURED_TIME,          /* of a plan or a remap, and of the steps gathered before it */
    MEASURED_LOAD,          /* coming or planned */
    MEASURED_COST,
    MEASURED_STEPS_TO_NEXT,
    MEASURED_WINDOW
};

struct verdict {
    enum qremap_source source;
    bool answer;          /* remap or, on closing, all is saved */
    bool standing_answer; /* to the steps that are gathered next */
    unsigned steps_to_advice;
    unsigned steps_to_report;
};

struct root;

/* NULL when out of memory. */
struct root *root_open(const char *profile, const struct qremap_options *options);

/* The verdict to start with. Accepts NULL, which switches the job off. */
struct verdict root_verdict(const struct root *root);

/* ON_CLOSE frees the root. */
struct verdict root_decide(struct root *root, enum occasion occasion, const struct window *window,
                           const struct statistic *measured);

/* forecast_learn on the job's profile, or zeros under a rival rule. */
void root_gains(struct root *root, const double evidence[FORECAST_EVIDENCE],
                double gains[FORECAST_GAINS]);

#endif
