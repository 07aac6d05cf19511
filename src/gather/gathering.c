/* The exchanges, as each process of a group makes them. */
#include "gather/gathering.h"

#include <fenv.h>

static const double LEAST_SECONDS = 1e-12;

static double add_loads(double sum, double load)
{
    return is_amount(sum) && is_amount(load) ? sum + load : QREMAP_NO_LOAD;
}

void step_add(struct step *sum, const struct step *step)
{
    sum->count += step->count;
    sum->time += step->time;
    sum->max_load = add_loads(sum->max_load, step->max_load);
    sum->mean_load = add_loads(sum->mean_load, step->mean_load);
    sum->ended_at = step->ended_at;
    sum->has_own_time |= step->has_own_time;
}

static struct verdict verdict_of(const struct reporter *reporter)
{
    return (struct verdict){reporter->answer, schedule_window(&reporter->schedule),
                            schedule_steps_to_wait(&reporter->schedule)};
}

struct gathering gathering_start(struct group *group, bool is_alone, struct reporter reporter)
{
    double now = group->now();
    return (struct gathering){.group = group,
                              .is_alone = is_alone,
                              .reporter = reporter,
                              .verdict = verdict_of(&reporter),
                              .waited_at = now,
                              .latest.ended_at = now};
}

/* The parts of an exchange */

static double latest_end(const struct gathering *gathering)
{
    return greater(gathering->latest.ended_at - gathering->waited_at, 0);
}

/* So that the greatest over the ranks gives the least seconds. */
static struct statistic rate_of(double seconds)
{
    return statistic_of(1 / greater(seconds, LEAST_SECONDS), 0);
}

/* If this exchange brings no remap, the next ask may still get its answer two windows late. */
static void measure_signs(struct gathering *gathering)
{
    double steps_ahead = greater((double)gathering->steps_between_asks,
                                 (double)(gathering->steps - gathering->could_remap_at));
    if (gathering->wants_advice)
        steps_ahead += 2 * greater(gathering->verdict.window, (double)gathering->latest.count);
    struct forecast_signs signs =
        forecast_job_signs(gathering->forecast, steps_ahead * greater(gathering->every, 1));
    struct statistic *of = gathering->measured.of;
    of[MEASURED_SURPRISE] =
        (struct statistic){signs.max_surprise, signs.sum_of_surprises, signs.ranks};
    of[MEASURED_CROWDED] = statistic_of(signs.crowded, 0);
}

/* `measured` holds what is to be reduced besides the window. */
static void start_reduce(struct gathering *gathering, const struct measurements *measured,
                         bool waits)
{
    const struct step *window = &gathering->window;
    const struct step *latest = &gathering->latest;
    struct statistic *of = gathering->measured.of;
    gathering->measured = measured ? *measured : (struct measurements){0};
    of[MEASURED_DURATION].max += latest_end(gathering);
    if (window->count > 0) {
        schedule_smooth(&gathering->usual_held_up, gathering->held_up);
        gathering->held_up = 0;
    }
    of[MEASURED_TIME] = statistic_of(window->time, window->time);
    of[MEASURED_END] = statistic_of(latest_end(gathering), 0);
    of[MEASURED_OWN_TIME] = (struct statistic){.ranks = window->has_own_time};
    of[MEASURED_LOAD] = statistic_of(window->max_load, window->mean_load);
    of[MEASURED_LATEST_LOAD] = statistic_of(latest->max_load, latest->mean_load);
    bool has_overhead = gathering->loads_are_seconds && of[MEASURED_LOAD].ranks > 0 &&
                        window->max_load <= window->time;
    of[MEASURED_OVERHEAD_RATE] =
        has_overhead ? rate_of(window->time - window->max_load) : (struct statistic){0};
    of[MEASURED_EXCHANGE_RATE] = rate_of(gathering->usual_held_up);
    if (gathering->forecast)
        measure_signs(gathering);
    gathering->measured_steps = window->count;
    gathering->measured_latest_steps = latest->count;
    gathering->window = (struct step){0};
    gathering->phase = REDUCING;
    if (gathering->group->start_reduce)
        gathering->group->start_reduce(gathering->group, &gathering->measured, waits);
}

