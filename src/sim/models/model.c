/* Turns a workload model into a run: paints each step, and cuts the mapping a remap would make. */
#include "sim/models/model.h"

#include "sim/mapper.h"
#include "sim/memory.h"

static const double WORK_UNITS_PER_CELL = 250;

struct model_run {
    struct run run;
    size_t ranks;
    size_t cells;
    double *balanced;
    double *overhead;
    float *sums;     /* [steps][cells + 1] the work along the curve, up to each cell */
    float *slowness; /* [steps][ranks] */
    float *pace;     /* [steps][ranks] seconds for a unit of work: slowness, stalls and jitter */
    double blindness;
    double *shares;  /* [steps][ranks] of the work, that a remap after the step deals out */
    uint32_t *cuts;  /* [steps + 1][ranks + 1] where each mapping's pieces of the curve begin */
    double *weights; /* [cells] scratch */
};

static uint32_t *cuts_of(const struct model_run *self, size_t mapping)
{
    return self->cuts + mapping * (self->ranks + 1);
}

static const float *sums_of(const struct model_run *self, size_t step)
{
    return self->sums + step * (self->cells + 1);
}

static float piece(const float *sums, const uint32_t *cuts, size_t rank)
{
    return sums[cuts[rank + 1]] - sums[cuts[rank]];
}

static struct load weigh(const struct model_run *self, size_t mapping, size_t step,
                         const float *factors)
{
    const uint32_t *cuts = cuts_of(self, mapping);
    const float *sums = sums_of(self, step);
    float max = 0;
    double total = 0;
    for (size_t rank = 0; rank < self->ranks; rank++) {
        float load = piece(sums, cuts, rank) * factors[step * self->ranks + rank];
        max = load > max ? load : max;
        total += load;
    }
    return (struct load){max, total / (double)self->ranks};
}

static struct load busy(const struct run *run, size_t mapping, size_t step)
{
    const struct model_run *self = (const struct model_run *)run;
    return weigh(self, mapping, step, self->pace);
}

static struct load work(const struct run *run, size_t mapping, size_t step)
{
    const struct model_run *self = (const struct model_run *)run;
    struct load load = weigh(self, mapping, step, self->slowness);
    return (struct load){load.max * WORK_UNITS_PER_CELL, load.mean * WORK_UNITS_PER_CELL};
}

static void rank_loads(const struct run *run, size_t mapping, size_t step, bool work, double *loads)
{
    const struct model_run *self = (const struct model_run *)run;
    const float *factors = (work ? self->slowness : self->pace) + step * self->ranks;
    for (size_t rank = 0; rank < self->ranks; rank++)
        loads[rank] = piece(sums_of(self, step), cuts_of(self, mapping), rank) * factors[rank] *
                      (work ? WORK_UNITS_PER_CELL : 1);
}

/* The index, by rows, of the cell at this place on the Hilbert curve. */
static size_t hilbert_cell(size_t side, size_t place)
{
    size_t x = 0, y = 0;
    for (size_t size = 1; size < side; size *= 2, place /= 4) {
        size_t old_x = x, old_y = y;
        switch (place % 4) {
        case 0:
            x = old_y;
            y = old_x;
            break;
        case 1:
            y += size;
            break;
        case 2:
            x += size;
            y += size;
            break;
        default:
            x = 2 * size - 1 - old_y;
            y = size - 1 - old_x;
        }
    }
    return y * side + x;
}

static void fill(double *values, size_t count, double value)
{
    for (size_t i = 0; i < count; i++)
        values[i] = value;
}

static void record_step(struct model_run *self, const struct workload_model *model,
                        struct scene *scene, const size_t *curve)
{
    float *sums = self->sums + scene->step * (self->cells + 1);
    double total = 0, speed = 0;
    for (size_t place = 0; place < self->cells; place++) {
        total += scene->work[curve[place]];
        sums[place + 1] = (float)total;
    }
    for (size_t rank = 0; rank < self->ranks; rank++) {
        double pace = scene->slowness[rank] * scene->stall[rank] *
                      exp(model->jitter * random_normal(&scene->random));
        self->slowness[scene->step * self->ranks + rank] = (float)scene->slowness[rank];
        self->pace[scene->step * self->ranks + rank] = (float)pace;
        speed += 1 / pace;
    }
    self->balanced[scene->step] = total / speed;
    self->overhead[scene->step] = (model->overhead + scene->overhead) * model->step_seconds;
}

