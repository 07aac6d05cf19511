/* Chooses the runs to compare, and measures what qremap saves against each other method. */
#include "ctl/analysis/comparison.h"

#include <math.h>
#include <string.h>

#include "ctl/analysis/runs.h"
#include "ctl/member.h"

enum { RUNS_WANTED = 3 };

/* Shares of the run time. */
static const double NEGLIGIBLE = 0.0005; /* would be printed as 0.0% */
static const double SLIGHT = 0.01;
static const double OTHER_WORK = 0.05;

static size_t place_by_time(const json_t *groups, const json_t *group)
{
    size_t place = 0;
    while (place < json_array_size(groups) &&
           runs_mean(json_array_get(groups, place), "run_time") <= runs_mean(group, "run_time"))
        place++;
    return place;
}

/* A new array of arrays, each the runs of one method: the advisor's latest, then the fastest. */
static json_t *group_by_method(const json_t *runs)
{
    json_t *groups = json_array();
    json_t *seen = json_object();
    const json_t *advised = runs_find_advised(runs);
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);
        if (run != advised && !json_object_get(seen, member_text(run, "method"))) {
            json_t *group = runs_of_method(runs, run);
            json_array_insert_new(groups, place_by_time(groups, group), group);
        }
        json_object_set_new(seen, member_text(run, "method"), json_true());
    }
    if (advised)
        json_array_insert_new(groups, 0, runs_of_method(runs, advised));
    json_decref(seen);
    return groups;
}

static const json_t *newest(const json_t *group)
{
    return json_array_get(group, 0);
}

static bool has_rival(const json_t *runs, const json_t *model)
{
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);
        if (run_is(run, "closed") && run_same_size(run, model) && !run_same_method(run, model))
            return true;
    }
    return false;
}

static const json_t *choose_model(const json_t *runs)
{
    const json_t *latest = NULL;
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);
        if (run_is(run, "closed") && has_rival(runs, run))
            return run;
        if (run_is(run, "closed") && !latest)
            latest = run;
    }
    return latest;
}

struct difference {
    double value;
    double margin; /* NaN: too few runs to tell */
};

/* By how much that figure is larger in the rival's runs than in ours. */
static struct difference difference_of(const json_t *rival, const json_t *ours, const char *key,
                                       const char *less)
{
    struct sample_moments minuend = runs_sample(rival, key, less);
    struct sample_moments subtrahend = runs_sample(ours, key, less);
    return (struct difference){minuend.mean - subtrahend.mean,
                               sample_margin(&minuend, &subtrahend)};
}

static bool exceeds(struct difference difference, double least)
{
    return fabs(difference.value) > fmax(difference.margin, least);
}

/* A model that reports virtual times, or a job that reached the daemon late, outruns the clock. */
static bool timed_by_clock(const json_t *runs)
{
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);
        if (member_number(run, "wall_time") < (1 - OTHER_WORK) * member_number(run, "run_time"))
            return false;
    }
    return true;
}

/*
 * What a program leaves out of its reports, such as output, mostly just adds noise. But where that
 * time depends on the method, only the wall clock agrees with the user's stopwatch.
 */
static bool needs_wall_clock(const json_t *groups)
{
    const json_t *ours = json_array_get(groups, 0);
    for (size_t i = 1; i < json_array_size(groups); i++)
        if (exceeds(difference_of(json_array_get(groups, i), ours, "wall_time", "run_time"),
                    SLIGHT * runs_mean(ours, "run_time")))
            return true;
    return false;
}

static const char *verdict_of(struct difference saving, double time)
{
    if (isnan(saving.margin))
        return "too few runs";
    if (exceeds(saving, NEGLIGIBLE * time))
        return saving.value > 0 ? "faster" : "slower";
    return fabs(saving.value) + saving.margin <= SLIGHT * time ? "equal" : "unclear";
}

/* Remaps move work about and leave its sum alone, so another sum hints at another input. */
static json_t *work_difference(const json_t *rival, const json_t *ours, double time)
{
    struct difference work = difference_of(rival, ours, "step_time", "imbalance_time");
    bool telling =
        !runs_estimated(rival) && !runs_estimated(ours) && exceeds(work, OTHER_WORK * time);
    return member_real(telling ? work.value : NAN);
}

static json_t *measure_saving(const json_t *rival, const json_t *ours, const char *clock)
{
    double time = runs_mean(rival, clock);
    struct difference saving = difference_of(rival, ours, clock, NULL);
    /* A few steps more or fewer must not pass for a saving. */
    saving.margin += time * fabs(1 - runs_mean(ours, "steps") / runs_mean(rival, "steps"));
    return json_pack("{s:o, s:o, s:o, s:s, s:o}", "seconds", member_real(saving.value), "margin",
                     member_real(saving.margin), "share", member_real(saving.value / time),
                     "verdict", verdict_of(saving, time), "work_difference",
                     work_difference(rival, ours, time));
}

