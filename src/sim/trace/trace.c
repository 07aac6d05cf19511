#include "sim/trace/trace.h"

#include <inttypes.h>

#include "output/fatal.h"

static const double NEARLY_ALL = 0.9;

void trace_destroy(struct trace *trace)
{
    free(trace->step_numbers);
    free(trace->first_row);
    free(trace->object);
    free(trace->seconds);
    free(trace->first_rank);
    free(trace);
}

size_t trace_movable_rows(const struct trace *trace, size_t step)
{
    size_t first = trace->first_row[step], end = trace->first_row[step + 1];
    while (end > first && trace->object[end - 1] >= trace->movable_objects)
        end--;
    return end - first;
}

static bool nearly_all(size_t part, size_t whole)
{
    return whole > 1 && (double)part >= NEARLY_ALL * (double)whole;
}

/* Of a step's movable objects. */
struct turnover {
    uint32_t count;
    uint32_t kept;  /* from the step before */
    uint32_t first; /* that have not been seen before */
    uint32_t last;  /* that will not be seen again */
};

/* One for each step. To be freed. */
static struct turnover *count_turnover(const struct trace *trace)
{
    struct turnover *steps = memory_array(trace->steps, sizeof *steps);
    struct turnover **latest = memory_array(trace->objects, sizeof(struct turnover *));
    for (size_t step = 0; step < trace->steps; step++) {
        struct turnover *now = &steps[step];
        now->count = now->last = (uint32_t)trace_movable_rows(trace, step);
        for (size_t i = 0; i < now->count; i++) {
            uint32_t object = trace->object[trace->first_row[step] + i];
            if (latest[object]) {
                latest[object]->last--;
                now->kept += latest[object] + 1 == now;
            } else {
                now->first++;
            }
            latest[object] = now;
        }
    }
    free(latest);
    return steps;
}

/*
 * Objects that merely take turns do not count. Either the old ones go for good and new ones come,
 * or, since vt uses its numbers again, a set that has lasted gives way to just as many others.
 */
static bool is_replacement(struct turnover before, struct turnover after)
{
    if (nearly_all(before.last, before.count) && nearly_all(after.first, after.count))
        return true;
    return nearly_all(before.kept, before.count) && nearly_all(before.count, after.count) &&
           nearly_all(after.count - after.kept, before.count);
}

void trace_check_names(const struct trace *trace, const char *file)
{
    if (trace->rows == trace->steps && trace->objects > 1)
        fatal("%s: every step has just one object, so there is nothing to balance; a "
              "table with a column for each object needs a header, such as step,a,b,c",
              file);
    struct turnover *turnover = count_turnover(trace);
    for (size_t step = 1; step < trace->steps; step++)
        if (is_replacement(turnover[step - 1], turnover[step]))
            fatal("the objects are all replaced at once: the %" PRIu32 " of step %" PRIu64
                  " give way to %" PRIu32 " others in step %" PRIu64
                  ". They were probably renumbered at the job's own remap or regrid, and "
                  "a replay cannot follow them. Give each object a name that lasts, or "
                  "replay only the steps between two such changes",
                  turnover[step - 1].count, trace->step_numbers[step - 1], turnover[step].count,
                  trace->step_numbers[step]);
    free(turnover);
}
