#include "codes.h"

#include <stdlib.h>
#include <string.h>

#include "base/random.h"

enum { TIMED_STEPS = 8 };

static const char *const NAMES[WORK_KINDS] = {"cells", "particles", "pairs", "reacting"};
static const double SLOWNESS = 1.5, NOISE = 0.03, STALL = 3;

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        abort();
    return memory;
}

/* Flows */

static void hilbert_point(unsigned side, size_t distance, unsigned *x, unsigned *y)
{
    *x = *y = 0;
    for (unsigned size = 1; size < side; size *= 2, distance /= 4) {
        unsigned right = distance / 2 % 2, up = (distance ^ right) % 2;
        unsigned from_x = *x, from_y = *y;
        if (!up) {
            *x = right ? size - 1 - from_y : from_y;
            *y = right ? size - 1 - from_x : from_x;
        }
        *x += size * right;
        *y += size * up;
    }
}

static double bump(double distance, double width)
{
    double fall = 1 - distance * distance / (4 * width * width);
    return fall > 0 ? fall * fall * fall : 0;
}

/* `time` goes from 0 to 1, and `luck` lies between those. */
static double density(enum shape shape, double x, double y, double time, double luck)
{
    double angle = 6 * luck + 3 * time;
    switch (shape) {
    case CLOUD:
        return bump(hypot(x - 0.5 - 0.25 * cos(angle), y - 0.5 - 0.2 * sin(angle)), 0.15);
    case SHELL:
        return 0.02 + bump(hypot(x - 0.3 - 0.2 * luck, y - 0.4) - 0.1 - 0.4 * time, 0.06);
    case FRONT:
        return 0.05 + bump(x + (0.2 + 0.4 * luck) * y - 0.2 - 0.8 * time, 0.1);
    default:
        return bump(hypot(x - 0.1 - 0.8 * time, y - 0.3 - 0.2 * luck), 0.08 + 0.06 * time) +
               0.5 * bump(hypot(x - 0.7, y - 0.9 + 0.7 * time), 0.12);
    }
}

struct flow flow_create(enum shape shape, unsigned side, size_t steps, uint64_t seed)
{
    struct flow flow = {(size_t)side * side, steps, NULL};
    flow.particles = allocate(flow.boxes * steps, sizeof *flow.particles);
    struct random random = {seed};
    double luck = random_uniform(&random);
    for (size_t box = 0; box < flow.boxes; box++) {
        unsigned x, y;
        hilbert_point(side, box, &x, &y);
        double roughness = 0.8 + 0.4 * random_uniform(&random);
        for (size_t step = 0; step < steps; step++)
            flow.particles[step * flow.boxes + box] =
                (float)(roughness * density(shape, (x + 0.5) / side, (y + 0.5) / side,
                                            (double)step / (double)steps, luck));
    }
    return flow;
}

/* A job */

struct rank {
    double counts[WORK_KINDS];
    double rates[TIMED_STEPS]; /* its timer over its guessed load */
};

struct box {
    double weight;
    size_t index;
};

struct play {
    const struct code *code;
    const struct flow *flow;
    struct setup setup;
    enum policy policy;
    struct random random;
    size_t step, age;
    double cycle_loss;
    double costs[WORK_KINDS], guess[WORK_KINDS], most[WORK_KINDS];
    struct forecast_kinds kinds;
    unsigned counted[WORK_KINDS]; /* the work behind each of those kinds */

    size_t *owners;
    struct box *boxes;
    struct rank *ranks;
    double *timers, *counts, *factors;
    struct advisor_job *advisor;
    struct forecast_job *forecast;
    struct outcome outcome;
};

static void add_box(const struct flow *flow, size_t index, double counts[WORK_KINDS])
{
    double particles = flow->particles[index];
    counts[CELLS] += 1;
    counts[PARTICLES] += particles;
    counts[PAIRS] += particles * particles;
    counts[REACTING] += greater(particles - 0.3, 0);
}

/* The mean step takes 1. */
static void set_costs(struct play *play)
{
    const struct code *code = play->code;
    double totals[WORK_KINDS] = {0}, samples = 0;
    for (size_t step = 0; step < play->flow->steps; step += 10, samples++)
        for (size_t box = 0; box < play->flow->boxes; box++)
            add_box(play->flow, step * play->flow->boxes + box, totals);
    for (unsigned kind = 0; kind < WORK_KINDS; kind++) {
        double mean = totals[kind] / samples / (double)play->setup.ranks;
        play->costs[kind] = code->shares[kind] / mean;
        play->guess[kind] = play->costs[kind] * code->misjudged[kind];
        play->most[kind] = code->most[kind] * mean;
        if (play->policy != COUNTED || code->shares[kind] == 0 || code->hidden[kind] ||
            (code->one_weight && play->kinds.count > 0))
            continue;
        play->counted[play->kinds.count] = kind;
        play->kinds.most[play->kinds.count] = play->most[kind];
        forecast_add_kind(&play->kinds, NAMES[kind], strlen(NAMES[kind]));
    }
}

