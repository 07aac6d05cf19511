/* Shapes and random events that the workload models are made of. */
#include "sim/models/scene.h"

#include <assert.h>

double scene_between(struct scene *scene, double low, double high)
{
    return low + (high - low) * random_uniform(&scene->random);
}

bool scene_happens(struct scene *scene, double probability)
{
    return random_uniform(&scene->random) < probability;
}

double scene_pareto(struct scene *scene, double shape)
{
    return pow(1 - random_uniform(&scene->random), -1 / shape);
}

struct body scene_new_body(struct scene *scene, double radius, double weight)
{
    struct body body = {0};
    body.x = scene_between(scene, 0.15, 0.85);
    body.y = scene_between(scene, 0.15, 0.85);
    body.radius = radius * scene_between(scene, 0.67, 1.33);
    body.weight = weight * scene_between(scene, 0.67, 1.33);
    double heading = scene_between(scene, 0, 2 * M_PI);
    body.dx = cos(heading);
    body.dy = sin(heading);
    return body;
}

static void bounce(double *position, double *velocity)
{
    if (*position + *velocity < 0 || *position + *velocity > 1)
        *velocity = -*velocity;
    *position += *velocity;
}

void scene_move(struct body *body)
{
    bounce(&body->x, &body->dx);
    bounce(&body->y, &body->dy);
}

static double centre(const struct scene *scene, size_t index)
{
    return ((double)index + 0.5) / (double)scene->side;
}

static double bell(double offset, double radius)
{
    return exp(-offset * offset / (2 * radius * radius)) / (radius * sqrt(2 * M_PI));
}

void scene_paint_body(struct scene *scene, const struct body *body)
{
    double across[SCENE_MAX_SIDE];
    size_t side = scene->side;
    for (size_t column = 0; column < side; column++)
        across[column] = bell(centre(scene, column) - body->x, body->radius);
    for (size_t row = 0; row < side; row++) {
        double height = body->weight * bell(centre(scene, row) - body->y, body->radius);
        for (size_t column = 0; height > 1e-6 && column < side; column++)
            scene->work[row * side + column] += height * across[column];
    }
}

static double length(double x, double y)
{
    return sqrt(x * x + y * y);
}

void scene_paint_front(struct scene *scene, const struct body *body, enum front front, double width,
                       double height)
{
    double speed = length(body->dx, body->dy);
    for (size_t row = 0; row < scene->side; row++) {
        for (size_t column = 0; column < scene->side; column++) {
            double x = centre(scene, column) - body->x, y = centre(scene, row) - body->y;
            double beyond = front == FRONT_LINE ? (x * body->dx + y * body->dy) / speed
                                                : length(x, y) - body->radius;
            double away = front == FRONT_DISC && beyond < 0 ? 0 : fabs(beyond);
            if (away < width)
                scene->work[row * scene->side + column] += height * (1 - away / width);
        }
    }
}

void scene_drift(struct scene *scene, size_t count, double speed)
{
    assert(count <= SCENE_BODIES);
    for (struct body *body = scene->bodies; body < scene->bodies + count; body++) {
        if (scene->step == 0)
            *body = scene_new_body(scene, 0.1, 1.0 / (double)count);
        if (speed > 0) {
            double scale = speed / length(body->dx, body->dy);
            body->dx *= scale;
            body->dy *= scale;
            scene_move(body);
        }
        scene_paint_body(scene, body);
    }
}
