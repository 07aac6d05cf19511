/*
 * One pass over a job that follows many mappings at once. The least time lost up to a remap is
 * the least, over the mappings it could end, of the time lost before that mapping and under it:
 * dynamic programming. The threshold rules share the same mappings, each evaluated once a step.
 */
#include "sim/score/hindsight.h"

#include <math.h>

#include "output/fatal.h"

static const double EXACT_TERMS = 1e9; /* what an exact search may add up: a second or two */
enum { TERMS_PER_MAPPING = 12 };       /* the bookkeeping for one mapping in one step */

static const size_t INTERVALS[HINDSIGHT_INTERVALS] = {
    1,  2,  3,   4,   5,   6,   8,   10,  13,  16,  20,  25,  32,   40,   50,
    64, 80, 100, 128, 160, 200, 250, 320, 400, 500, 640, 800, 1000, 2000, 5000};
static const double THRESHOLDS[HINDSIGHT_THRESHOLDS] = {
    1,   1.01, 1.015, 1.02, 1.03, 1.04, 1.05, 1.065, 1.08, 1.1, 1.125, 1.15,
    1.2, 1.25, 1.3,   1.4,  1.5,  1.65, 1.8,  2,     2.5,  3,   4,     INFINITY};

struct mapping {
    size_t first_step;
    double before; /* the least time lost before first_step, the remap included */
    double waited; /* since then */
    struct load busy;
    unsigned followers; /* the settings that are using it */
};

struct search {
    const struct job *job;
    double remap_cost;
    struct mapping **live; /* spare mappings come after the live ones */
    size_t live_count;
    size_t *previous; /* [steps] the mapping before this one, in the best schedule that has it */
    struct mapping *followed[HINDSIGHT_SETTINGS];
    struct hindsight result;
};

struct remap_rule hindsight_setting(size_t index)
{
    double ratio = THRESHOLDS[index % HINDSIGHT_THRESHOLDS];
    enum rule_kind kind = ratio == 1 ? RULE_EVERY : isinf(ratio) ? RULE_NEVER : RULE_THRESHOLD;
    return (struct remap_rule){kind, INTERVALS[index / HINDSIGHT_THRESHOLDS], ratio};
}

size_t hindsight_width(const struct job *job)
{
    double mappings = ceil((double)job->steps / (double)job->remap_period);
    double pass = (double)job->terms + (double)job->steps * TERMS_PER_MAPPING;
    return mappings * pass / 2 <= EXACT_TERMS ? (size_t)mappings : HINDSIGHT_NARROW_WIDTH;
}

static double exit_cost(const struct search *search, const struct mapping *mapping)
{
    return job_remap_cost(search->job, search->remap_cost, mapping->busy);
}

/* Takes the step under every live mapping. Returns the one to leave it by, or to end on. */
static struct mapping take_step(struct search *search, size_t step, double *least)
{
    const struct job *job = search->job;
    const struct mapping *leader = search->live[0];
    *least = INFINITY;
    for (size_t i = 0; i < search->live_count; i++) {
        struct mapping *mapping = search->live[i];
        mapping->busy = job->busy(job, mapping->first_step, step);
        mapping->waited += job_waiting(job, step, mapping->busy);
        double lost = mapping->before + mapping->waited +
                      (step + 1 < job->steps ? exit_cost(search, mapping) : 0);
        if (lost < *least) {
            *least = lost;
            leader = mapping;
        }
    }
    return *leader;
}

