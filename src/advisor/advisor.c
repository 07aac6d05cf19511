/* One job's way from reports to advice: optimal stopping against the going rate. */
#include "advisor/advisor.h"

#include <stdlib.h>

#include "advisor/memory.h"
#include "advisor/meter.h"
#include "advisor/price.h"
#include "advisor/rate.h"
#include "advisor/state.h"
#include "advisor/trail.h"

/* In scales above the going rate. They keep any one step from dominating. */
static const double MOST_COUNTED = 0.7;
static const double MOST_STAY_COST = 1.8;
static const double LEAST_STAY_COST = -8;
static const double MOST_REMAP_COST = 5;
static const double LEAST_REMAP_COST = -1;

static const double SMOOTHING = 0.3;     /* the window, as a share of the cycle so far */
static const double FRESH_EXCESS = -0.5; /* one step shows nothing lasting */
static const double LASTING_STREAK = 16; /* no longer a burst */
static const double GR = 1;
static const double RN = 1;
static const double PASS = 16;

/* In remap costs. */
static const double FIRST_PROBE = 0.85;
static const double LATER_PROBE = 32;
static const double PATIENCE = 0.025;
static const double MOST_PATIENCE = 0.6;
static const double LAST_REMAP_GAIN = 1.25;
static const double BK = 0.6;
static const double LEAST_WAIT_CHARGE = 0.1;

static const double UNSEEN_LOSS_SHARE = 0.25;

const struct qlearn_params advisor_params = {
    .actions = ADVISOR_ACTIONS,
    .discount = 0.98,
    .step_size = {.scale = 0.6, .offset = 8, .power = 0.65},
    .bound = {.initial = 1024, .growth = 2},
    .reset_function = advisor_reset_value,
};

const char *const advisor_memory_names[ADVISOR_MEMORY] = {
    [MEMORY_CYCLES] = "cycles",
    [MEMORY_CYCLE_STEPS] = "cycle_steps",
    [MEMORY_CYCLE_LOSS] = "cycle_loss",
    [MEMORY_FRESH_LOSS] = "fresh_loss",
    [MEMORY_PERSISTENCE_XY] = "persistence_xy",
    [MEMORY_PERSISTENCE_XX] = "persistence_xx",
    [MEMORY_COSTS_SEEN] = "costs_seen",
    [MEMORY_COST] = "cost",
    [MEMORY_GUESS] = "guess",
    [MEMORY_MIGRATION_XY] = "migration_xy",
    [MEMORY_MIGRATION_XX] = "migration_xx",
    [MEMORY_MIGRATION_YY] = "migration_yy",
    [MEMORY_RUN_STEPS] = "run_steps",
    [MEMORY_RUN_STEPS_BEFORE] = "run_steps_before",
};

/* What begins anew with each remap. Times are seconds. */
struct watch {
    struct cycle cycle;
    double latest, least, smooth; /* losses in a step */
    double streak;                /* steps in a row above the going rate */
    double suspected;             /* lost, for all we know, to a mapping that was bad all along */
    double patience, waited;      /* what exploring may cost, and has */
};

/* A remap whose result is not yet known. */
struct pending_remap {
    bool exists;
    uint64_t state;
    double scale;
    double extra_cost; /* beyond the usual, spread over a cycle */
};

struct advisor_job {
    struct advisor_profile *profile;
    bool frozen;
    struct random random;
    struct meter meter;
    struct price price;
    struct history history;
    struct rate rate;
    struct watch watch;
    struct trail trail;
    struct pending_remap pending;
    double probe_after;
    struct advisor_advice advice;
    struct advisor_summary summary;
};

struct advisor_job *advisor_job_create(struct advisor_profile *profile,
                                       const struct advisor_options *options)
{
    struct advisor_job *job = malloc(sizeof *job);
    if (job)
        *job = (struct advisor_job){
            .profile = profile,
            .frozen = options->frozen,
            .random = {options->seed},
            .meter.unit = options->unit,
            .price.guess = fmin(options->remap_cost, LONGEST_DURATION),
            .probe_after = profile->memory[MEMORY_CYCLES] >= 1 ? LATER_PROBE : FIRST_PROBE,
            .advice.reason = "no step has been reported",
        };
    return job;
}

