/* The steps that one rank has seen since its latest report. */
#include "lib/window.h"

#include "lib/amount.h"

enum { ALL_TIME, LATEST_TIME, LATEST_LOAD, EARLIER_LOADS };

static double add_loads(double sum, double load)
{
    return is_amount(sum) && is_amount(load) ? sum + load : QREMAP_NO_LOAD;
}

void step_add(struct step *sum, const struct step *step)
{
    sum->count += step->count;
    sum->time += step->time;
    sum->max_load = add_loads(sum->max_load, step->max_load);
    sum->mean_load = add_loads(sum->mean_load, step->mean_load);
}

struct statistic statistic_of(double max, double mean)
{
    if (is_amount(max) && is_amount(mean))
        return (struct statistic){max, mean, 1};
    return (struct statistic){0};
}

double statistic_mean(const struct statistic *statistic)
{
    return statistic->ranks > 0 ? fmin(statistic->sum / statistic->ranks, statistic->max) : 0;
}

void window_clear(struct window *window)
{
    window->entries = window->steps = 0;
    window->time = 0;
}

void window_add(struct window *window, const struct step *step)
{
    if (window->entries > WINDOW_SLOTS)
        step_add(&window->earlier[(window->entries - 1) % WINDOW_SLOTS], &window->latest);
    else if (window->entries > 0)
        window->earlier[window->entries - 1] = window->latest;
    window->latest = *step;
    window->time += step->time;
    window->steps += step->count;
    window->entries++;
}

static size_t slots_in_use(const struct window *window)
{
    return window->entries <= WINDOW_SLOTS ? window->entries - 1 : WINDOW_SLOTS;
}

size_t window_statistics(const struct window *window, struct statistic values[WINDOW_STATISTICS])
{
    if (window->steps == 0)
        return 0;
    values[ALL_TIME] = statistic_of(window->time, 0);
    values[LATEST_TIME] = statistic_of(window->latest.time, 0);
    values[LATEST_LOAD] = statistic_of(window->latest.max_load, window->latest.mean_load);
    for (size_t slot = 0; slot < slots_in_use(window); slot++)
        values[EARLIER_LOADS + slot] =
            statistic_of(window->earlier[slot].max_load, window->earlier[slot].mean_load);
    return EARLIER_LOADS + slots_in_use(window);
}

static struct advisor_report report_of(uint64_t steps, double time, const struct statistic *loads,
                                       size_t count)
{
    struct advisor_report report = {.steps = steps, .time = time, .has_loads = true};
    for (size_t i = 0; i < count; i++) {
        if (loads[i].ranks == 0)
            return (struct advisor_report){.steps = steps, .time = time};
        report.max = fmin(report.max + loads[i].max, LARGEST_AMOUNT);
        report.mean = fmin(report.mean + statistic_mean(&loads[i]), LARGEST_AMOUNT);
    }
    return report;
}

struct window_reports window_reports(const struct window *window, const struct statistic *values)
{
    double time = values[ALL_TIME].max;
    double latest_time = values[LATEST_TIME].max;
    size_t slots = slots_in_use(window);
    return (struct window_reports){
        .all = report_of(window->steps, time, &values[LATEST_LOAD], 1 + slots),
        .earlier = report_of(window->steps - window->latest.count, fmax(time - latest_time, 0),
                             &values[EARLIER_LOADS], slots),
        .latest = report_of(window->latest.count, latest_time, &values[LATEST_LOAD], 1)};
}
