/* A group whose messages and round trips take no time. */
#include "gather/scored.h"

static const double NEIGHBOURS_SPREAD = 0.1; /* of a step: as on 256 ranks with 3% noise */

static double stopped_clock(void)
{
    return 0;
}

static void spread_times(struct group *group, struct measurements *measured)
{
    const struct scored_job *job = (const struct scored_job *)group;
    struct statistic *time = &measured->of[MEASURED_TIME];
    if (job->coupling == NEIGHBOURS && job->gathering.measured_steps > 0)
        time->sum = time->max * (1 - NEIGHBOURS_SPREAD / (double)job->gathering.measured_steps);
}

static struct answer consult(void *advisor, const struct advisor_report *report, bool waits)
{
    (void)waits;
    return (struct answer){.yes = advisor_step(advisor, report).remap};
}

static struct answer remapped(void *advisor, double cost)
{
    advisor_remapped(advisor, cost);
    return (struct answer){0};
}

void scored_start(struct scored_job *job, struct advisor_job *advisor, enum coupling coupling)
{
    job->group =
        (struct group){.is_root = true, .now = stopped_clock, .finish_reduce = spread_times};
    job->coupling = coupling;
    job->advisor = advisor;
    job->gathering = gathering_start(
        &job->group, false,
        (struct reporter){.consult = consult, .remapped = remapped, .advisor = advisor});
}

bool scored_step(struct scored_job *job, const struct advisor_report *step)
{
    return gathering_step(&job->gathering,
                          &(struct step){.count = step->steps > 0 ? step->steps : 1,
                                         .time = step->time,
                                         .max_load = step->has_loads ? step->max : QREMAP_NO_LOAD,
                                         .mean_load = step->mean,
                                         .has_own_time = true},
                          (struct step_call){.cannot_remap = step->cannot_remap});
}

bool scored_ask(struct scored_job *job, const struct advisor_ask *ask)
{
    gathering_request(&job->gathering, ask->has_plan ? REQUEST_PLAN : REQUEST_ASK,
                      &(struct measurements){0});
    return gathering_answer(&job->gathering,
                            (struct answer){.yes = advisor_ask(job->advisor, ask).remap});
}

void scored_remapped(struct scored_job *job, double cost)
{
    gathering_remapped(&job->gathering, cost, job->coupling == LOCKSTEP);
}

void scored_close(struct scored_job *job)
{
    gathering_request(&job->gathering, REQUEST_CLOSE, &(struct measurements){0});
    advisor_job_destroy(job->advisor);
}
