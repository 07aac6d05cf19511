/* The workload models that may be looked at while changing the advisor. */
#include "sim/models/model.h"

enum { RANKS_PER_NODE = 8 };

static void shock_front(struct scene *scene)
{
    struct body *shock = &scene->bodies[0];
    if (scene->step == 0) {
        *shock = (struct body){.x = 0.05, .y = 0.5};
        shock->dx = scene_between(scene, 0.0009, 0.0013);
        shock->dy = scene_between(scene, -0.0003, 0.0003);
    }
    scene_move(shock);
    scene_paint_front(scene, shock, FRONT_LINE, 0.12, 4);
}

/* The radius follows Sedov's law, so the rim slows down. */
static void blast_wave(struct scene *scene)
{
    struct body *blast = &scene->bodies[0];
    if (scene->step == 0)
        *blast = scene_new_body(scene, 0, 0);
    blast->radius = 0.6 * pow(scene->time, 0.4);
    scene_paint_front(scene, blast, FRONT_RIM, 0.08, 7);
}

static void clustering(struct scene *scene)
{
    for (struct body *halo = scene->bodies; halo < scene->bodies + SCENE_BODIES; halo++) {
        if (scene->step == 0)
            *halo = scene_new_body(scene, 0.12, 0.002 * fmin(scene_pareto(scene, 1.5), 6));
        halo->weight *= 1.008;
        halo->radius *= 0.9982;
        halo->x += 0.0001 * halo->dx;
        halo->y += 0.0001 * halo->dy;
        scene_paint_body(scene, halo);
    }
}

static void dam_break(struct scene *scene)
{
    if (scene->step == 0)
        scene->rate = scene_between(scene, 16, 22);
    double swing = exp(-5 * scene->time) * cos(scene->rate * scene->time);
    double fall = 1 - exp(-25 * scene->time);
    for (int part = 0; part < 5; part++) {
        struct body water = {.x = 0.5 - 0.38 * swing + 0.16 * (part - 2) * fall * (1 - fabs(swing)),
                             .y = 0.15 + 0.15 * part * (1 - fall),
                             .radius = 0.12,
                             .weight = 1};
        scene_paint_body(scene, &water);
    }
}

static void solidification(struct scene *scene)
{
    for (struct body *grain = scene->bodies; grain < scene->bodies + 3; grain++) {
        if (scene->step == 0)
            *grain = scene_new_body(scene, 0.03, 1);
        grain->radius += 0.00012 * grain->weight;
        scene_paint_front(scene, grain, FRONT_DISC, 0.05, 6);
    }
}

static void throttling(struct scene *scene)
{
    for (size_t rank = 0; rank < scene->ranks; rank++) {
        bool hot = scene->slowness[rank] > 1;
        if (scene_happens(scene, hot ? 0.006 : 0.0004))
            scene->slowness[rank] = hot ? 1 : scene_between(scene, 1.15, 1.6);
    }
}

/* Most intrusions are over before a remap could pay, and a few last very long. */
static void noisy_neighbour(struct scene *scene)
{
    for (size_t first = 0; first < scene->ranks; first += RANKS_PER_NODE) {
        if (--scene->timer[first] <= 0)
            scene->slowness[first] = 1;
        if (scene->timer[first] <= 0 && scene_happens(scene, 0.005)) {
            scene->timer[first] = scene_pareto(scene, 0.7);
            scene->slowness[first] = scene_between(scene, 1.2, 1.9);
        }
        for (size_t rank = first; rank < first + RANKS_PER_NODE; rank++)
            scene->slowness[rank] = scene->slowness[first];
    }
    scene_drift(scene, 4, 0.0001);
}

static void stiff_chemistry(struct scene *scene)
{
    scene_drift(scene, 2, 0.0005);
    for (size_t rank = 0; rank < scene->ranks; rank++)
        scene->stall[rank] = 1 + 0.02 * fmin(scene_pareto(scene, 1.4), 300);
}

