/*
 * A row has the step and the simulated time, and then a group of fields for each box. A group's
 * width depends on the version and on GPUs, and it ends with a host name. Only a job that reaches
 * its last step gets a header, and NaN where a row has fewer boxes than another.
 */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "output/fatal.h"
#include "sim/trace/formats.h"

enum { FIRST_BOX = 2 };
enum box_field { COST, PROCESS, LEVEL, I_LOW, J_LOW, K_LOW, BOX_FIELDS };
enum { DIMENSIONS = 3, CORNER_BITS = 21, NAME_SIZE = 160 };

/* How the rows' total costs have gone. */
struct cost_trend {
    size_t rows, rises, resets;
    uint64_t first_step, reset_period;
    double first_total, total, earlier_total;
};

struct warpx_file {
    struct fields *fields;
    struct trace_builder *builder;
    size_t width;  /* of a box's group */
    uint64_t step; /* of the row before */
    double *costs; /* of that row's boxes, as written */
    size_t boxes, box_room;
    struct cost_trend trend;
};

/* These two return the width of a group, or 0 if the line is not what they look for. */

static size_t width_in_header(const struct fields *fields)
{
    if (!strstr(fields_text(fields, FIRST_BOX + COST), "cost_box_") ||
        !strstr(fields_text(fields, FIRST_BOX + PROCESS), "proc_box_") ||
        !strstr(fields_text(fields, FIRST_BOX + K_LOW), "k_low_box_"))
        return 0;
    size_t end = FIRST_BOX + BOX_FIELDS;
    while (end < fields->count && !strstr(fields_text(fields, end), "cost_box_"))
        end++;
    return end - FIRST_BOX;
}

static size_t width_in_row(const struct fields *fields)
{
    size_t host = 0;
    while (host <= FIRST_BOX + COST ? fields_is_number(fields, host)
                                    : fields_is_whole(fields, host))
        host++;
    if (host < FIRST_BOX + BOX_FIELDS || fields_is_missing(fields, host) ||
        fields_is_number(fields, host))
        return 0;
    return host + 1 - FIRST_BOX;
}

/* A box is known by its level and corner. Names sort in Morton order, along which AMReX cuts. */
static void name_box(struct fields *fields, size_t first, char name[NAME_SIZE])
{
    uint64_t level = fields_count(fields, first + LEVEL, "lev_box", UINT32_MAX), morton = 0;
    double corner[DIMENSIONS];
    for (unsigned axis = 0; axis < DIMENSIONS; axis++) {
        corner[axis] = fields_number(fields, first + I_LOW + axis);
        if (!(fabs(corner[axis]) <= INT32_MAX))
            input_fail(fields->input, "a box's corner must be the index of a cell, not '%.80s'",
                       fields_text(fields, first + I_LOW + axis));
        uint64_t cell = (uint64_t)((int64_t)corner[axis] + (1 << (CORNER_BITS - 1)));
        for (unsigned bit = 0; bit < CORNER_BITS; bit++)
            morton |= (cell >> bit & 1) << (DIMENSIONS * bit + axis);
    }
    snprintf(name, NAME_SIZE, "level %" PRIu64 ", box %" PRIu64 " at (%ld, %ld, %ld)", level,
             morton, (long)corner[0], (long)corner[1], (long)corner[2]);
}

/*
 * With timers, WarpX multiplies each cost by 1 - 2 / interval before it adds a step's seconds, and
 * clears it before each step whose number the interval divides. So a cost is `carried` times that
 * of the row before, plus `gain` times the seconds of one of the steps since.
 */
struct running_sum {
    double carried, gain;
};