static void paint_steps(struct model_run *self, const struct workload_model *model, uint64_t seed)
{
    struct scene scene = {.side = model->side,
                          .ranks = self->ranks,
                          .random = {seed},
                          .work = memory_array(self->cells, sizeof(double)),
                          .stall = memory_array(self->ranks, sizeof(double)),
                          .slowness = memory_array(self->ranks, sizeof(double)),
                          .timer = memory_array(self->ranks, sizeof(double))};
    size_t *curve = memory_array(self->cells, sizeof *curve);
    for (size_t place = 0; place < self->cells; place++)
        curve[place] = hilbert_cell(model->side, place);
    fill(scene.slowness, self->ranks, 1);

    for (; scene.step < model->steps; scene.step++) {
        scene.time = (double)scene.step / (double)model->steps;
        scene.overhead = 0;
        fill(scene.work, self->cells, 1);
        fill(scene.stall, self->ranks, 1);
        model->paint(&scene);
        record_step(self, model, &scene, curve);
    }
    free(curve);
    free(scene.work);
    free(scene.stall);
    free(scene.slowness);
    free(scene.timer);
}

static void scale_to_seconds(struct model_run *self, double step_seconds)
{
    size_t steps = self->run.steps;
    double scale = step_seconds * (double)steps / run_total(&self->run, self->balanced);
    for (size_t step = 0; step < steps; step++)
        self->balanced[step] *= scale;
    for (size_t i = 0; i < steps * self->ranks; i++)
        self->pace[i] *= (float)scale;
}

/* Sets the weights to the cells' work in that step, as a balancer of this blindness sees it. */
static void weigh_cells(const struct model_run *self, size_t step, double blindness)
{
    const float *sums = sums_of(self, step);
    double per_work = (1 - blindness) / sums[self->cells];
    double per_cell = blindness / (double)self->cells;
    for (size_t place = 0; place < self->cells; place++)
        self->weights[place] = (sums[place + 1] - sums[place]) * per_work + per_cell;
}

static void cut(const struct model_run *self, const double *shares, size_t mapping)
{
    mapper_cut(self->weights, self->cells, shares, self->ranks, cuts_of(self, mapping));
}

static void remap_weighted(const struct run *run, size_t mapping, size_t step,
                           const double *factors)
{
    const struct model_run *self = (const struct model_run *)run;
    const uint32_t *cuts = cuts_of(self, mapping);
    weigh_cells(self, step, self->blindness);
    for (size_t rank = 0; rank < self->ranks; rank++)
        for (size_t place = cuts[rank]; place < cuts[rank + 1]; place++)
            self->weights[place] *= factors[rank];
    cut(self, self->shares + step * self->ranks, run->steps);
}

static void cut_mappings(struct model_run *self, const struct workload_model *model, uint64_t seed)
{
    struct random random = {~seed};
    fill(self->shares, self->ranks, 1);
    weigh_cells(self, 0, model->even_start ? 1 : model->blindness);
    cut(self, self->shares, 0);
    for (size_t step = 0; step + 1 < model->steps; step++) {
        double *shares = self->shares + step * self->ranks;
        double error = model->remap_error * (0.5 + random_uniform(&random));
        for (size_t rank = 0; rank < self->ranks; rank++)
            shares[rank] = (error > 0 ? exp(error * random_normal(&random)) : 1) /
                           self->slowness[step * self->ranks + rank];
        if (!run_can_remap_after(&self->run, step))
            continue;
        weigh_cells(self, step, model->blindness);
        cut(self, shares, step + 1);
    }
}

struct run *model_run_create(const struct workload_model *model, uint64_t seed)
{
    struct model_run *self = memory_array(1, sizeof *self);
    self->ranks = model->ranks;
    self->cells = model->side * model->side;
    self->balanced = memory_array(model->steps, sizeof(double));
    self->overhead = memory_array(model->steps, sizeof(double));
    self->sums = memory_array(model->steps * (self->cells + 1), sizeof(float));
    self->slowness = memory_array(model->steps * self->ranks, sizeof(float));
    self->pace = memory_array(model->steps * self->ranks, sizeof(float));
    self->blindness = model->blindness;
    self->shares = memory_array(model->steps * self->ranks, sizeof(double));
    self->cuts = memory_array((model->steps + 1) * (self->ranks + 1), sizeof(uint32_t));
    self->weights = memory_array(self->cells, sizeof(double));
    self->run = (struct run){.steps = model->steps,
                             .ranks = model->ranks,
                             .balanced = self->balanced,
                             .overhead = self->overhead,
                             .remap_period = model->remap_period ? model->remap_period : 1,
                             .migration = model->migration,
                             .terms = model->steps * self->ranks,
                             .busy = busy,
                             .work = work,
                             .rank_loads = rank_loads,
                             .remap_weighted = remap_weighted};
    paint_steps(self, model, seed);
    scale_to_seconds(self, model->step_seconds);
    cut_mappings(self, model, seed);
    return &self->run;
}

void model_run_destroy(struct run *run)
{
    struct model_run *self = (struct model_run *)run;
    free(self->balanced);
    free(self->overhead);
    free(self->sums);
    free(self->slowness);
    free(self->pace);
    free(self->shares);
    free(self->cuts);
    free(self->weights);
    free(self);
}
