/* Explicit finite volumes on the unit square, whose walls are insulated. */
#include "heat.h"

#include <math.h>
#include <p4est_extended.h>
#include <stdlib.h>

enum { COARSE_LEVELS = 4, WEIGHT_UNIT = 1000 };
static const double ring_speed = 6e-4; /* a step */
static const double ring_width = 0.01;

struct cell {
    double temperature;
    double inflow;
};

struct heat {
    p4est_connectivity_t *square;
    p4est_t *mesh;
    p4est_ghost_t *ghost;
    struct cell *ghost_cells;
    int finest_level;
    int seed;
    double centre[2];
    double radius;
    double time_step;
    double given_off;
    int cell_weight;
};

static double side_of(const p4est_quadrant_t *quadrant)
{
    return (double)P4EST_QUADRANT_LEN(quadrant->level) / P4EST_ROOT_LEN;
}

static struct cell *cell_of(const p4est_quadrant_t *quadrant)
{
    return quadrant->p.user_data;
}

/* The ring */

/* It circles the middle of the square, swelling and shrinking. */
static void move_ring(struct heat *heat, int step)
{
    double orbit = 0.2 + 0.05 * sin(5.0 * heat->seed);
    double angle = 2.4 * heat->seed + ring_speed * step / orbit;
    heat->centre[0] = 0.5 + orbit * cos(angle);
    heat->centre[1] = 0.5 + orbit * sin(angle);
    heat->radius = 0.18 + 0.05 * sin(heat->seed + 10 * ring_speed * step);
}

static double distance_to_ring(const struct heat *heat, const p4est_quadrant_t *quadrant)
{
    double half = side_of(quadrant) / 2;
    double x = (double)quadrant->x / P4EST_ROOT_LEN + half - heat->centre[0];
    double y = (double)quadrant->y / P4EST_ROOT_LEN + half - heat->centre[1];
    return fabs(sqrt(x * x + y * y) - heat->radius);
}

/* The mesh */

static int should_refine(p4est_t *mesh, p4est_topidx_t tree, p4est_quadrant_t *quadrant)
{
    (void)tree;
    const struct heat *heat = mesh->user_pointer;
    return quadrant->level < heat->finest_level &&
           distance_to_ring(heat, quadrant) < ring_width + M_SQRT1_2 * side_of(quadrant);
}

static int should_coarsen(p4est_t *mesh, p4est_topidx_t tree, p4est_quadrant_t *children[])
{
    const struct heat *heat = mesh->user_pointer;
    p4est_quadrant_t parent = *children[0];
    parent.level--;
    return parent.level >= heat->finest_level - COARSE_LEVELS &&
           !should_refine(mesh, tree, &parent);
}

static void start_cold(p4est_t *mesh, p4est_topidx_t tree, p4est_quadrant_t *quadrant)
{
    (void)mesh, (void)tree;
    *cell_of(quadrant) = (struct cell){0};
}

/* A parent becomes its children, or children their parent. */
static void keep_heat(p4est_t *mesh, p4est_topidx_t tree, int old_count, p4est_quadrant_t *old[],
                      int new_count, p4est_quadrant_t *new[])
{
    (void)mesh, (void)tree;
    double mean = 0;
    for (int i = 0; i < old_count; i++)
        mean += cell_of(old[i])->temperature / old_count;
    for (int i = 0; i < new_count; i++)
        cell_of(new[i])->temperature = mean;
}

void heat_regrid(struct heat *heat, int step)
{
    move_ring(heat, step);
    p4est_coarsen_ext(heat->mesh, 1, 0, should_coarsen, start_cold, keep_heat);
    p4est_refine_ext(heat->mesh, 1, -1, should_refine, start_cold, keep_heat);
    p4est_balance_ext(heat->mesh, P4EST_CONNECT_FACE, start_cold, keep_heat);
}

static int weight_of(p4est_t *mesh, p4est_topidx_t tree, p4est_quadrant_t *quadrant)
{
    (void)tree, (void)quadrant;
    return ((const struct heat *)mesh->user_pointer)->cell_weight;
}

void heat_partition(struct heat *heat, double weight)
{
    heat->cell_weight = (int)lround(WEIGHT_UNIT * weight); /* p4est's weights are integers */
    p4est_partition_ext(heat->mesh, 1, weight_of);
}