static double slowness(const struct play *play, size_t rank)
{
    bool changed = play->code->slow_ranks_change && 2 * play->step >= play->flow->steps;
    double ranks = (double)play->setup.ranks;
    double place = (double)rank - floor(ranks * (changed ? 0.625 : 0.125));
    return place >= 0 && place < ranks * play->code->slow_share ? SLOWNESS : 1;
}

static double burstiness(const struct play *play)
{
    unsigned period = play->code->period;
    return period == 0 ? 0 : play->step % period == 0 ? (period - 1) / 2.0 : -0.5;
}

static int heavier_first(const void *first, const void *second)
{
    const struct box *a = first, *b = second;
    return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight)
                                  : (a->index > b->index) - (a->index < b->index);
}

static void pack(struct play *play)
{
    double *loads = memset(play->factors, 0, play->setup.ranks * sizeof *loads);
    qsort(play->boxes, play->flow->boxes, sizeof *play->boxes, heavier_first);
    for (const struct box *box = play->boxes; box < play->boxes + play->flow->boxes; box++) {
        size_t lightest = 0;
        for (size_t rank = 0; rank < play->setup.ranks; rank++)
            lightest = loads[rank] < loads[lightest] ? rank : lightest;
        loads[lightest] += box->weight;
        play->owners[box->index] = lightest;
    }
}

static void partition(struct play *play, const double weights[WORK_KINDS])
{
    double total = 0, before = 0, ranks = (double)play->setup.ranks;
    for (size_t box = 0; box < play->flow->boxes; box++) {
        double counts[WORK_KINDS] = {0};
        add_box(play->flow, play->step * play->flow->boxes + box, counts);
        double weight = dot(weights, counts, WORK_KINDS) * play->factors[play->owners[box]];
        play->boxes[box] = (struct box){weight, box};
        total += weight;
    }
    if (play->setup.packed) {
        pack(play);
        return;
    }
    for (size_t box = 0; box < play->flow->boxes; before += play->boxes[box++].weight)
        play->owners[box] =
            (size_t)lesser((before + play->boxes[box].weight / 2) / total * ranks, ranks - 1);
}

/* Returns the step's imbalance. */
static double run_step(struct play *play)
{
    const struct code *code = play->code;
    for (size_t rank = 0; rank < play->setup.ranks; rank++)
        memset(play->ranks[rank].counts, 0, sizeof play->ranks[rank].counts);
    for (size_t box = 0; box < play->flow->boxes;) {
        size_t owner = play->owners[box];
        struct rank rank = play->ranks[owner];
        for (; box < play->flow->boxes && play->owners[box] == owner; box++)
            add_box(play->flow, play->step * play->flow->boxes + box, rank.counts);
        play->ranks[owner] = rank;
    }
    double slowest = 0, sum = 0, work = 0, speed = 0;
    bool overflows = false;
    for (size_t i = 0; i < play->setup.ranks; i++) {
        struct rank *rank = &play->ranks[i];
        double own = dot(play->guess, rank->counts, WORK_KINDS);
        double burst = burstiness(play) * play->costs[PARTICLES] * rank->counts[PARTICLES];
        double seconds = (dot(play->costs, rank->counts, WORK_KINDS) + burst) * slowness(play, i);
        slowest = greater(slowest, seconds);
        sum += seconds;
        work += seconds / slowness(play, i);
        speed += 1 / slowness(play, i);
        play->timers[i] = (seconds + code->overhead) *
                          exp((NOISE + code->noise) * random_normal(&play->random)) *
                          (random_uniform(&play->random) < code->stalls ? STALL : 1);
        rank->rates[play->age % TIMED_STEPS] = play->timers[i] / greater(own, 1e-9);
        for (unsigned kind = 0; kind < play->kinds.count; kind++)
            play->counts[i * play->kinds.count + kind] =
                code->one_weight ? own : rank->counts[play->counted[kind]];
        for (unsigned kind = 0; kind < WORK_KINDS; kind++)
            overflows |= play->most[kind] > 0 && rank->counts[kind] > play->most[kind];
    }
    play->age++;
    play->outcome.overflows += overflows;
    play->outcome.lost += slowest - work / speed;
    return slowest - sum / (double)play->setup.ranks;
}

