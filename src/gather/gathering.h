/*
 * Brings the ranks' steps to the advisor, and its advice back to the same step on every rank. No
 * I/O and no globals: see docs/internals/gathering.md.
 *
 * An exchange reduces a window of steps to the root, and broadcasts the root's verdict. Usually it
 * runs behind the next window's steps, and nobody waits. Whether and when a rank takes part depends
 * only on its calls and on earlier verdicts, never on its clock.
 */
#ifndef QREMAP_GATHER_GATHERING_H
#define QREMAP_GATHER_GATHERING_H

#include "forecast/job.h"
#include "gather/reporter.h"

/* One step, or the sums over several. A load that is no amount is not known. */
struct step {
    uint64_t count;
    double time;
    double max_load;
    double mean_load;
    double ended_at;   /* on the group's clock */
    bool has_own_time; /* `time` is not simply all that the clock has shown since the last call */
};

void step_add(struct step *sum, const struct step *step);

struct step_call {
    bool cannot_remap;
    bool is_urgent; /* the advisor hears of it now, whatever that costs */
};

enum exchange_phase { IDLE, REDUCING, BROADCASTING };

struct gathering {
    struct group *group;
    bool is_alone;            /* with nobody to wait for, every exchange is made at once */
    struct reporter reporter; /* on the other ranks, only its rule counts */
    struct verdict verdict;

    /* These may be set after the start. */
    bool loads_are_seconds;
    const struct forecast_job *forecast; /* tells of better weights and a lack of room */
    unsigned every; /* if not 0, how many of the forecast's steps make one of these */

    uint64_t steps;
    uint64_t could_remap_at;
    uint64_t steps_between_asks; /* the latest two; a step that may remap is one too */
    bool wants_advice;           /* from exchanges that do not wait */
    struct step window;
    struct step latest;
    double left_at;   /* when a step's call last left an exchange */
    double waited_at; /* when the ranks last left an exchange together */

    enum exchange_phase phase;
    struct measurements measured; /* the rest is of the exchange under way */
    uint64_t measured_steps;
    uint64_t measured_latest_steps;
    struct verdict coming;
    double held_up;
    double usual_held_up;
};

/* All ranks pass the same rule and answer in `reporter`, and have just waited for each other. */
struct gathering gathering_start(struct group *group, bool is_alone, struct reporter reporter);

/* Returns the advice. Raises no floating-point exception. */
bool gathering_step(struct gathering *gathering, const struct step *step, struct step_call call);

/*
 * Ends any advice that stood. Unless it `waits`, the advisor hears of the remap with a later call,
 * and before anything else.
 */
void gathering_remapped(struct gathering *gathering, double cost, bool waits);

/* Ends the exchange under way, if any. */
void gathering_settle(struct gathering *gathering);

/* The calls that always wait. */
enum request { REQUEST_ASK, REQUEST_PLAN, REQUEST_CLOSE };

/*
 * Reports all steps, and reduces the request's own statistics in `measured` to the root. There,
 * the duration leaves out any waiting for other ranks' steps. gathering_answer must follow.
 */
void gathering_request(struct gathering *gathering, enum request request,
                       struct measurements *measured);

/* Returns the root's `answer.yes` on all ranks, and ends any advice that stood. */
bool gathering_answer(struct gathering *gathering, struct answer answer);

#endif