static void disconnect(struct heat *heat)
{
    if (heat->ghost)
        p4est_ghost_destroy(heat->ghost);
    P4EST_FREE(heat->ghost_cells);
}

void heat_connect(struct heat *heat)
{
    disconnect(heat);
    heat->ghost = p4est_ghost_new(heat->mesh, P4EST_CONNECT_FACE);
    heat->ghost_cells = P4EST_ALLOC_ZERO(struct cell, heat->ghost->ghosts.elem_count);
}

struct heat *heat_create(MPI_Comm comm, int finest_level, int seed)
{
    struct heat *heat = P4EST_ALLOC(struct heat, 1);
    *heat = (struct heat){
        .square = p4est_connectivity_new_unitsquare(), .finest_level = finest_level, .seed = seed};
    heat->mesh = p4est_new_ext(comm, heat->square, 0, finest_level - COARSE_LEVELS, 1,
                               sizeof(struct cell), start_cold, heat);
    heat_regrid(heat, 0);
    heat_partition(heat, 1);
    heat_connect(heat);
    return heat;
}

void heat_destroy(struct heat *heat)
{
    disconnect(heat);
    p4est_destroy(heat->mesh);
    p4est_connectivity_destroy(heat->square);
    P4EST_FREE(heat);
}

int heat_cells(const struct heat *heat)
{
    return heat->mesh->local_num_quadrants;
}

/* The steps */

void heat_exchange(struct heat *heat)
{
    p4est_ghost_exchange_data(heat->mesh, heat->ghost, heat->ghost_cells);
}

/* One of the two cells along a hanging side of a face, or the single cell of a full side. */
static struct cell *cell_beside(struct heat *heat, const p4est_iter_face_side_t *side, int which)
{
    if (!side->is_hanging)
        return side->is.full.is_ghost ? &heat->ghost_cells[side->is.full.quadid]
                                      : cell_of(side->is.full.quad);
    if (!side->is.hanging.quad[which])
        return NULL; /* it touches none of this rank's cells */
    return side->is.hanging.is_ghost[which] ? &heat->ghost_cells[side->is.hanging.quadid[which]]
                                            : cell_of(side->is.hanging.quad[which]);
}

static void conduct(p4est_iter_face_info_t *face, void *context)
{
    if (face->sides.elem_count < 2)
        return;
    const p4est_iter_face_side_t *sides = sc_array_index(&face->sides, 0);
    int parts = sides[0].is_hanging || sides[1].is_hanging ? 2 : 1;
    double conductance = parts == 2 ? 2.0 / 3 : 1; /* the length over the centres' distance */
    for (int part = 0; part < parts; part++) {
        struct cell *from = cell_beside(context, &sides[0], part);
        struct cell *to = cell_beside(context, &sides[1], part);
        if (!from || !to)
            continue;
        double flow = conductance * (from->temperature - to->temperature);
        from->inflow -= flow;
        to->inflow += flow;
    }
}

static void warm(p4est_iter_volume_info_t *volume, void *context)
{
    struct heat *heat = context;
    struct cell *cell = cell_of(volume->quad);
    double area = side_of(volume->quad) * side_of(volume->quad);
    double source = area * exp(-distance_to_ring(heat, volume->quad) / ring_width);
    cell->temperature += heat->time_step * (cell->inflow + source) / area;
    cell->inflow = 0;
    heat->given_off += heat->time_step * source;
}

/* `time_step` is a share of the longest stable one. */
void heat_advance(struct heat *heat, double time_step)
{
    heat->time_step = time_step * ldexp(0.25, -2 * heat->finest_level);
    p4est_iterate(heat->mesh, heat->ghost, heat, NULL, conduct, NULL);
    p4est_iterate(heat->mesh, NULL, heat, warm, NULL, NULL);
}

static void add_heat(p4est_iter_volume_info_t *volume, void *sum)
{
    double side = side_of(volume->quad);
    *(double *)sum += cell_of(volume->quad)->temperature * side * side;
}

double heat_conserved(const struct heat *heat)
{
    double sums[2] = {0, heat->given_off};
    p4est_iterate(heat->mesh, NULL, &sums[0], add_heat, NULL, NULL);
    MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, heat->mesh->mpicomm);
    return sums[0] / sums[1];
}
