/* What a workload model draws on: a square grid of cells to paint work onto, and the machine. */
#ifndef QREMAP_SIM_SCENE_H
#define QREMAP_SIM_SCENE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/random.h"

enum { SCENE_BODIES = 12, SCENE_MAX_RANKS = 128, SCENE_MAX_SIDE = 128 };
enum { SCENE_MAX_CELLS = SCENE_MAX_SIDE * SCENE_MAX_SIDE };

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
    double work[SCENE_MAX_CELLS];  /* by rows; 1 in each cell */
    double stall[SCENE_MAX_RANKS]; /* a factor on busy time that the balancer cannot see; 1 */

    /* Kept from step to step. */
    double slowness[SCENE_MAX_RANKS]; /* a factor on it that the balancer allows for; 1 at first */
    double timer[SCENE_MAX_RANKS];    /* for the model's own use, like the rest; 0 at first */
    struct body bodies[SCENE_BODIES];
    double level;
    double rate;
};

double scene_between(struct scene *scene, double low, double high);
bool scene_happens(struct scene *scene, double probability);

/* At least 1. The smaller the shape, the heavier the tail. */
double scene_pareto(struct scene *scene, double shape);

/* Anywhere away from the edges, with radius and weight within a third of these. */
struct body scene_new_body(struct scene *scene, double radius, double weight);

/* Moves a body by (dx, dy), bouncing off the edges. */
void scene_move(struct body *body);

/* A Gaussian lump. The part outside the grid is lost. */
void scene_paint_body(struct scene *scene, const struct body *body);

/* The line through a body across (dx, dy), its rim, or all within that. */
enum front { FRONT_LINE, FRONT_RIM, FRONT_DISC };

/* Adds `height` to the cells on the front, and less and less up to `width` from it. */
void scene_paint_front(struct scene *scene, const struct body *body, enum front front, double width,
                       double height);

/* Paints `count` lumps that cross the grid at about this speed per step. */
void scene_drift(struct scene *scene, size_t count, double speed);

#endif
