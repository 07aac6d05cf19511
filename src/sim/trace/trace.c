#include "sim/trace/trace.h"

#include <inttypes.h>

#include "sim/memory.h"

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
    size_t count;
    size_t kept;  /* from the step before */
    size_t first; /* that have not been seen before */
    size_t last;  /* that will not be seen again */
};

/* latest_row is one more than each object's latest row so far, or 0, and is brought up to date. */
static struct turnover count_turnover(const struct trace *trace, size_t step,
                                      const size_t *last_row, size_t *latest_row)
{
    struct turnover turnover = {.count = trace_movable_rows(trace, step)};
    for (size_t i = 0, row = trace->first_row[step]; i < turnover.count; i++, row++) {
        size_t *latest = &latest_row[trace->object[row]];
        turnover.kept += step > 0 && *latest > trace->first_row[step - 1];
        turnover.first += *latest == 0;
        turnover.last += last_row[trace->object[row]] == row;
        *latest = row + 1;
    }
    return turnover;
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

/* The first step whose objects replace those of the step before, or 0. */
static size_t find_replacement(const struct trace *trace)
{
    size_t *latest_row = memory_array(trace->objects, sizeof *latest_row);
    size_t *last_row = memory_array(trace->objects, sizeof *last_row);
    for (size_t row = 0; row < trace->rows; row++)
        last_row[trace->object[row]] = row;
    size_t step = 0;
    for (struct turnover before = {0}, after; step < trace->steps; step++, before = after) {
        after = count_turnover(trace, step, last_row, latest_row);
        if (is_replacement(before, after))
            break;
    }
    free(latest_row);
    free(last_row);
    return step < trace->steps ? step : 0;
}

void trace_check_names(const struct trace *trace, const char *file)
{
    if (trace->rows == trace->steps && trace->objects > 1)
        fatal("%s: every step has just one object, so there is nothing to balance; a "
              "table with a column for each object needs a header, such as step,a,b,c",
              file);
    size_t step = find_replacement(trace);
    if (step > 0)
        fatal("the objects are all replaced at once: the %zu of step %" PRIu64
              " give way to %zu others in step %" PRIu64
              ". They were probably renumbered at the job's own remap or regrid, and "
              "a replay cannot follow them. Give each object a name that lasts, or "
              "replay only the steps between two such changes",
              trace_movable_rows(trace, step - 1), trace->step_numbers[step - 1],
              trace_movable_rows(trace, step), trace->step_numbers[step]);
}
