/* Makes every step's greedy mapping once, and adds up ranks' loads under any of them. */
#include "sim/trace/trace_run.h"

#include <string.h>

#include "sim/memory.h"

enum { TERMS_PER_SEEK = 10 }; /* what looking up an object costs, beside adding its load */

struct trace_run {
    struct run run;
    const struct trace *trace;
    double *balanced;
    double *overhead;
    uint32_t *target; /* [rows] where a remap after the row's step puts its object */
    size_t *cast;     /* [steps] the same number for successive steps with the same objects */

    /* Scratch. */
    double *loads;   /* [ranks] zero between calls */
    uint32_t *ranks; /* [objects] for the rows of one step */
};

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

/* The rank of each row of the step. */
static const uint32_t *ranks_under(const struct trace_run *self, size_t mapping, size_t step)
{
    const struct trace *trace = self->trace;
    size_t known = mapping ? trace->first_row[mapping - 1] : 0, end = trace->first_row[mapping];
    if (mapping && self->cast[mapping - 1] == self->cast[step])
        return self->target + known;

    uint32_t *rank = self->ranks;
    for (size_t row = trace->first_row[step]; row < trace->first_row[step + 1]; row++) {
        uint32_t object = trace->object[row];
        known = seek(trace->object, known, end, object);
        bool moved = known < end && trace->object[known] == object;
        *rank++ = moved ? self->target[known++] : trace->first_rank[object];
    }
    return self->ranks;
}

static struct load busy(const struct run *run, size_t mapping, size_t step)
{
    const struct trace_run *self = (const struct trace_run *)run;
    const struct trace *trace = self->trace;
    const uint32_t *ranks = ranks_under(self, mapping, step);
    const double *seconds = trace->seconds + trace->first_row[step];
    size_t count = trace->first_row[step + 1] - trace->first_row[step];
    for (size_t i = 0; i < count; i++)
        self->loads[ranks[i]] += seconds[i];

    /* Visit all the ranks or only those in use, whichever is less work. */
    bool all = trace->ranks <= count;
    double max = 0;
    for (size_t i = 0; i < (all ? trace->ranks : count); i++) {
        double *load = &self->loads[all ? i : ranks[i]];
        max = *load > max ? *load : max;
        *load = 0;
    }
    return (struct load){max, self->balanced[step]};
}

struct share {
    double seconds;
    size_t index; /* of a row, or of a rank */
};

static int longest_first(const void *left, const void *right)
{
    const struct share *a = left, *b = right;
    if (a->seconds != b->seconds)
        return a->seconds > b->seconds ? -1 : 1;
    return a->index < b->index ? -1 : a->index > b->index;
}

static bool lighter(struct share a, struct share b)
{
    return a.seconds < b.seconds || (a.seconds == b.seconds && a.index < b.index);
}

/* Adds to the lightest rank, at the top of a binary heap, and sinks it to its new place. */
static void load_lightest(struct share *heap, size_t count, double seconds)
{
    struct share rank = {heap[0].seconds + seconds, heap[0].index};
    size_t place = 0;
    for (size_t child; (child = 2 * place + 1) < count; place = child) {
        child += child + 1 < count && lighter(heap[child + 1], heap[child]);
        if (!lighter(heap[child], rank))
            break;
        heap[place] = heap[child];
    }
    heap[place] = rank;
}

static void deal_out(struct trace_run *self, size_t step, struct share *rows, struct share *heap)
{
    const struct trace *trace = self->trace;
    size_t first = trace->first_row[step], count = trace->first_row[step + 1] - first;
    size_t ranks = trace->ranks < count ? trace->ranks : count;
    for (size_t i = 0; i < count; i++)
        rows[i] = (struct share){trace->seconds[first + i], first + i};
    for (size_t i = 0; i < ranks; i++)
        heap[i] = (struct share){0, i};
    qsort(rows, count, sizeof *rows, longest_first);
    for (size_t i = 0; i < count; i++) {
        self->target[rows[i].index] = (uint32_t)heap[0].index;
        load_lightest(heap, ranks, rows[i].seconds);
        self->balanced[step] += rows[i].seconds;
    }
    self->balanced[step] /= (double)trace->ranks;
}

static bool same_objects_as_before(const struct trace *trace, size_t step)
{
    const size_t *first = &trace->first_row[step];
    size_t count = first[1] - first[0];
    return count == first[0] - first[-1] &&
           memcmp(trace->object + first[0], trace->object + first[-1], count * sizeof(uint32_t)) ==
               0;
}

struct run *trace_run_create(const struct trace *trace)
{
    struct trace_run *self = memory_array(1, sizeof *self);
    self->trace = trace;
    self->balanced = memory_array(trace->steps, sizeof(double));
    self->overhead = memory_array(trace->steps, sizeof(double));
    self->target = memory_array(trace->rows, sizeof(uint32_t));
    self->cast = memory_array(trace->steps, sizeof(size_t));
    self->loads = memory_array(trace->ranks, sizeof(double));
    self->ranks = memory_array(trace->objects, sizeof(uint32_t));

    struct share *rows = memory_array(trace->objects, sizeof *rows);
    struct share *heap = memory_array(trace->objects, sizeof *heap);
    for (size_t step = 0; step < trace->steps; step++) {
        deal_out(self, step, rows, heap);
        self->cast[step] =
            step && same_objects_as_before(trace, step) ? self->cast[step - 1] : step;
    }
    free(rows);
    free(heap);

    bool one_cast = self->cast[trace->steps - 1] == 0;
    self->run = (struct run){.steps = trace->steps,
                             .ranks = trace->ranks,
                             .balanced = self->balanced,
                             .overhead = self->overhead,
                             .remap_period = 1,
                             .terms = trace->rows * (one_cast ? 1 : TERMS_PER_SEEK),
                             .busy = busy,
                             .work = busy};
    return &self->run;
}

void trace_run_destroy(struct run *run)
{
    struct trace_run *self = (struct trace_run *)run;
    free(self->balanced);
    free(self->overhead);
    free(self->target);
    free(self->cast);
    free(self->loads);
    free(self->ranks);
    free(self);
}
