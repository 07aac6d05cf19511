/* Records learning curves as JSON, and prints and plots them from that. */
#include "sim/mdp/curve.h"

#include <math.h>

#include "output/chart.h"
#include "output/progress.h"
#include "sim/cli.h"

enum {
    CHECKPOINTS_PER_DECADE = 10,
    MAX_CHECKPOINTS = 16 * CHECKPOINTS_PER_DECADE + 1, /* 2^53 updates */
    UPDATES_PER_PROGRESS = 1 << 18,
    MAX_PRINTED_ENTRIES = 100,
};

/* json_real makes NULL of what is not finite, and "o?" makes null of that. */
static json_t *make_checkpoint(const struct experiment *experiment, const double *q_star)
{
    struct experiment_score score = experiment_score(experiment, q_star);
    struct qlearn_header header = qlearn_header(experiment->table);
    double bars = (double)score.bars;
    // clang-format off
    return json_pack("{s:I, s:I, s:o?, s:o?, s:I, s:I, s:f, s:o?, s:o?}",
                     "updates", (json_int_t)header.updates,
                     "sigma", (json_int_t)header.sigma,
                     "max_error", json_real(score.max_error),
                     "mean_error", json_real(score.mean_error),
                     "wrong_actions", (json_int_t)score.wrong_actions,
                     "unvisited", (json_int_t)score.unvisited,
                     "bars_known", bars / (double)experiment->mdp->pair_count,
                     "mean_bar", json_real(score.bar_sum / bars),
                     "covered", json_real((double)score.covered / bars));
    // clang-format on
}

static json_t *list_entries(const struct experiment *experiment, const double *q_star)
{
    const struct mdp *mdp = experiment->mdp;
    json_t *rows = json_array();
    for (size_t i = 0; i < mdp->pair_count; i++) {
        struct qlearn_entry entry = experiment_entry(experiment, i);
        json_array_append_new(
            rows, json_pack("{s:s, s:s, s:f, s:o?, s:f, s:I}", "state",
                            mdp->states[entry.state].name, "action", mdp->pairs[i].name, "q",
                            mdp_shown(mdp, entry.q), "error", json_real(entry.error), "q_star",
                            mdp_shown(mdp, q_star[i]), "visits", (json_int_t)entry.visits));
    }
    return rows;
}

json_t *curve_record(struct experiment *experiment, const double *q_star, uint64_t updates,
                     const char *label)
{
    struct progress progress = progress_start(label);
    json_t *rows = json_array();
    uint64_t done = 0;
    for (int step = CHECKPOINTS_PER_DECADE; done < updates; step++) {
        double goal = fmin(round(pow(10, (double)step / CHECKPOINTS_PER_DECADE)), (double)updates);
        if ((double)done >= goal)
            continue;
        while ((double)done < goal) {
            uint64_t until = (uint64_t)fmin(goal, (double)done + UPDATES_PER_PROGRESS);
            if (!experiment_run(experiment, until))
                fatal("out of memory");
            done = qlearn_header(experiment->table).updates;
            progress_update(&progress, (double)done / (double)updates);
        }
        json_array_append_new(rows, make_checkpoint(experiment, q_star));
    }
    progress_finish();
    return json_pack("{s:s, s:o, s:o}", "label", label, "checkpoints", rows, "entries",
                     list_entries(experiment, q_star));
}