static json_t *describe_group(const json_t *group, const char *clock)
{
    struct sample_moments time = runs_sample(group, clock, NULL);
    double lost = runs_mean(group, "imbalance_time") + runs_mean(group, "remap_time");
    json_t *runs = json_array();
    for (size_t i = 0; i < json_array_size(group); i++) {
        const json_t *run = json_array_get(group, i);
        json_array_append_new(runs,
                              json_pack("{s:O?, s:O?, s:O?}", "job", json_object_get(run, "job"),
                                        "place", json_object_get(run, "place"), "run_time",
                                        json_object_get(run, clock)));
    }
    /* clang-format off */
    return json_pack("{s:s, s:s, s:I, s:o, s:o, s:o, s:o, s:b, s:o, s:o, s:n}",
                     "method", member_text(newest(group), "method"),
                     "rule", member_text(newest(group), "rule"),
                     "runs", (json_int_t)time.count,
                     "run_time", member_real(time.mean),
                     "spread", member_real(sample_deviation(&time)),
                     "lost_time", member_real(lost),
                     "lost_share", member_real(lost / time.mean),
                     "estimated", runs_estimated(group),
                     "remaps", member_real(runs_mean(group, "remaps")),
                     "jobs", runs,
                     "saving");
    /* clang-format on */
}

static json_t *describe_groups(const json_t *groups, const char *clock)
{
    const json_t *ours = json_array_get(groups, 0);
    json_t *rows = json_array();
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i);
        json_t *row = describe_group(group, clock);
        if (i > 0 && run_advised(newest(ours)))
            json_object_set_new(row, "saving", measure_saving(group, ours, clock));
        json_array_append_new(rows, row);
    }
    return rows;
}

static json_t *list_left_out(const json_t *runs, const json_t *model)
{
    json_t *list = json_array();
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);
        if (run_is(run, "closed") && run_same_size(run, model))
            continue;
        json_array_append_new(
            list, json_pack("{s:O?, s:s, s:O?, s:O?, s:s}", "job", json_object_get(run, "job"),
                            "method", member_text(run, "method"), "steps",
                            json_object_get(run, "steps"), "ranks", json_object_get(run, "ranks"),
                            "reason", run_is(run, "closed") ? "size" : member_text(run, "state")));
    }
    return list;
}

static void ask_for_runs(json_t *list, const char *method, const char *rule, size_t count)
{
    json_array_append_new(list, json_pack("{s:s, s:s, s:I}", "method", method, "rule", rule, "runs",
                                          (json_int_t)count));
}

static bool has_verdict(const json_t *row, const char *verdict)
{
    return strcmp(member_text(json_object_get(row, "saving"), "verdict"), verdict) == 0;
}

/* Too few runs want RUNS_WANTED on each side. An unclear saving wants that many more. */
static size_t runs_missing(const json_t *row, size_t runs)
{
    if (has_verdict(row, "unclear"))
        return RUNS_WANTED;
    bool open = has_verdict(row, "too few runs") || !member_known(row, "saving");
    return open && runs < RUNS_WANTED ? RUNS_WANTED - runs : 0;
}

static json_t *list_runs_to_make(const json_t *groups, const json_t *rows)
{
    const json_t *ours = json_array_get(groups, 0);
    bool advised = run_advised(newest(ours));
    size_t our_runs = advised ? json_array_size(ours) : 0;
    size_t ours_missing = 0;
    json_t *list = json_array();
    for (size_t i = advised; i < json_array_size(groups); i++) {
        const json_t *row = json_array_get(rows, i);
        const json_t *group = json_array_get(groups, i);
        size_t missing = runs_missing(row, json_array_size(group));
        if (missing > 0 && member_known(newest(group), "weighted_remaps"))
            ask_for_runs(list, member_text(row, "method"), member_text(row, "rule"), missing);
        if (runs_missing(row, our_runs) > ours_missing)
            ours_missing = runs_missing(row, our_runs);
    }
    if (json_array_size(groups) == advised) {
        ask_for_runs(list, "sar", "sar", RUNS_WANTED);
        ours_missing = runs_missing(NULL, our_runs);
    }
    if (ours_missing > 0)
        ask_for_runs(list, advised ? member_text(newest(ours), "method") : "qremap", "qremap",
                     ours_missing);
    return list;
}

json_t *comparison_create(const json_t *runs, const json_t *model)
{
    model = model ? model : choose_model(runs);
    json_t *alike = runs_like(runs, model);
    for (size_t i = 0; i < json_array_size(alike); i++)
        json_object_set_new(json_array_get(alike, i), "place",
                            json_integer((json_int_t)(json_array_size(alike) - i)));
    json_t *groups = group_by_method(alike);
    bool by_wall = timed_by_clock(alike) && needs_wall_clock(groups);
    json_t *rows = describe_groups(groups, by_wall ? "wall_time" : "run_time");
    /* clang-format off */
    json_t *comparison = json_pack("{s:O?, s:O?, s:s, s:o, s:o, s:o}",
                                   "steps", json_object_get(model, "steps"),
                                   "ranks", json_object_get(model, "ranks"),
                                   "clock", by_wall ? "wall" : "reported",
                                   "methods", rows,
                                   "left_out", list_left_out(runs, model),
                                   "to_run", list_runs_to_make(groups, rows));
    /* clang-format on */
    json_decref(groups);
    json_decref(alike);
    return comparison;
}
