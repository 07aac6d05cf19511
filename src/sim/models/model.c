/* Turns a workload model into a job: paints each step, and cuts the mapping a remap would make. */
#include "sim/models/model.h"

#include <assert.h>

#include "output/fatal.h"
#include "sim/mapper.h"

static const double WORK_UNITS_PER_CELL = 250;

struct model_job {
    struct job job;
    size_t cells;
    double blindness;
    float *sums;     /* [steps][cells + 1] the work along the curve, up to each cell */
    float *slowness; /* [steps][ranks] */
    float *pace;     /* [steps][ranks] seconds for a unit of work: slowness, stalls and jitter */
    double *shares;  /* [steps][ranks] of the work, that a remap after the step deals out */
    uint32_t *cuts;  /* [steps + 1][ranks + 1] where each mapping's pieces of the curve begin */
};

static uint32_t *cuts_of(const struct model_job *self, size_t mapping)
{
    return self->cuts + mapping * (self->job.ranks + 1);
}

static float *sums_of(const struct model_job *self, size_t step)
{
    return self->sums + step * (self->cells + 1);
}

/* Sets loads[ranks], unless that is NULL. */
static inline struct load weigh(const struct job *job, size_t mapping, size_t step, bool work,
                                double *loads)
{
    const struct model_job *self = (const struct model_job *)job;
    const uint32_t *cuts = cuts_of(self, mapping);
    const float *sums = sums_of(self, step);
    const float *factors = (work ? self->slowness : self->pace) + step * job->ranks;
    double unit = work ? WORK_UNITS_PER_CELL : 1, total = 0;
    float max = 0;
    for (size_t rank = 0; rank < job->ranks; rank++) {
        float load = (sums[cuts[rank + 1]] - sums[cuts[rank]]) * factors[rank];
        max = load > max ? load : max;
        total += load;
        if (loads)
            loads[rank] = load * unit;
    }
    return (struct load){max * unit, total / (double)job->ranks * unit};
}

static struct load busy(const struct job *job, size_t mapping, size_t step)
{
    return weigh(job, mapping, step, false, NULL);
}

static struct load work(const struct job *job, size_t mapping, size_t step)
{
    return weigh(job, mapping, step, true, NULL);
}

static void rank_loads(const struct job *job, size_t mapping, size_t step, bool work, double *loads)
{
    weigh(job, mapping, step, work, loads);
}

/* The index, by rows, of the cell at this place on the Hilbert curve. */
static size_t hilbert_cell(size_t side, size_t place)
{
    size_t x = 0, y = 0;
    for (size_t size = 1; size < side; size *= 2, place /= 4) {
        /* The curve so far becomes one quarter of the next. The first and the last are mirrored. */
        const size_t xs[] = {y, x, x + size, 2 * size - 1 - y};
        const size_t ys[] = {x, y + size, y + size, size - 1 - x};
        x = xs[place % 4];
        y = ys[place % 4];
    }
    return y * side + x;
}

static void fill(double *values, size_t count, double value)
{
    for (size_t i = 0; i < count; i++)
        values[i] = value;
}

static void record_step(struct model_job *self, struct scene *scene, const size_t *curve,
                        double jitter)
{
    float *sums = sums_of(self, scene->step);
    double total = 0, speed = 0;
    for (size_t place = 0; place < self->cells; place++) {
        total += scene->work[curve[place]];
        sums[place + 1] = (float)total;
    }
    for (size_t rank = 0; rank < scene->ranks; rank++) {
        double pace = scene->slowness[rank] * scene->stall[rank] *
                      exp(jitter * random_normal(&scene->random));
        self->slowness[scene->step * scene->ranks + rank] = (float)scene->slowness[rank];
        self->pace[scene->step * scene->ranks + rank] = (float)pace;
        speed += 1 / pace;
    }
    self->job.balanced[scene->step] = total / speed;
}