/* Watching a step */

static void settle(struct advisor_job *job, double loss)
{
    const double *memory = job->profile->memory;
    struct watch *watch = &job->watch;
    job->history = history_recall(memory, job->meter.balanced_step);
    if (job->summary.remaps == 0)
        price_expect(&job->price, memory, job->meter.balanced_step);
    if (job->summary.steps <= 2) {
        double least = watch->cycle.steps > 0 ? fmin(watch->latest, loss) : loss;
        watch->cycle.loss = watch->cycle.steps * least;
        watch->smooth = least;
        watch->suspected = 0;
    }
}

static void watch_step(struct advisor_job *job, double loss, bool has_loads)
{
    struct watch *watch = &job->watch;
    struct cycle *cycle = &watch->cycle;
    double most = job->rate.level + MOST_COUNTED * job->rate.scale;
    if (watch->streak >= PASS)
        most = fmax(most, watch->latest);
    double counted = job->summary.steps == 1 ? loss : fmin(loss, most);
    watch->least = cycle->steps == 0 ? loss : fmin(watch->least, loss);
    watch->suspected +=
        has_loads ? counted : UNSEEN_LOSS_SHARE * (counted + job->meter.balanced_step);
    cycle->steps++;
    cycle->loss += counted;
    if (cycle->steps <= 2)
        cycle->fresh = cycle->steps == 1 ? counted : watch->least;
    watch->smooth +=
        (counted - watch->smooth) / (cycle->steps == 1 ? 1 : 1 + SMOOTHING * cycle->steps);
    watch->latest = loss;
    if (job->history.cycles == 0 && job->summary.remaps == 0)
        job->history.average.fresh = cycle->fresh;
}

static uint64_t classify(struct advisor_job *job)
{
    struct watch *watch = &job->watch;
    double lasting = rate_excess(&job->rate, watch->smooth);
    double latest = rate_excess(&job->rate, watch->latest);
    watch->streak = latest > 0 ? watch->streak + 1 : 0;
    if (watch->cycle.steps == 1)
        lasting = fmin(lasting, FRESH_EXCESS);
    return advisor_state_of(lasting, latest, watch->streak);
}

/* Learning */

static void learn_remap(struct advisor_job *job)
{
    struct pending_remap *remap = &job->pending;
    double undone = job->watch.cycle.steps > 0 ? job->watch.least - job->history.average.fresh : 0;
    double cost =
        clamp(GR * (undone + remap->extra_cost) / remap->scale, LEAST_REMAP_COST, MOST_REMAP_COST);
    if (remap->exists && !job->frozen)
        qlearn_update(job->profile->table,
                      &(struct qlearn_transition){remap->state, ADVISOR_REMAP, cost,
                                                  QLEARN_ABSORBING, QLEARN_ALL_ACTIONS});
    remap->exists = false;
}

static void end_cycle(struct advisor_job *job)
{
    learn_remap(job);
    trail_finish(&job->trail, job->profile->table);
    if (job->summary.remaps > 0 && job->watch.cycle.steps > 0)
        history_add(&job->history, job->profile->memory, job->meter.balanced_step,
                    &job->watch.cycle, job->rate.surprise);
}

/* Deciding */

/* Explores by waiting, within a random allowance that shrinks as the state becomes known. */
static bool waits_to_learn(struct advisor_job *job, bool remap, double price)
{
    struct watch *watch = &job->watch;
    if (remap && watch->patience == 0) {
        double visits = (double)qlearn_visits(job->profile->table, job->advice.state, ADVISOR_STAY);
        double luck = 1 - random_uniform(&job->random);
        watch->patience = price * fmin(PATIENCE / (luck * pow(1 + visits, BK)), MOST_PATIENCE);
    }
    double excess = watch->latest - job->rate.level;
    if (watch->patience > 0)
        watch->waited =
            fmax(0, watch->waited +
                        (remap ? fmax(excess, LEAST_WAIT_CHARGE * job->rate.scale) : excess));
    return remap && watch->waited < watch->patience;
}

