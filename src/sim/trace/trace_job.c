/* Makes every step's mapping once, and adds up ranks' loads under any of them. */
#include "sim/trace/trace_job.h"

#include <string.h>

#include "output/fatal.h"
#include "sim/mapper.h"

enum { TERMS_PER_SEEK = 10 }; /* what looking up an object costs, beside adding its load */

struct trace_job {
    struct job job;
    const struct trace *trace;
    enum trace_mapper mapper;
    size_t *object_set; /* [steps] the same number for successive steps with the same objects */

    /*
     * Where a remap after a row's step puts its object. None follows the last step, so from its
     * first row on there is room for the latest remap with weights, which followed weighted_step.
     */
    uint32_t *owners; /* [rows + objects] */
    size_t weighted_step;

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
static const uint32_t *look_up(const struct trace_job *self, size_t mapped_step,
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
static const uint32_t *ranks_under(const struct trace_job *self, size_t mapping, size_t step)
{
    const struct trace *trace = self->trace;
    if (mapping == 0)
        return look_up(self, 0, NULL, 0, step);
    size_t mapped_step = mapping == trace->steps ? self->weighted_step : mapping - 1;
    const uint32_t *owners = self->owners + trace->first_row[mapping - 1];
    if (self->object_set[mapped_step] == self->object_set[step])
        return owners;
    return look_up(self, mapped_step, owners, trace_movable_rows(trace, mapped_step), step);
}

static const uint32_t *add_loads(const struct trace_job *self, size_t mapping, size_t step,
                                 double *loads)
{
    const uint32_t *ranks = ranks_under(self, mapping, step);
    const double *seconds = self->trace->seconds + self->trace->first_row[step];
    for (size_t i = 0, count = rows_in(self->trace, step); i < count; i++)
        loads[ranks[i]] += seconds[i];
    return ranks;
}

static struct load busy(const struct job *job, size_t mapping, size_t step)
{
    const struct trace_job *self = (const struct trace_job *)job;
    const uint32_t *ranks = add_loads(self, mapping, step, self->loads);

    /* Visit all the ranks or only those in use, whichever is less work. */
    size_t count = rows_in(self->trace, step);
    bool all = job->ranks <= count;
    double max = 0;
    for (size_t i = 0; i < (all ? job->ranks : count); i++) {
        double *load = &self->loads[all ? i : ranks[i]];
        max = *load > max ? *load : max;
        *load = 0;
    }
    return (struct load){max, job->balanced[step]};
}

static void rank_loads(const struct job *job, size_t mapping, size_t step, bool work, double *loads)
{
    (void)work;
    memset(loads, 0, job->ranks * sizeof *loads);
    add_loads((const struct trace_job *)job, mapping, step, loads);
}

/* Both arrays are for the rows of the step. No more ranks than rows are of any use. */
static void map_rows(const struct trace_job *self, size_t step, const double *weights,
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

static void remap_weighted(const struct job *job, size_t mapping, size_t step,
                           const double *factors)
{
    struct trace_job *self = (struct trace_job *)job;
    const uint32_t *ranks = ranks_under(self, mapping, step);
    const double *seconds = self->trace->seconds + self->trace->first_row[step];
    for (size_t i = 0; i < rows_in(self->trace, step); i++)
        self->weights[i] = seconds[i] * factors[ranks[i]];
    map_rows(self, step, self->weights, self->owners + self->trace->first_row[job->steps - 1]);
    self->weighted_step = step;
}

static bool same_objects_as_before(const struct trace *trace, size_t step)
{
    const uint32_t *objects = trace->object + trace->first_row[step];
    size_t count = rows_in(trace, step);
    return count == rows_in(trace, step - 1) &&
           memcmp(objects, objects - count, count * sizeof *objects) == 0;
}

static void map_steps(struct trace_job *self)
{
    const struct trace *trace = self->trace;
    for (size_t step = 0; step < trace->steps; step++) {
        size_t first = trace->first_row[step];
        map_rows(self, step, trace->seconds + first, self->owners + first);
        for (size_t row = first; row < trace->first_row[step + 1]; row++)
            self->job.balanced[step] += trace->seconds[row];
        self->job.balanced[step] /= (double)trace->ranks;
        self->object_set[step] =
            step && same_objects_as_before(trace, step) ? self->object_set[step - 1] : step;
    }
}

struct job *trace_job_create(const struct trace *trace, enum trace_mapper mapper)
{
    struct trace_job *self = memory_array(1, sizeof *self);
    /* With fewer objects than ranks, weights have nothing to shift, and would cost the most. */
    bool weights = trace->rows / trace->steps >= trace->ranks;
    *self =
        (struct trace_job){.job = {.steps = trace->steps,
                                   .ranks = trace->ranks,
                                   .balanced = memory_array(trace->steps, sizeof(double)),
                                   .remap_period = 1,
                                   .busy = busy,
                                   .work = busy,
                                   .rank_loads = weights ? rank_loads : NULL,
                                   .remap_weighted = weights ? remap_weighted : NULL},
                           .trace = trace,
                           .mapper = mapper,
                           .object_set = memory_array(trace->steps, sizeof(size_t)),
                           .owners = memory_array(trace->rows + trace->objects, sizeof(uint32_t)),
                           .loads = memory_array(trace->ranks, sizeof(double)),
                           .ranks = memory_array(trace->objects, sizeof(uint32_t)),
                           .weights = memory_array(trace->objects, sizeof(double))};
    map_steps(self);
    bool same_objects = self->object_set[trace->steps - 1] == 0;
    self->job.terms = trace->rows * (same_objects ? 1 : TERMS_PER_SEEK);
    return &self->job;
}

void trace_job_destroy(struct job *job)
{
    struct trace_job *self = (struct trace_job *)job;
    free(job->balanced);
    free(self->owners);
    free(self->object_set);
    free(self->loads);
    free(self->ranks);
    free(self->weights);
    free(self);
}