/* A rank that ran ahead has waited in a plan or remap for the others' steps, which are taken off.
 */
static void finish_reduce(struct gathering *gathering)
{
    struct group *group = gathering->group;
    struct measurements *measured = &gathering->measured;
    if (group->finish_reduce)
        group->finish_reduce(group, measured);
    if (!group->is_root)
        return;
    struct statistic *duration = &measured->of[MEASURED_DURATION];
    duration->max = greater(duration->max - measured->of[MEASURED_END].max, 0);
    if (gathering->measured_steps > 0)
        reporter_add(&gathering->reporter, measured, gathering->measured_steps,
                     gathering->measured_latest_steps);
}

static bool measures_remap(const struct gathering *gathering)
{
    return gathering->measured.of[MEASURED_REMAP_END].ranks > 0;
}

/* The advisor's time has a budget of its own. */
static void report(struct gathering *gathering, bool advises, uint64_t delay, bool waits)
{
    double start = gathering->group->now();
    reporter_send(&gathering->reporter, advises, delay, waits);
    double seconds = gathering->group->now() - start;
    gathering->held_up -= seconds;
    if (waits)
        schedule_note_consult(&gathering->reporter.schedule, seconds);
}

static void end_cycle(struct gathering *gathering)
{
    double start = gathering->group->now();
    reporter_end_cycle(&gathering->reporter, &gathering->measured);
    gathering->held_up -= gathering->group->now() - start;
}

/* A root that is ahead of other ranks loses nothing by waiting until they have caught up. */
static void note_stall(struct gathering *gathering)
{
    struct schedule *schedule = &gathering->reporter.schedule;
    double now = gathering->group->now();
    uint64_t steps = gathering->window.count;
    double caught_up_at =
        gathering->waited_at + gathering->reporter.end + (double)steps * schedule->step_time;
    schedule_note_stall(schedule, now - greater(caught_up_at, gathering->latest.ended_at),
                        2 * steps, gathering->measured.of[MEASURED_END].ranks);
}

/* Only the root needs the sums yet. The other ranks' part goes on whenever they call MPI. */
static void start_broadcast(struct gathering *gathering)
{
    struct group *group = gathering->group;
    if (group->is_root) {
        finish_reduce(gathering);
        uint64_t soonest = gathering->window.count + gathering->latest.count;
        uint64_t delay = soonest > gathering->verdict.window ? soonest : gathering->verdict.window;
        if (measures_remap(gathering)) {
            end_cycle(gathering);
        } else {
            note_stall(gathering);
            if (reporter_can_afford(&gathering->reporter, gathering->wants_advice))
                report(gathering, gathering->wants_advice, delay, true);
        }
    }
    gathering->coming = verdict_of(&gathering->reporter);
    gathering->phase = BROADCASTING;
    if (group->start_broadcast)
        group->start_broadcast(group, &gathering->coming);
}

/* An exchange that has not reached its broadcast gets none. */
void gathering_settle(struct gathering *gathering)
{
    struct group *group = gathering->group;
    if (gathering->phase == REDUCING || (gathering->phase == BROADCASTING && !group->is_root))
        finish_reduce(gathering);
    if (gathering->phase == REDUCING && group->is_root && measures_remap(gathering))
        end_cycle(gathering);
    if (gathering->phase == BROADCASTING) {
        if (group->finish_broadcast)
            group->finish_broadcast(group, &gathering->coming);
        gathering->verdict = gathering->coming;
    }
    gathering->phase = IDLE;
}

static void broadcast_now(struct gathering *gathering)
{
    gathering->verdict = verdict_of(&gathering->reporter);
    group_broadcast(gathering->group, &gathering->verdict, sizeof gathering->verdict);
    gathering->waited_at = gathering->group->now();
    gathering->reporter.end = 0;
}

/* Steps */

