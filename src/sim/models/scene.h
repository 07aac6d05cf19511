/* What a workload model draws on: a square grid of cells to paint work onto, and the machine. */
#ifndef QREMAP_SIM_SCENE_H
#define QREMAP_SIM_SCENE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/random.h"

enum { SCENE_BODIES = 12 };

/* A lump of work. Coordinates run from 0 to 1. */
struct body {
    double x, y;
    double radius;
    double weight; /* in all, where the grid's background weighs 1 */
    double dx, dy; /* for the model's own use, like the age */
    double age;
};

struct scene {
    size_t side;
    size_t ranks;
    size_t step;
    double time; /* from 0 at the first step towards 1 at the last */
    struct random random;

    /* Set afresh before each step. */
    double *work;    /* [side * side] by rows; 1 in each cell */
    double *stall;   /* [ranks] a factor on busy time that the balancer cannot see; 1 */
    double overhead; /* added to the model's own, in average balanced steps; 0 */

    /* Kept from step to step. */
    double *slowness; /* [ranks] a factor on busy time that the balancer allows for; 1 at first */
    double *timer;    /* [ranks] for the model's own use, like the rest; 0 at first */
    struct body bodies[SCENE_BODIES];
    double level;
    double rate;
};

double scene_between(struct scene *scene, double low, double high);
bool scene_chance(struct scene *scene, double probability);

/* At least 1. The smaller the shape, the heavier the tail. */
double scene_pareto(struct scene *scene, double shape);

/* Anywhere away from the edges, with radius and weight within a third of these. */
struct body scene_new_body(struct scene *scene, double radius, double weight);

/* Moves a body by (dx, dy), bouncing off the edges. */
void scene_move(struct body *body);

/* A Gaussian lump. The part outside the grid is lost. */
void scene_paint_body(struct scene *scene, const struct body *body);

/* Adds `height` to the cells where `distance`, called with the body, is near zero. */
void scene_paint_front(struct scene *scene, const struct body *body,
                       double (*distance)(const struct body *body, double x, double y),
                       double width, double height);

/* Distances: from the line through the body across (dx, dy), from its rim, and from its disc. */
double scene_from_line(const struct body *body, double x, double y);
double scene_from_rim(const struct body *body, double x, double y);
double scene_from_disc(const struct body *body, double x, double y);

/* Paints `count` lumps that cross the grid at about this speed per step. */
void scene_drift(struct scene *scene, size_t count, double speed);

#endif