/* The rivals see the true times, and also remap for a standing loss, which new weights may cure. */
static bool is_due(struct play *play, double imbalance)
{
    double cost = play->setup.remap_cost, standing = (double)play->age * imbalance;
    play->cycle_loss += imbalance;
    if (play->policy < PLAIN)
        return standing - play->cycle_loss >= cost || (play->age >= 20 && standing >= 4 * cost);
    forecast_job_step(play->forecast, play->timers, play->counts, 1);
    struct forecast_signs signs = forecast_job_signs(play->forecast, 1);
    struct advisor_report report = {.has_loads = true,
                                    .misweighted = forecast_misweighted(&signs),
                                    .crowded = signs.crowded > 0};
    for (size_t rank = 0; rank < play->setup.ranks; rank++) {
        report.time = report.max = greater(report.max, play->timers[rank]);
        report.mean += play->timers[rank] / (double)play->setup.ranks;
    }
    return advisor_step(play->advisor, &report).remap;
}

static int ascending(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static double median_rate(const struct play *play, struct rank *rank)
{
    size_t count = play->age < TIMED_STEPS ? play->age : TIMED_STEPS;
    qsort(rank->rates, count, sizeof *rank->rates, ascending);
    return (rank->rates[(count - 1) / 2] + rank->rates[count / 2]) / 2;
}

static void learn_weights(struct play *play, double weights[WORK_KINDS])
{
    struct forecast_weights learned = forecast_job_weights(play->forecast, true, play->factors);
    play->outcome.warnings += learned.warning != NULL;
    advisor_expect_weights(play->advisor);
    if (!learned.learned || play->code->one_weight)
        return;
    memset(weights, 0, WORK_KINDS * sizeof *weights);
    for (unsigned kind = 0; kind < play->kinds.count; kind++)
        weights[play->counted[kind]] = learned.costs[kind];
}

static void remap(struct play *play)
{
    double weights[WORK_KINDS];
    memcpy(weights, play->policy == KNOWN ? play->costs : play->guess, sizeof weights);
    for (size_t rank = 0; rank < play->setup.ranks; rank++)
        play->factors[rank] = play->policy == KNOWN   ? slowness(play, rank)
                              : play->policy == TIMED ? median_rate(play, &play->ranks[rank])
                                                      : 1;
    if (play->policy >= AIMED)
        learn_weights(play, weights);
    partition(play, weights);
    if (play->policy >= PLAIN) {
        forecast_job_remapped(play->forecast);
        advisor_remapped(play->advisor, play->setup.remap_cost);
    }
    play->outcome.lost += play->setup.remap_cost;
    play->outcome.remaps++;
    play->age = 0;
    play->cycle_loss = 0;
}

static void open_job(struct play *play, struct advisor_profile *profile)
{
    play->advisor =
        advisor_job_create(profile, &(struct advisor_options){.remap_cost = play->setup.remap_cost,
                                                              .seed = play->setup.seed});
    play->forecast =
        forecast_job_create(&(struct forecast_group){0}, &play->kinds, profile->memory);
    if (!play->advisor || !play->forecast ||
        !forecast_job_resize(play->forecast, play->setup.ranks))
        abort();
}

static void close_job(struct play *play, struct advisor_profile *profile)
{
    double numbers[FORECAST_NEWS];
    struct forecast_news news;
    forecast_job_finish(play->forecast);
    forecast_job_news(play->forecast, numbers);
    memcpy(&news, numbers, sizeof news);
    memcpy(profile->memory, news.memory, sizeof news.memory);
    play->outcome.summary = news.summary;
    forecast_job_destroy(play->forecast);
    advisor_job_destroy(play->advisor);
}

struct outcome code_play(const struct code *code, const struct flow *flow, struct setup setup,
                         enum policy policy, struct advisor_profile *profile)
{
    struct play play = {.code = code,
                        .flow = flow,
                        .setup = setup,
                        .policy = policy,
                        .random = {setup.seed},
                        .owners = allocate(flow->boxes, sizeof *play.owners),
                        .boxes = allocate(flow->boxes, sizeof *play.boxes),
                        .ranks = allocate(setup.ranks, sizeof *play.ranks),
                        .timers = allocate(setup.ranks, sizeof *play.timers),
                        .counts = allocate(setup.ranks, WORK_KINDS * sizeof *play.counts),
                        .factors = allocate(setup.ranks, sizeof *play.factors)};
    set_costs(&play);
    if (policy >= PLAIN)
        open_job(&play, profile);
    play.factors[0] = 1;
    partition(&play, play.guess);
    for (play.step = 1; play.step < flow->steps; play.step++) {
        for (unsigned kind = 0; play.step == flow->steps / 2 && kind < WORK_KINDS; kind++)
            play.costs[kind] *= 1 + code->later[kind];
        if (is_due(&play, run_step(&play)) && play.step + 1 < flow->steps)
            remap(&play);
    }
    if (policy >= PLAIN)
        close_job(&play, profile);
    memcpy(play.outcome.costs, play.costs, sizeof play.costs);
    free(play.owners);
    free(play.boxes);
    free(play.ranks);
    free(play.timers);
    free(play.counts);
    free(play.factors);
    return play.outcome;
}
