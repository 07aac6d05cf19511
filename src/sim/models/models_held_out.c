/* Workload models that check the advisor after tuning. Never tune to their scores. */
#include "sim/models/model.h"

static void vortex_street(struct scene *scene)
{
    if (scene->step == 0)
        scene->rate = scene_between(scene, 0.0007, 0.001);
    for (int vortex = 0; vortex < 6; vortex++) {
        double travelled = scene->rate * (double)scene->step - 0.25 * vortex;
        if (travelled < 0)
            continue;
        double way = fmod(travelled, 1.5);
        struct body body = {.x = 0.1 + way,
                            .y = vortex % 2 ? 0.38 : 0.62,
                            .radius = 0.06 + 0.04 * way,
                            .weight = 0.25 * fmin(1, 8 * way)};
        scene_paint_body(scene, &body);
    }
}

/* A storm's age runs from 0 to 1, and its dy holds the pace of that. */
static void thunderstorms(struct scene *scene)
{
    for (struct body *storm = scene->bodies; storm < scene->bodies + SCENE_BODIES; storm++) {
        if (storm->weight == 0 && scene_happens(scene, 0.003)) {
            *storm = scene_new_body(scene, 0.06, 0.03);
            storm->dy = 1 / scene_between(scene, 40, 400);
        }
        if (storm->weight == 0)
            continue;
        struct body now = *storm;
        now.x += 0.1 * storm->age;
        now.weight *= sin(M_PI * storm->age);
        scene_paint_body(scene, &now);
        storm->age += storm->dy;
        if (storm->age >= 1)
            storm->weight = 0;
    }
}

static void crack_growth(struct scene *scene)
{
    struct body *tip = &scene->bodies[0];
    if (scene->step == 0)
        *tip = (struct body){.x = 0.1, .y = scene_between(scene, 0.3, 0.7), 0.09, 0.8};
    if (scene_happens(scene, 0.012))
        scene->level += 0.005 * fmin(scene_pareto(scene, 1.2), 30);
    double slip = fmin(scene->level, 0.004);
    scene->level -= slip;
    tip->dx = copysign(slip, tip->dx);
    tip->dy = slip * scene_between(scene, -1, 1);
    scene_move(tip);
    scene_paint_body(scene, tip);
}

/* The orbit shrinks and so quickens, until the two stars are one. */
static void binary_merger(struct scene *scene)
{
    if (scene->step == 0) {
        scene->level = scene_between(scene, 0, 2 * M_PI);
        scene->rate = scene_between(scene, 0.7, 0.85);
    }
    double orbit = 0.3 * sqrt(fmax(0, 1 - scene->time / scene->rate));
    scene->level += 0.0004 / pow(orbit + 0.05, 1.5);
    for (int side = -1; side <= 1; side += 2) {
        struct body star = {.x = 0.5 + side * orbit * cos(scene->level),
                            .y = 0.5 + side * orbit * sin(scene->level),
                            .radius = 0.1,
                            .weight = 0.8 + 0.2 * side};
        scene_paint_body(scene, &star);
    }
}

static void epidemic(struct scene *scene)
{
    for (struct body *city = scene->bodies; city < scene->bodies + 8; city++) {
        if (scene->step == 0) {
            *city = scene_new_body(scene, 0.09, 0.15);
            city->age = scene_between(scene, 0.1, 0.9);
        }
        struct body outbreak = *city;
        outbreak.weight /= pow(cosh((scene->time - city->age) * 10), 2);
        outbreak.weight *= scene->step % 7 < 5 ? 1 : 0.7;
        scene_paint_body(scene, &outbreak);
    }
}

/* The newest parcel of fuel replaces the oldest. */
static void fuel_spray(struct scene *scene)
{
    if (scene->step % 60 == 0 && scene->step % 600 < 360) {
        struct body *parcel = &scene->bodies[scene->step / 60 % SCENE_BODIES];
        *parcel = (struct body){.x = 0.1, .y = 0.5, .radius = 0.07, .weight = 0.12, .dx = 0.003};
        parcel->dy = scene_between(scene, -0.0015, 0.0015);
    }
    for (struct body *parcel = scene->bodies; parcel < scene->bodies + SCENE_BODIES; parcel++) {
        if (parcel->weight == 0)
            continue;
        scene_move(parcel);
        parcel->dx *= 0.995;
        parcel->dy *= 0.995;
        parcel->weight *= 0.996;
        parcel->radius += 0.0001;
        scene_paint_body(scene, parcel);
    }
}

/* clang-format off */
const struct workload_model models_held_out[] = {
    {"vortex-street", "refined vortices are shed and carried out of the box", vortex_street,
     .steps = 2000, .ranks = 12, .side = 32, .step_seconds = 0.01, .jitter = 0.025,
     .overhead = 0.15},
    {"thunderstorms", "storms build up and die at random places", thunderstorms,
     .steps = 1000, .ranks = 36, .side = 64, .step_seconds = 0.6, .jitter = 0.015,
     .overhead = 0.25},
    {"crack-growth", "a refined crack tip sticks and slips", crack_growth,
     .steps = 1400, .ranks = 16, .side = 64, .step_seconds = 3, .jitter = 0.01, .overhead = 0.05,
     .remap_error = 0.015, .even_start = true},
    {"binary-merger", "two stars orbit ever faster, merge and rest", binary_merger,
     .steps = 700, .ranks = 56, .side = 128, .step_seconds = 20, .jitter = 0.008, .overhead = 0.2,
     .remap_period = 4},
    {"epidemic", "outbreaks rise and fall city by city, with a weekly rhythm", epidemic,
     .steps = 365, .ranks = 40, .side = 64, .step_seconds = 90, .jitter = 0.03, .overhead = 0.1},
    {"fuel-spray", "pulses of droplets, whose cost the balancer underrates", fuel_spray,
     .steps = 1800, .ranks = 10, .side = 32, .step_seconds = 0.08, .jitter = 0.01, .overhead = 0.1,
     .blindness = 0.2, .migration = 2},
    {0},
};
/* clang-format on */