static double number_in(const json_t *row, const char *key)
{
    const json_t *value = json_object_get(row, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static const char *label_of(const json_t *run)
{
    return json_string_value(json_object_get(run, "label"));
}

/* The first checkpoint of each decade from 100 on, and the last one. */
static json_t *thin_out(const json_t *checkpoints)
{
    json_t *rows = json_array();
    double decade = 100;
    size_t i;
    json_t *row;
    json_array_foreach (checkpoints, i, row) {
        double updates = number_in(row, "updates");
        if (updates >= decade || i + 1 == json_array_size(checkpoints))
            json_array_append_new(rows, json_incref(row));
        while (decade <= updates)
            decade *= 10;
    }
    return rows;
}

static void print_run(const json_t *run)
{
    static const struct table_column columns[] = {
        {"updates", "Updates", TABLE_COUNT},
        {"sigma", "Sigma", TABLE_COUNT},
        {"max_error", "Max error", TABLE_NUMBER},
        {"mean_error", "Mean error", TABLE_NUMBER},
        {"wrong_actions", "Wrong actions", TABLE_COUNT},
        {"bars_known", "Bars known", TABLE_PERCENT},
        {"mean_bar", "Mean bar", TABLE_NUMBER},
        {"covered", "Covered", TABLE_PERCENT},
        {0},
    };
    json_t *rows = thin_out(json_object_get(run, "checkpoints"));
    double unvisited = number_in(json_array_get(rows, json_array_size(rows) - 1), "unvisited");
    puts(label_of(run));
    cli_print(columns, rows);
    if (unvisited > 0)
        printf("Pairs never visited: %.0f. Raise --updates or --explore, or restart with "
               "--episode.\n",
               unvisited);
}

void curve_print(const json_t *runs)
{
    static const struct table_column columns[] = {
        {"state", "State", TABLE_TEXT},
        {"action", "Action", TABLE_TEXT},
        {"q", "Q", TABLE_NUMBER},
        {"error", "+/-", TABLE_NUMBER},
        {"q_star", "Q*", TABLE_NUMBER},
        {"visits", "Visits", TABLE_COUNT},
        {0},
    };
    for (size_t i = 0; i < json_array_size(runs); i++) {
        fputs(i > 0 ? "\n" : "", stdout);
        print_run(json_array_get(runs, i));
    }
    json_t *entries = json_object_get(json_array_get(runs, 0), "entries");
    if (json_array_size(runs) == 1 && json_array_size(entries) <= MAX_PRINTED_ENTRIES) {
        puts("");
        cli_print(columns, json_incref(entries));
    }
}

struct points {
    double x[MAX_CHECKPOINTS];
    double y[MAX_CHECKPOINTS];
};

static struct chart_series make_series(const json_t *run, const char *key, struct points *points)
{
    const json_t *checkpoints = json_object_get(run, "checkpoints");
    size_t i;
    json_t *row;
    json_array_foreach (checkpoints, i, row) {
        points->x[i] = number_in(row, "updates");
        points->y[i] = number_in(row, key);
    }
    return (struct chart_series){.x = points->x, .y = points->y, .count = i};
}

bool curve_plot(const json_t *runs, const char *title, const char *path)
{
    enum { MAX_ERROR, MEAN_ERROR, MEAN_BAR, KINDS };
    static const char *const keys[KINDS] = {"max_error", "mean_error", "mean_bar"};
    struct points points[KINDS * CURVE_MAX_RUNS];
    struct chart_series series[KINDS * CURVE_MAX_RUNS];
    size_t count = json_array_size(runs);
    for (size_t i = 0; i < KINDS * count; i++) {
        size_t kind = i / count;
        const json_t *run = json_array_get(runs, i % count);
        series[i] = make_series(run, keys[kind], &points[i]);
        series[i].label = kind == MAX_ERROR ? label_of(run) : NULL;
        series[i].style = kind == MEAN_BAR ? CHART_DASHED : CHART_LINE;
        series[i].color = CHART_BLUE + i % count % CHART_GREY;
    }
    const struct chart_panel panels[] = {
        {.title = "Largest error",
         .y_title = "|Q - Q*|",
         .log_y = true,
         .series = series,
         .series_count = count},
        {.title = "Mean error, and mean 95% error bar (dashed)",
         .y_title = "|Q - Q*|",
         .log_y = true,
         .series = &series[count],
         .series_count = 2 * count},
    };
    return chart_save(path, &(struct chart){.title = title,
                                            .x_title = "Updates",
                                            .log_x = true,
                                            .panels = panels,
                                            .panel_count = 2});
}
