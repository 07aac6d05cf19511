/* Splits the lost time by its cause, and estimates what each remedy would win back. */
#include "ctl/analysis/diagnosis.h"

#include <math.h>

#include "ctl/analysis/runs.h"
#include "ctl/member.h"

enum {
    LATEST_RUNS = 5,
    FEWEST_CYCLES = 3, /* weights are trusted once a trend has lasted from one cycle to the next */
    SHORTEST_CYCLE = 4,
};

static const double WORTH_THE_WORK = 0.01; /* of the run time */

/* A run that was cut short says less than one that ended, and one under way less still. */
static const json_t *choose_latest(const json_t *runs)
{
    const json_t *live = NULL;
    const json_t *vanished = NULL;
    for (size_t i = 0, ended = 0; i < json_array_size(runs) && ended < LATEST_RUNS; i++) {
        const json_t *run = json_array_get(runs, i);
        if (run_is(run, "closed"))
            return run;
        if (run_is(run, "vanished") && ended++ == 0)
            vanished = run;
        if (run_is(run, "live") && member_number(run, "steps") > member_number(live, "steps"))
            live = run;
    }
    return vanished ? vanished : live;
}

/* After a comparison, the runs under qremap are the ones that the user will go on making. */
static json_t *choose_runs(const json_t *runs, const json_t *latest)
{
    json_t *alike = runs_like(runs, latest);
    const json_t *advised = runs_find_advised(alike);
    json_t *chosen = runs_of_method(alike, advised ? advised : latest);
    while (json_array_size(chosen) > LATEST_RUNS)
        json_array_remove(chosen, json_array_size(chosen) - 1);
    json_decref(alike);
    return chosen;
}

/* NaN where the runs did not remap, or do not tell. */
static double mean_over_remaps(const json_t *runs, const char *key)
{
    double sum = 0;
    double remaps = 0;
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);
        if (member_number(run, "imbalance_before") > 0) {
            sum += member_number(run, "remaps") * member_number(run, key);
            remaps += member_number(run, "remaps");
        }
    }
    return remaps > 0 ? sum / remaps : NAN;
}

/* Shares of the run time. */
struct losses {
    double growth;   /* imbalance that builds up between remaps */
    double residual; /* imbalance that remaps leave; NaN if the runs do not tell the two apart */
    double remapping;
};

struct remedy {
    const char *name;
    double gain; /* a share of the run time */
};

static void consider(struct remedy *best, const char *name, double gain)
{
    if (gain > best->gain)
        *best = (struct remedy){name, gain};
}

/*
 * Where imbalance grows steadily, the product of growth and remapping does not depend on how often
 * one remaps, so the best timing loses twice its root. Halving the cost of a remap divides that
 * loss by sqrt(2). So does aiming each remap at the middle of the coming cycle, with weights.
 */
static struct remedy choose_remedy(const json_t *runs, struct losses lost)
{
    const json_t *latest = json_array_get(runs, 0);
    if (!member_known(latest, "residual_time"))
        return (struct remedy){"unknown", 0};
    double remaps = runs_mean(runs, "remaps");
    double timed = lost.growth + lost.remapping;
    double halving = (1 - M_SQRT1_2) * timed;
    bool weights_apply = runs_mean(runs, "weighted_remaps") == 0 && remaps >= FEWEST_CYCLES &&
                         runs_mean(runs, "steps") >= SHORTEST_CYCLE * remaps &&
                         lost.growth >= lost.remapping / 2 &&
                         !isnan(mean_over_remaps(runs, "imbalance_before"));
    struct remedy best = {"nothing", WORTH_THE_WORK};
    if (!run_advised(latest))
        consider(&best, "timing", timed - 2 * sqrt(lost.growth * lost.remapping));
    if (remaps == 0) {
        consider(&best, "remapping", timed);
        return best;
    }
    consider(&best, "finer objects", lost.residual / 2);
    consider(&best, weights_apply ? "weights" : "cheaper remap", halving);
    return best;
}

static json_t *describe(const json_t *runs)
{
    const json_t *latest = json_array_get(runs, 0);
    double time = runs_mean(runs, "run_time");
    double steps = runs_mean(runs, "steps");
    double remaps = runs_mean(runs, "remaps");
    double imbalance = runs_mean(runs, "imbalance_time") / time;
    double residual = remaps > 0 && member_known(latest, "residual_time")
                          ? fmin(runs_mean(runs, "residual_time") / time, imbalance)
                          : NAN;
    struct losses lost = {imbalance - fmax(residual, 0), residual,
                          runs_mean(runs, "remap_time") / time};
    struct remedy remedy = choose_remedy(runs, lost);
    /* clang-format off */
    return json_pack("{sI ss ss ss sO? sO? so so so so so so sb so so so sb ss so}",
                     "runs", (json_int_t)json_array_size(runs),
                     "state", member_text(latest, "state"),
                     "method", member_text(latest, "method"),
                     "rule", member_text(latest, "rule"),
                     "steps", json_object_get(latest, "steps"),
                     "ranks", json_object_get(latest, "ranks"),
                     "remaps", member_real(remaps),
                     "steps_per_remap", member_real(steps / remaps),
                     "step_seconds", member_real(runs_mean(runs, "step_time") / steps),
                     "remap_seconds", member_real(runs_mean(runs, "remap_time") / remaps),
                     "imbalance_before", member_real(mean_over_remaps(runs, "imbalance_before")),
                     "imbalance_after", member_real(mean_over_remaps(runs, "imbalance_after")),
                     "weights", runs_mean(runs, "weighted_remaps") > 0,
                     "imbalance_share", member_real(imbalance),
                     "residual_share", member_real(lost.residual),
                     "remap_share", member_real(lost.remapping),
                     "estimated", runs_estimated(runs),
                     "remedy", remedy.name,
                     "gain", member_real(remedy.gain > WORTH_THE_WORK ? remedy.gain : 0));
    /* clang-format on */
}

json_t *diagnosis_create(const json_t *runs)
{
    const json_t *latest = choose_latest(runs);
    if (!latest)
        return NULL;
    json_t *chosen = choose_runs(runs, latest);
    json_t *diagnosis = describe(chosen);
    json_decref(chosen);
    return diagnosis;
}
