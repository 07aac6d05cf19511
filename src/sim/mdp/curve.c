/* Records learning curves as JSON, and prints and plots them from that. */
#include "sim/mdp/curve.h"

#include <math.h>

#include "output/progress.h"
#include "sim/cli.h"

enum {
    CHECKPOINTS_PER_DECADE = 10,
    MAX_CHECKPOINTS = 16 * CHECKPOINTS_PER_DECADE + 1, /* 2^53 updates */
    UPDATES_PER_PROGRESS = 1 << 18,
    MAX_PRINTED_ENTRIES = 100,
};

/* json_real makes NULL of what is not finite, and "o?" makes null of that. */
static json_t *make_checkpoint(const struct experiment *experiment)
{
    struct experiment_score score = experiment_score(experiment);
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

static json_t *list_entries(const struct experiment *experiment)
{
    const struct mdp *mdp = experiment->mdp;
    json_t *rows = json_array();
    for (size_t i = 0; i < mdp->pair_count; i++) {
        struct qlearn_entry entry = experiment_entry(experiment, i);
        json_array_append_new(
            rows, json_pack("{s:s, s:s, s:f, s:o?, s:f, s:I}", "state",
                            mdp->states[entry.state].name, "action", mdp->pairs[i].name, "q",
                            mdp_shown(mdp, entry.q), "error", json_real(entry.error), "q_star",
                            mdp_shown(mdp, mdp->q_star[i]), "visits", (json_int_t)entry.visits));
    }
    return rows;
}

json_t *curve_record(const struct mdp *mdp, const struct experiment_options *options,
                     uint64_t updates, const char *label)
{
    struct experiment *experiment = experiment_create(mdp, options);
    struct progress progress = progress_start(label);
    json_t *rows = json_array();
    uint64_t done = 0, shown = 0;
    for (int step = CHECKPOINTS_PER_DECADE; done < updates; step++) {
        double goal = fmin(round(pow(10, (double)step / CHECKPOINTS_PER_DECADE)), (double)updates);
        if ((double)done >= goal)
            continue;
        for (; (double)done < goal; done = qlearn_header(experiment->table).updates) {
            experiment_tick(experiment);
            if (done - shown >= UPDATES_PER_PROGRESS)
                progress_update(&progress, (double)(shown = done) / (double)updates);
        }
        json_array_append_new(rows, make_checkpoint(experiment));
    }
    progress_finish();
    json_t *curve = json_pack("{s:s, s:o, s:o}", "label", label, "checkpoints", rows, "entries",
                              list_entries(experiment));
    experiment_destroy(experiment);
    return curve;
}

/* Shows the first checkpoint of each decade from 100 on, and the last one. */
static void print_curve(const json_t *curve)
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
    const json_t *checkpoints = json_object_get(curve, "checkpoints");
    json_t *rows = json_array(), *row;
    double decade = 100, unvisited = 0;
    size_t i;
    json_array_foreach (checkpoints, i, row) {
        double updates = table_number(json_object_get(row, "updates"));
        if (updates >= decade || i + 1 == json_array_size(checkpoints))
            json_array_append(rows, row);
        while (decade <= updates)
            decade *= 10;
        unvisited = table_number(json_object_get(row, "unvisited"));
    }
    puts(json_string_value(json_object_get(curve, "label")));
    cli_print(columns, rows);
    if (unvisited > 0)
        printf("Pairs never visited: %.0f. Raise --updates or --explore, or restart with "
               "--episode.\n",
               unvisited);
}

void curves_print(const json_t *curves)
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
    for (size_t i = 0; i < json_array_size(curves); i++) {
        fputs(i > 0 ? "\n" : "", stdout);
        print_curve(json_array_get(curves, i));
    }
    json_t *entries = json_object_get(json_array_get(curves, 0), "entries");
    if (json_array_size(curves) == 1 && json_array_size(entries) <= MAX_PRINTED_ENTRIES) {
        puts("");
        cli_print(columns, json_incref(entries));
    }
}

void curves_plot(const json_t *curves, const struct mdp *mdp, const char *path)
{
    enum { MAX_ERROR, MEAN_ERROR, MEAN_BAR, KINDS };
    static const char *const keys[KINDS] = {"max_error", "mean_error", "mean_bar"};
    double x[KINDS * MAX_CURVES][MAX_CHECKPOINTS], y[KINDS * MAX_CURVES][MAX_CHECKPOINTS];
    struct chart_series series[KINDS * MAX_CURVES];
    size_t count = json_array_size(curves);
    for (size_t i = 0; i < KINDS * count; i++) {
        size_t kind = i / count, point;
        json_t *curve = json_array_get(curves, i % count), *row;
        json_array_foreach (json_object_get(curve, "checkpoints"), point, row) {
            x[i][point] = table_number(json_object_get(row, "updates"));
            y[i][point] = table_number(json_object_get(row, keys[kind]));
        }
        series[i] = (struct chart_series){
            .label = kind == MAX_ERROR ? json_string_value(json_object_get(curve, "label")) : NULL,
            .style = kind == MEAN_BAR ? CHART_DASHED : CHART_LINE,
            .color = i % count % CHART_COLORS,
            x[i],
            y[i],
            point};
    }
    const struct chart_panel panels[] = {
        {"Largest error", "|Q - Q*|", .log_y = true, series, count},
        {"Mean error, and mean 95% error bar (dashed)", "|Q - Q*|", .log_y = true, &series[count],
         2 * count},
    };
    struct text title = text_format("Q-learning on %.200s, discount %g", mdp->name, mdp->discount);
    cli_plot(path, &(struct chart){title.text, "Updates", .log_x = true, .panels = panels, 2});
}
