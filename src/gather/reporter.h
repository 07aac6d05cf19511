/* Turns the windows that reach the root into reports to the advisor. */
#ifndef QREMAP_GATHER_REPORTER_H
#define QREMAP_GATHER_REPORTER_H

#include "advisor/rule.h"
#include "gather/group.h"
#include "gather/schedule.h"

/* Unless it `waits`, the call is cheap, and the daemon hears of it with the next one that does. */
typedef struct answer consult_function(void *advisor, const struct advisor_report *report,
                                       bool waits);

typedef struct answer remapped_function(void *advisor, double cost);

/* Set the first five members, and zero the rest. */
struct reporter {
    consult_function *consult;
    remapped_function *remapped;
    void *advisor;
    struct remap_rule rule;
    struct answer answer; /* stands until the advisor is next asked */

    struct schedule schedule;
    struct advisor_report pending; /* the steps that the advisor has not heard of */
    struct advisor_report latest;  /* the last call among them */
    double unadvised_time;
    double end; /* of the latest window on the last rank, since the ranks last waited */
};

/* `latest_steps` of the window's `steps` were ended by its last call. */
void reporter_add(struct reporter *reporter, const struct measurements *measured, uint64_t steps,
                  uint64_t latest_steps);

/* Whether enough time has passed since the previous report, or the previous one that `advises`.
 * A lack of room cannot wait. */
bool reporter_can_afford(const struct reporter *reporter, bool advises);

/* Reports the pending steps, if any. */
void reporter_send(struct reporter *reporter, bool advises, uint64_t delay, bool waits);

/* Reports the pending steps and the remap that followed them. */
void reporter_end_cycle(struct reporter *reporter, const struct measurements *measured);

#endif