/* Equilibration, slow loading, failure, and the calm after it. */
static void multi_phase(struct scene *scene)
{
    if (scene->step == 0)
        scene->level = scene_between(scene, 0.55, 0.7);
    double failing = scene->time - scene->level;
    double loading = scene->time < 0.2 ? 0 : 0.00015;
    scene_drift(scene, 5, failing < 0 ? loading : failing < 0.12 ? 0.004 : 0.00002);
}

static void rough_partition(struct scene *scene)
{
    scene_drift(scene, 6, 0.0006);
}

/* The sun's work moves west and is done in every sixth step only. */
static void day_and_night(struct scene *scene)
{
    if (scene->step == 0)
        scene->level = scene_between(scene, 0, 1);
    double noon = fmod(scene->level + (double)scene->step / 288, 1);
    for (int lap = -1; lap <= 1; lap++) {
        struct body sun = {.x = lap + 1 - noon, .y = 0.5, .radius = 0.2};
        sun.weight = scene->step % 6 == 0 ? 0.45 : 0.2;
        scene_paint_body(scene, &sun);
    }
}

static void steady_state(struct scene *scene)
{
    scene_drift(scene, 3, 0);
}

/* clang-format off */
const struct workload_model models_for_tuning[] = {
    {"shock-front", "a refined band of mesh crosses the box and is reflected", shock_front,
     .steps = 1200, .ranks = 24, .side = 64, .step_seconds = 0.4, .jitter = 0.01, .overhead = 0.1,
     .remap_period = 2},
    {"blast-wave", "a refined ring expands, fast at first and ever slower", blast_wave,
     .steps = 400, .ranks = 64, .side = 128, .step_seconds = 6, .jitter = 0.005, .overhead = 0.15,
     .migration = 1},
    {"clustering", "particles gather into halos at a growing rate", clustering,
     .steps = 600, .ranks = 48, .side = 64, .step_seconds = 45, .jitter = 0.01, .overhead = 0.2},
    {"dam-break", "a column of water falls, sloshes and comes to rest", dam_break,
     .steps = 2000, .ranks = 8, .side = 32, .step_seconds = 0.003, .jitter = 0.02, .overhead = 0.05,
     .even_start = true},
    {"solidification", "grains grow, and the total work with them", solidification,
     .steps = 1500, .ranks = 12, .side = 32, .step_seconds = 0.05, .jitter = 0.01, .overhead = 0.1},
    {"throttling", "processors overheat and run slowly for long spells", throttling,
     .steps = 1500, .ranks = 16, .side = 32, .step_seconds = 0.02, .jitter = 0.01},
    {"noisy-neighbour", "other jobs slow whole nodes for heavy-tailed times", noisy_neighbour,
     .steps = 1000, .ranks = 32, .side = 64, .step_seconds = 0.15, .jitter = 0.02, .overhead = 0.3},
    {"stiff-chemistry", "flames wander under heavy-tailed solver times", stiff_chemistry,
     .steps = 1000, .ranks = 20, .side = 64, .step_seconds = 1.5, .jitter = 0.03, .overhead = 0.05},
    {"multi-phase", "rest, slow loading, sudden failure, and calm", multi_phase,
     .steps = 3000, .ranks = 6, .side = 32, .step_seconds = 0.0004, .jitter = 0.015,
     .overhead = 0.1},
    {"rough-partition", "steady drift, and remaps of varying quality", rough_partition,
     .steps = 800, .ranks = 32, .side = 64, .step_seconds = 0.8, .jitter = 0.005, .overhead = 0.1,
     .remap_error = 0.06},
    {"day-and-night", "sunlight circles a globe and costs most in every sixth step", day_and_night,
     .steps = 900, .ranks = 16, .side = 32, .step_seconds = 0.25, .jitter = 0.01, .overhead = 0.4},
    {"steady-state", "nothing moves, and timings are noisy", steady_state,
     .steps = 300, .ranks = 128, .side = 128, .step_seconds = 2, .jitter = 0.04, .overhead = 0.1},
    {0},
};
/* clang-format on */