static void paint_steps(struct model_job *self, const struct workload_model *model, uint64_t seed)
{
    assert(model->side <= SCENE_MAX_SIDE && model->ranks <= SCENE_MAX_RANKS);
    struct scene scene = {.side = model->side, .ranks = model->ranks, .random = {seed}};
    size_t curve[SCENE_MAX_CELLS];
    for (size_t place = 0; place < self->cells; place++)
        curve[place] = hilbert_cell(model->side, place);
    fill(scene.slowness, model->ranks, 1);
    for (; scene.step < model->steps; scene.step++) {
        scene.time = (double)scene.step / (double)model->steps;
        fill(scene.work, self->cells, 1);
        fill(scene.stall, model->ranks, 1);
        model->paint(&scene);
        record_step(self, &scene, curve, model->jitter);
    }

    double to_seconds = model->step_seconds * (double)model->steps / job_balanced_time(&self->job);
    for (size_t step = 0; step < model->steps; step++)
        self->job.balanced[step] *= to_seconds;
    for (size_t i = 0; i < model->steps * model->ranks; i++)
        self->pace[i] *= (float)to_seconds;
}

/* Sets the weights to the cells' work in that step, as a balancer of this blindness sees it. */
static void weigh_cells(const struct model_job *self, size_t step, double blindness,
                        double *weights)
{
    const float *sums = sums_of(self, step);
    double per_work = (1 - blindness) / sums[self->cells];
    double per_cell = blindness / (double)self->cells;
    for (size_t place = 0; place < self->cells; place++)
        weights[place] = (sums[place + 1] - sums[place]) * per_work + per_cell;
}

static void remap_weighted(const struct job *job, size_t mapping, size_t step,
                           const double *factors)
{
    const struct model_job *self = (const struct model_job *)job;
    const uint32_t *cuts = cuts_of(self, mapping);
    double weights[SCENE_MAX_CELLS];
    weigh_cells(self, step, self->blindness, weights);
    for (size_t rank = 0; rank < job->ranks; rank++)
        for (size_t place = cuts[rank]; place < cuts[rank + 1]; place++)
            weights[place] *= factors[rank];
    mapper_cut(weights, self->cells, self->shares + step * job->ranks, job->ranks,
               cuts_of(self, job->steps));
}

static void cut_mappings(struct model_job *self, const struct workload_model *model, uint64_t seed)
{
    struct random random = {~seed};
    double weights[SCENE_MAX_CELLS];
    fill(self->shares, model->ranks, 1);
    weigh_cells(self, 0, model->even_start ? 1 : model->blindness, weights);
    mapper_cut(weights, self->cells, self->shares, model->ranks, cuts_of(self, 0));
    for (size_t step = 0; step + 1 < model->steps; step++) {
        double *shares = self->shares + step * model->ranks;
        double error = model->remap_error * (0.5 + random_uniform(&random));
        for (size_t rank = 0; rank < model->ranks; rank++)
            shares[rank] = (error > 0 ? exp(error * random_normal(&random)) : 1) /
                           self->slowness[step * model->ranks + rank];
        if (!job_can_remap_after(&self->job, step))
            continue;
        weigh_cells(self, step, model->blindness, weights);
        mapper_cut(weights, self->cells, shares, model->ranks, cuts_of(self, step + 1));
    }
}

struct job *model_job_create(const struct workload_model *model, uint64_t seed)
{
    size_t steps = model->steps, ranks = model->ranks, cells = model->side * model->side;
    struct model_job *self = memory_array(1, sizeof *self);
    *self = (struct model_job){
        .job = {.steps = steps,
                .ranks = ranks,
                .balanced = memory_array(steps, sizeof(double)),
                .step_overhead = model->overhead * model->step_seconds,
                .remap_period = model->remap_period ? model->remap_period : 1,
                .migration = model->migration,
                .terms = steps * ranks,
                .busy = busy,
                .work = work,
                .rank_loads = rank_loads,
                .remap_weighted = remap_weighted},
        .cells = cells,
        .blindness = model->blindness,
        .sums = memory_array(steps * (cells + 1), sizeof(float)),
        .slowness = memory_array(steps * ranks, sizeof(float)),
        .pace = memory_array(steps * ranks, sizeof(float)),
        .shares = memory_array(steps * ranks, sizeof(double)),
        .cuts = memory_array((steps + 1) * (ranks + 1), sizeof(uint32_t)),
    };
    paint_steps(self, model, seed);
    cut_mappings(self, model, seed);
    return &self->job;
}

void model_job_destroy(struct job *job)
{
    struct model_job *self = (struct model_job *)job;
    free(job->balanced);
    free(self->sums);
    free(self->slowness);
    free(self->pace);
    free(self->shares);
    free(self->cuts);
    free(self);
}
