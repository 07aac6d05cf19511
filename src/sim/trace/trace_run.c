/* Makes every step's mapping once, and adds up ranks' loads under any of them. */
#include "sim/trace/trace_run.h"

#include <string.h>

#include "sim/mapper.h"
#include "sim/memory.h"

enum { TERMS_PER_SEEK = 10 }; /* what looking up an object costs, beside adding its load */

struct trace_run {
    struct run run;
    const struct trace *trace;
    enum trace_mapper mapper;
    double *balanced;
    double *overhead;
    uint32_t *owners;   /* [rows] where a remap after the row's step puts its object */
    size_t *object_set; /* [steps] the same number for successive steps with the same objects */

    /* The latest remap with weights: the step that it followed, and the owners of its rows. */
    size_t *weighted_step;
    uint32_t *weighted_owners; /* [objects] */

    /* Scratch. */
    double *loads;   /* [ranks] zero between calls */
    uint32_t *ranks; /* [objects] for the rows of one step */
    double *weights; /* [objects] likewise */
};

static size_t rows_in(const struct trace *trace, size_t step)
{
    return trace->first_row[step + 1] - trace->first_row[step];
}

/* The first of the ascending objects from `low` on that is not less than `wanted`, or `end`. */
static size_t seek(const uint32_t *objects, size_t low, size_t end, uint32_t wanted)
{
    while (low < end && objects[low] < wanted) {
        size_t stride = 1;
        while (low + 2 * stride < end && objects[low + 2 * stride] < wanted)
            stride *= 2;
        low += stride;
    }
    return low;
}

/* The rank of each row of `step`, given those of the first `count` rows of `mapped_step`. */
static const uint32_t *look_up(const struct trace_run *self, size_t mapped_step,
                               const uint32_t *owners, size_t count, size_t step)
{
    const struct trace *trace = self->trace;
    const uint32_t *mapped = trace->object + trace->first_row[mapped_step];
    bool on_curve = self->mapper == TRACE_CURVE && count > 0;
    uint32_t *rank = self->ranks;
    for (size_t row = trace->first_row[step], at = 0; row < trace->first_row[step + 1]; row++) {
        uint32_t object = trace->object[row];
        at = seek(mapped, at, count, object);
        if (at < count && mapped[at] == object)
            *rank++ = owners[at++];
        else if (on_curve && object < trace->movable_objects)
            *rank++ = owners[at > 0 ? at - 1 : 0];
        else
            *rank++ = trace->first_rank[object];
    }
    return self->ranks;
}

/* The rank of each row of the step. */
static const uint32_t *ranks_under(const struct trace_run *self, size_t mapping, size_t step)
{
    const struct trace *trace = self->trace;
    if (mapping == 0)
        return look_up(self, 0, NULL, 0, step);
    bool weighted = mapping == trace->steps;
    size_t mapped_step = weighted ? *self->weighted_step : mapping - 1;
    const uint32_t *owners =
        weighted ? self->weighted_owners : self->owners + trace->first_row[mapped_step];
    if (self->object_set[mapped_step] == self->object_set[step])
        return owners;
    return look_up(self, mapped_step, owners, trace_movable_rows(trace, mapped_step), step);
}

static const uint32_t *add_loads(const struct trace_run *self, size_t mapping, size_t step,
                                 double *loads)
{
    const uint32_t *ranks = ranks_under(self, mapping, step);
    const double *seconds = self->trace->seconds + self->trace->first_row[step];
    for (size_t i = 0, count = rows_in(self->trace, step); i < count; i++)
        loads[ranks[i]] += seconds[i];
    return ranks;
}

static struct load busy(const struct run *run, size_t mapping, size_t step)
{
    const struct trace_run *self = (const struct trace_run *)run;
    const uint32_t *ranks = add_loads(self, mapping, step, self->loads);

    /* Visit all the ranks or only those in use, whichever is less work. */
    size_t count = rows_in(self->trace, step);
    bool all = run->ranks <= count;
    double max = 0;
    for (size_t i = 0; i < (all ? run->ranks : count); i++) {
        double *load = &self->loads[all ? i : ranks[i]];
        max = *load > max ? *load : max;
        *load = 0;
    }
    return (struct load){max, self->balanced[step]};
}