static bool ends_too_soon(const struct advisor_job *job, double price)
{
    const double *memory = job->profile->memory;
    double left = memory[MEMORY_RUN_STEPS] - (double)job->summary.steps;
    double gain = job->watch.latest - (job->rate.level - job->rate.scale);
    return memory[MEMORY_RUN_STEPS] == memory[MEMORY_RUN_STEPS_BEFORE] && left >= 0 &&
           left * gain < LAST_REMAP_GAIN * price;
}

static void advise(struct advisor_job *job, bool remap, const char *reason)
{
    job->advice.remap = remap;
    job->advice.reason = reason;
}

static void decide(struct advisor_job *job, double price)
{
    const double *q = job->advice.q;
    bool remap = q[ADVISOR_REMAP] < q[ADVISOR_STAY];
    bool waits = !job->frozen && waits_to_learn(job, remap, price);
    bool probes =
        job->summary.steps > 1 && job->watch.suspected > job->probe_after * job->price.usual;
    probes |= job->watch.streak > LASTING_STREAK && q[ADVISOR_STAY] > 0 && !remap;
    if (!remap && !probes)
        advise(job, false, "staying is cheaper");
    else if (ends_too_soon(job, job->price.usual))
        advise(job, false, "the run is expected to end before a remap pays");
    else if (probes)
        advise(job, true, "to see what a remap achieves");
    else if (waits)
        advise(job, false, "to see whether waiting pays");
    else
        advise(job, true, "a remap is cheaper");
}

struct advisor_advice advisor_step(struct advisor_job *job, const struct advisor_report *report)
{
    struct qlearn *table = job->profile->table;
    double loss = meter_loss(&job->meter, report, ++job->summary.steps);
    if (job->summary.steps <= METER_SETTLING_STEPS)
        settle(job, loss);
    watch_step(job, loss, report->has_loads);
    job->summary.step_time += fmin(report->time, LONGEST_DURATION);
    job->summary.imbalance_time += report->has_loads ? loss : loss - job->watch.least;

    struct rate before = job->rate;
    double price = price_fixed(&job->price, job->profile->memory);
    job->rate = rate_estimate(&job->history, job->profile->memory, &job->watch.cycle,
                              job->summary.remaps > 0, price);
    uint64_t state = classify(job);
    if (job->watch.cycle.steps == RN)
        learn_remap(job);
    if (job->watch.cycle.steps > 1 && !job->frozen)
        trail_stay(&job->trail, table, job->advice.state,
                   clamp(rate_excess(&before, loss), LEAST_STAY_COST, MOST_STAY_COST), state);

    job->advice.state = state;
    for (uint32_t action = 0; action < ADVISOR_ACTIONS; action++)
        job->advice.q[action] = qlearn_value(table, state, action);
    if (report->has_loads || job->summary.steps >= METER_SETTLING_STEPS)
        decide(job, price);
    else
        advise(job, false, "too few steps have been timed");
    return job->advice;
}

void advisor_remapped(struct advisor_job *job, double cost)
{
    struct watch *watch = &job->watch;
    if (watch->cycle.steps > 0) {
        end_cycle(job);
        job->pending = (struct pending_remap){
            true, job->advice.state, job->rate.scale,
            job->summary.remaps ? (cost - job->price.usual) / watch->cycle.steps : 0};
        if (watch->suspected > job->probe_after * job->price.usual)
            job->probe_after *= 2;
        job->probe_after = fmax(job->probe_after, LATER_PROBE);
        price_measure(&job->price, job->profile->memory, job->meter.balanced_step, cost,
                      watch->latest);
    }
    *watch = (struct watch){0};
    advise(job, false, "just remapped");
    job->summary.remaps++;
    job->summary.remap_time += fmin(cost, LONGEST_DURATION);
}

void advisor_job_destroy(struct advisor_job *job)
{
    if (job && job->summary.steps > 0) {
        double *memory = job->profile->memory;
        job->history.surprise = 0;
        end_cycle(job);
        memory[MEMORY_RUN_STEPS_BEFORE] = memory[MEMORY_RUN_STEPS];
        memory[MEMORY_RUN_STEPS] = (double)job->summary.steps;
    }
    free(job);
}

struct advisor_advice advisor_query(const struct advisor_job *job)
{
    return job->advice;
}

struct advisor_summary advisor_summary(const struct advisor_job *job)
{
    return job->summary;
}