static struct running_sum running_sum(uint64_t interval, uint64_t step_before, uint64_t step)
{
    if (interval == 0 || interval == WARPX_UNKNOWN || step <= step_before)
        return (struct running_sum){0, 1};
    uint64_t cleared = step - step % interval;
    bool carries = cleared <= step_before;
    double steps = (double)(carries ? step - step_before : step - cleared + 1);
    double decay = 1 - 2 / (double)interval, left = pow(decay, steps);
    return (struct running_sum){carries ? left : 0, (1 - left) / (1 - decay)};
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

/* A reset is a row far below those on both sides of it, so it shows one row late. */
static void follow_trend(struct cost_trend *trend, uint64_t step_before, uint64_t step,
                         double total)
{
    if (trend->first_total == 0) {
        *trend = (struct cost_trend){.first_step = step, .first_total = total};
    } else if (trend->total < 0.6 * trend->earlier_total && total > 1.4 * trend->total) {
        trend->resets++;
        trend->reset_period = common_divisor(trend->reset_period, step_before);
    }
    trend->rises += trend->rows > 0 && total > trend->total;
    trend->rows++;
    trend->earlier_total = trend->total;
    trend->total = total;
}

/* Sums rise in most rows, and either are reset at every interval or grow with the step number. */
static void refuse_running_sums(const struct warpx_file *file)
{
    const struct cost_trend *trend = &file->trend;
    uint64_t period = trend->reset_period;
    double rows = (double)trend->rows;
    if (rows < 10 || (double)trend->rises < 0.8 * (rows - 2 - (double)trend->resets))
        return;
    if (period ? trend->resets < (file->step - 1) / period - trend->first_step / period
               : rows < 20 || trend->total < rows / 4 * trend->first_total)
        return;
    input_fail_at(file->fields->input, 0,
                  "the costs look like the running sums of WarpX's timers, not like single steps. "
                  "Pass the job's algo.load_balance_intervals%s as --warpx-interval, or 0 to take "
                  "the costs as they are",
                  period ? text_format(" (it seems to be %" PRIu64 ")", period).text : "");
}

static void read_row(struct warpx_file *file)
{
    struct fields *fields = file->fields;
    char name[NAME_SIZE];
    struct trace_record record = {.object = name, .has_rank = true, .line = fields->input->line};
    record.step = fields_count(fields, 0, "step", TRACE_MAX_STEP);
    struct running_sum sum =
        running_sum(file->builder->options.warpx_interval, file->step, record.step);
    file->costs =
        memory_reserve(file->costs, fields->seen / file->width, &file->box_room, sizeof(double));
    size_t box = 0, first = FIRST_BOX;
    double total = 0;
    for (; first + file->width <= fields->seen && !fields_is_missing(fields, first + PROCESS);
         box++, first += file->width) {
        double before = box < file->boxes ? file->costs[box] : 0;
        file->costs[box] = fields_load(fields, first + COST, "cost_box");
        total += file->costs[box];
        record.seconds = fmax(0, file->costs[box] - sum.carried * before) / sum.gain;
        record.rank = fields_count(fields, first + PROCESS, "proc_box", TRACE_MAX_RANKS - 1);
        name_box(fields, first, name);
        trace_builder_add(file->builder, &record);
    }
    for (size_t padding = first; padding < fields->count; padding++)
        if (!fields_is_missing(fields, padding))
            input_fail(fields->input, "box %zu does not have its %zu fields", box, file->width);
    follow_trend(&file->trend, file->step, record.step, total);
    file->boxes = box;
    file->step = record.step;
}

bool warpx_read(struct fields *fields, bool comment, struct trace_builder *builder)
{
    size_t width = width_in_header(fields);
    struct warpx_file file = {.fields = fields, .builder = builder};
    file.width = width || comment ? width : width_in_row(fields);
    if (file.width == 0)
        return false;
    builder->format = TRACE_WARPX;
    do {
        if (*fields_text(fields, 0) != '#' && !width_in_header(fields))
            read_row(&file);
    } while (fields_next_row(fields));
    if (builder->options.warpx_interval == WARPX_UNKNOWN)
        refuse_running_sums(&file);
    free(file.costs);
    return true;
}