static void note_ask(struct gathering *gathering)
{
    if (gathering->steps > gathering->could_remap_at)
        gathering->steps_between_asks = gathering->steps - gathering->could_remap_at;
    gathering->could_remap_at = gathering->steps;
}

/* A rule with an interval is answered in the process, so it can do without most round trips. */
static void exchange_now(struct gathering *gathering, struct step_call call, bool rule_is_due)
{
    gathering_settle(gathering);
    start_reduce(gathering, NULL, true);
    gathering_settle(gathering);
    if (gathering->group->is_root) {
        bool advises = !call.cannot_remap;
        bool waits = call.is_urgent || reporter_can_afford(&gathering->reporter, advises);
        if (waits || rule_is_due)
            report(gathering, advises, 0, waits);
    }
    broadcast_now(gathering);
}

/* After the ranks have waited, an exchange for advice starts with the very next step. */
static bool is_next_phase_due(const struct gathering *gathering)
{
    uint64_t steps = gathering->window.count;
    if (gathering->phase == REDUCING)
        return 2 * steps >= gathering->verdict.window;
    return steps >= gathering->verdict.window ||
           (gathering->phase == IDLE && gathering->wants_advice);
}

static void enter_next_phase(struct gathering *gathering)
{
    if (gathering->phase == REDUCING) {
        start_broadcast(gathering);
    } else {
        gathering_settle(gathering);
        start_reduce(gathering, NULL, false);
    }
}

bool gathering_step(struct gathering *gathering, const struct step *step, struct step_call call)
{
    step_add(&gathering->window, step);
    gathering->latest = *step;
    gathering->steps += step->count;

    uint64_t interval = gathering->reporter.rule.interval;
    bool waits = gathering->is_alone || call.is_urgent;
    bool rule_is_due = false;
    if (!call.cannot_remap) {
        uint64_t steps = gathering->steps, previous = gathering->could_remap_at;
        rule_is_due = interval > 0 && steps / interval > previous / interval;
        waits |= interval > 0 ? rule_is_due : steps - previous >= gathering->verdict.steps_to_wait;
        gathering->wants_advice = !waits && interval == 0;
        note_ask(gathering);
    }
    if (waits || is_next_phase_due(gathering)) {
        fenv_t traps;
        feholdexcept(&traps);
        if (waits)
            exchange_now(gathering, call, rule_is_due);
        else
            enter_next_phase(gathering);
        gathering->left_at = gathering->group->now();
        gathering->held_up += gathering->left_at - step->ended_at;
        fesetenv(&traps);
    }
    return !call.cannot_remap && gathering->verdict.answer.yes && (interval == 0 || rule_is_due);
}

/* Remaps and requests */

void gathering_remapped(struct gathering *gathering, double cost, bool waits)
{
    double end = greater(gathering->group->now() - gathering->waited_at, 0);
    struct measurements measured = {
        {[MEASURED_DURATION] = statistic_of(cost, 0), [MEASURED_REMAP_END] = statistic_of(end, 0)}};
    gathering_settle(gathering);
    gathering->verdict.answer.yes = false;
    start_reduce(gathering, &measured, waits);
    if (waits) {
        gathering_settle(gathering);
        broadcast_now(gathering);
    }
    gathering->held_up = 0;
}

void gathering_request(struct gathering *gathering, enum request request,
                       struct measurements *measured)
{
    gathering_settle(gathering);
    start_reduce(gathering, measured, true);
    gathering_settle(gathering);
    *measured = gathering->measured;

    /* A report that allows no remap would take back the advice that the plan follows. */
    struct reporter *reporter = &gathering->reporter;
    if (gathering->group->is_root)
        reporter_send(reporter, request == REQUEST_PLAN && reporter->answer.yes, 0, false);
    if (request == REQUEST_ASK) {
        gathering->wants_advice = false;
        note_ask(gathering);
    }
}

bool gathering_answer(struct gathering *gathering, struct answer answer)
{
    gathering->reporter.answer = answer;
    broadcast_now(gathering);
    bool yes = gathering->verdict.answer.yes;
    gathering->verdict.answer.yes = gathering->reporter.answer.yes = false;
    return yes;
}