static void rank_loads(const struct run *run, size_t mapping, size_t step, bool work, double *loads)
{
    (void)work;
    memset(loads, 0, run->ranks * sizeof *loads);
    add_loads((const struct trace_run *)run, mapping, step, loads);
}

/* Both arrays are for the rows of the step. No more ranks than rows are of any use. */
static void map_rows(const struct trace_run *self, size_t step, const double *weights,
                     uint32_t *owners)
{
    const struct trace *trace = self->trace;
    size_t count = rows_in(trace, step), movable = trace_movable_rows(trace, step);
    size_t ranks = trace->ranks < count ? trace->ranks : count;
    for (size_t i = movable; i < count; i++) {
        owners[i] = trace->first_rank[trace->object[trace->first_row[step] + i]];
        self->loads[owners[i]] += weights[i];
    }
    mapper_fn *mapper = self->mapper == TRACE_CURVE ? mapper_curve : mapper_greedy;
    mapper(weights, movable, self->loads, ranks, owners);
    for (size_t i = movable; i < count; i++)
        self->loads[owners[i]] = 0;
}

static void remap_weighted(const struct run *run, size_t mapping, size_t step,
                           const double *factors)
{
    const struct trace_run *self = (const struct trace_run *)run;
    const uint32_t *ranks = ranks_under(self, mapping, step);
    const double *seconds = self->trace->seconds + self->trace->first_row[step];
    for (size_t i = 0; i < rows_in(self->trace, step); i++)
        self->weights[i] = seconds[i] * factors[ranks[i]];
    map_rows(self, step, self->weights, self->weighted_owners);
    *self->weighted_step = step;
}

static bool same_objects_as_before(const struct trace *trace, size_t step)
{
    const uint32_t *objects = trace->object + trace->first_row[step];
    size_t count = rows_in(trace, step);
    return count == rows_in(trace, step - 1) &&
           memcmp(objects, objects - count, count * sizeof *objects) == 0;
}

static void map_steps(struct trace_run *self)
{
    const struct trace *trace = self->trace;
    for (size_t step = 0; step < trace->steps; step++) {
        size_t first = trace->first_row[step];
        map_rows(self, step, trace->seconds + first, self->owners + first);
        for (size_t row = first; row < trace->first_row[step + 1]; row++)
            self->balanced[step] += trace->seconds[row];
        self->balanced[step] /= (double)trace->ranks;
        self->object_set[step] =
            step && same_objects_as_before(trace, step) ? self->object_set[step - 1] : step;
    }
}

struct run *trace_run_create(const struct trace *trace, enum trace_mapper mapper)
{
    struct trace_run *self = memory_array(1, sizeof *self);
    self->trace = trace;
    self->mapper = mapper;
    self->balanced = memory_array(trace->steps, sizeof(double));
    self->overhead = memory_array(trace->steps, sizeof(double));
    self->owners = memory_array(trace->rows, sizeof(uint32_t));
    self->object_set = memory_array(trace->steps, sizeof(size_t));
    self->weighted_step = memory_array(1, sizeof(size_t));
    self->weighted_owners = memory_array(trace->objects, sizeof(uint32_t));
    self->loads = memory_array(trace->ranks, sizeof(double));
    self->ranks = memory_array(trace->objects, sizeof(uint32_t));
    self->weights = memory_array(trace->objects, sizeof(double));
    map_steps(self);

    bool same_objects = self->object_set[trace->steps - 1] == 0;
    /* With fewer objects than ranks, weights have nothing to shift, and would cost the most. */
    bool weights = trace->rows / trace->steps >= trace->ranks;
    self->run = (struct run){.steps = trace->steps,
                             .ranks = trace->ranks,
                             .balanced = self->balanced,
                             .overhead = self->overhead,
                             .remap_period = 1,
                             .terms = trace->rows * (same_objects ? 1 : TERMS_PER_SEEK),
                             .busy = busy,
                             .work = busy,
                             .rank_loads = weights ? rank_loads : NULL,
                             .remap_weighted = weights ? remap_weighted : NULL};
    return &self->run;
}

void trace_run_destroy(struct run *run)
{
    struct trace_run *self = (struct trace_run *)run;
    free(self->balanced);
    free(self->overhead);
    free(self->owners);
    free(self->object_set);
    free(self->weighted_step);
    free(self->weighted_owners);
    free(self->loads);
    free(self->ranks);
    free(self->weights);
    free(self);
}