/* Answers for each setting as rule_due would, but looks at each interval only once. */
static void move_followers(struct search *search, struct mapping *fresh)
{
    size_t steps = fresh->first_step, checked = steps - search->job->remap_period;
    for (size_t row = 0; row < HINDSIGHT_INTERVALS; row++) {
        struct remap_rule every = {.kind = RULE_EVERY, .interval = INTERVALS[row]};
        if (!rule_due(&every, &(struct rule_progress){steps, .checked = checked}, 0, 0, 0))
            continue;
        for (size_t column = 0; column < HINDSIGHT_THRESHOLDS; column++) {
            size_t index = row * HINDSIGHT_THRESHOLDS + column;
            struct mapping *old = search->followed[index];
            if (THRESHOLDS[column] > 1 && load_imbalance(old->busy) <= THRESHOLDS[column])
                continue;
            search->result.settings[index].lost += old->waited + exit_cost(search, old);
            search->result.settings[index].remaps++;
            search->followed[index] = fresh;
            old->followers--;
            fresh->followers++;
        }
    }
}

/*
 * Large for a mapping that is far behind the leader. Old ones are thinned as well, the roundest
 * step numbers last, so that long cycles stay in the search beside short ones.
 */
static double drop_priority(const struct mapping *mapping, size_t step, double leading)
{
    double behind = mapping->before + mapping->waited - leading;
    size_t roundness = mapping->first_step & -mapping->first_step;
    return behind * fabs(behind) * (double)(step - mapping->first_step) / (double)roundness;
}

/* Drops a mapping if more than `width` are kept for the search alone. */
static bool drop_one(struct search *search, size_t width, size_t step, double leading)
{
    size_t unfollowed = 0, worst = 0;
    double most = -INFINITY;
    for (size_t i = 0; i < search->live_count; i++) {
        if (search->live[i]->followers)
            continue;
        unfollowed++;
        double score = drop_priority(search->live[i], step, leading);
        if (score >= most) {
            most = score;
            worst = i;
        }
    }
    if (unfollowed <= width)
        return false;
    struct mapping *dropped = search->live[worst];
    search->live[worst] = search->live[--search->live_count];
    search->live[search->live_count] = dropped;
    search->result.exact = false;
    return unfollowed > width + 1;
}

/* Returns the mapping that the best schedule ends on. */
static size_t sweep(struct search *search, size_t width, struct progress *progress)
{
    const struct job *job = search->job;
    struct mapping leader = {0};
    for (size_t step = 0; step < job->steps; step++) {
        leader = take_step(search, step, &search->result.best.lost);
        if (!job_can_remap_after(job, step))
            continue;
        struct mapping *fresh = search->live[search->live_count++];
        *fresh = (struct mapping){.first_step = step + 1, .before = search->result.best.lost};
        search->previous[step + 1] = leader.first_step;
        move_followers(search, fresh);
        while (search->live_count > width &&
               drop_one(search, width, step + 1, leader.before + leader.waited))
            ;
        progress_update(progress, (double)step / (double)job->steps);
    }
    return leader.first_step;
}

struct hindsight hindsight_search(const struct job *job, double remap_cost, size_t width,
                                  struct progress *progress)
{
    size_t capacity = width + HINDSIGHT_SETTINGS + 1;
    struct mapping *mappings = memory_array(capacity, sizeof *mappings);
    struct search search = {.job = job,
                            .remap_cost = remap_cost,
                            .live = memory_array(capacity, sizeof(struct mapping *)),
                            .live_count = 1,
                            .previous = memory_array(job->steps, sizeof(size_t)),
                            .result.schedule = memory_array(job->steps, sizeof(bool)),
                            .result.exact = true};
    for (size_t i = 0; i < capacity; i++)
        search.live[i] = &mappings[i];
    for (size_t i = 0; i < HINDSIGHT_SETTINGS; i++)
        search.followed[i] = &mappings[0];
    mappings[0].followers = HINDSIGHT_SETTINGS;

    for (size_t mapping = sweep(&search, width, progress); mapping > 0;
         mapping = search.previous[mapping]) {
        search.result.best.remaps++;
        search.result.schedule[mapping - 1] = true;
    }
    for (size_t i = 0; i < HINDSIGHT_SETTINGS; i++)
        search.result.settings[i].lost += search.followed[i]->waited;
    free(search.previous);
    free(search.live);
    free(mappings);
    return search.result;
}
