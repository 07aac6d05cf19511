/* Shapes and chances that the workload models are made of. */
#include "sim/models/scene.h"

#include <assert.h>

enum { MAX_SIDE = 256 };

double scene_between(struct scene *scene, double low, double high)
{
    return low + (high - low) * random_uniform(&scene->random);
}

bool scene_chance(struct scene *scene, double probability)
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
    double across[MAX_SIDE];
    size_t side = scene->side;
    assert(side <= MAX_SIDE);
    for (size_t column = 0; column < side; column++)
        across[column] = bell(centre(scene, column) - body->x, body->radius);
    for (size_t row = 0; row < side; row++) {
        double height = body->weight * bell(centre(scene, row) - body->y, body->radius);
        for (size_t column = 0; height > 1e-6 && column < side; column++)
            scene->work[row * side + column] += height * across[column];
    }
}

void scene_paint_front(struct scene *scene, const struct body *body,
                       double (*distance)(const struct body *body, double x, double y),
                       double width, double height)
{
    for (size_t row = 0; row < scene->side; row++) {
        for (size_t column = 0; column < scene->side; column++) {
            double away = fabs(distance(body, centre(scene, column), centre(scene, row)));
            if (away < width)
                scene->work[row * scene->side + column] += height * (1 - away / width);
        }
    }
}

static double length(double x, double y)
{
    return sqrt(x * x + y * y);
}

double scene_from_line(const struct body *body, double x, double y)
{
    return ((x - body->x) * body->dx + (y - body->y) * body->dy) / length(body->dx, body->dy);
}

double scene_from_rim(const struct body *body, double x, double y)
{
    return length(x - body->x, y - body->y) - body->radius;
}

double scene_from_disc(const struct body *body, double x, double y)
{
    double outside = scene_from_rim(body, x, y);
    return outside > 0 ? outside : 0;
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
