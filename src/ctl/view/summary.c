/* Puts a diagnosis into words that need no knowledge of the advisor. */
#include "ctl/view/summary.h"

#include <string.h>

#include "ctl/analysis/diagnosis.h"
#include "ctl/analysis/runs.h"
#include "ctl/member.h"
#include "ctl/view/sentence.h"

struct clause {
    char text[192];
};

#define SET(clause, ...) snprintf((clause).text, sizeof(clause).text, __VA_ARGS__)

static struct clause which_runs(const json_t *summary)
{
    double runs = member_number(summary, "runs");
    struct clause which, clause;
    if (run_is(summary, "live"))
        SET(which, "the run under way");
    else if (runs == 1)
        SET(which, "the latest run");
    else
        SET(which, "the latest %.0f runs", runs);
    SET(clause, "In %.32s (%s, under %.48s%s)", which.text, run_size_text(summary).text,
        member_text(summary, "method"), run_is(summary, "vanished") ? ", never closed" : "");
    return clause;
}

static void say_how_often(json_t *sentences, const json_t *summary)
{
    double remaps = member_number(summary, "remaps");
    double cycle = member_number(summary, "steps_per_remap");
    struct clause often, when = {""};
    if (remaps == 0)
        SET(often, "never remapped");
    else if (remaps < 1)
        SET(often, "remapped in only some of them");
    else if (remaps == 1)
        SET(often, "remapped once a run");
    else if (cycle < 1.05)
        SET(often, "remapped after every step");
    else
        SET(often, "remapped about every %s steps", ROUGHLY(cycle));
    if (member_known(summary, "imbalance_before"))
        SET(when, ", when the busiest rank had %s more load than the mean",
            PERCENT(member_number(summary, "imbalance_before")));
    SAY(sentences, "%s, the program %s%s.", which_runs(summary).text, often.text, when.text);
}

static void say_what_a_remap_does(json_t *sentences, const json_t *summary)
{
    double cost = member_number(summary, "remap_seconds");
    double step = member_number(summary, "step_seconds");
    struct clause length, result = {""};
    if (cost < 1.05 * step)
        SET(length, "%.0f%% of a step", 100 * cost / step);
    else
        SET(length, "as long as %s steps", ROUGHLY(cost / step));
    if (member_known(summary, "imbalance_after"))
        SET(result, " It leaves the busiest rank %s above the mean%s.",
            PERCENT(member_number(summary, "imbalance_after")),
            member_flag(summary, "weights") ? ", partly on purpose, since weights aim ahead" : "");
    SAY(sentences, "A remap takes %s, %s.%s", SECONDS(cost), length.text, result.text);
}

static void say_where_time_goes(json_t *sentences, const json_t *summary)
{
    double imbalance = member_number(summary, "imbalance_share");
    double residual = member_number(summary, "residual_share");
    double remapping = member_number(summary, "remap_share");
    struct clause causes;
    if (remapping == 0 && member_number(summary, "remaps") == 0)
        SET(causes, " to imbalance");
    else if (member_known(summary, "residual_share"))
        SET(causes,
            ": %s to imbalance that builds up between remaps, %s to imbalance that remaps leave, "
            "and %s to remapping",
            PERCENT(imbalance - residual), PERCENT(residual), PERCENT(remapping));
    else
        SET(causes, ": %s to imbalance and %s to remapping", PERCENT(imbalance),
            PERCENT(remapping));
    SAY(sentences, "%s of the run time is lost%s.%s", PERCENT(imbalance + remapping), causes.text,
        member_flag(summary, "estimated")
            ? " The imbalance is an estimate: report each rank's busy seconds to have it measured."
            : "");
}

/* The gain goes between the two halves of the advice, if there is a second. */
static const struct {
    const char *remedy;
    const char *before, *after;
} ADVICE[] = {
    {"nothing",
     "nothing. Neither a cheaper remap, finer objects nor weights are likely to save 1% of the "
     "run time.",
     NULL},
    {"unknown", "the next run will tell. That version did not record what a remap leaves.", NULL},
    {"timing", "better timing. Following qremap's advice, with QREMAP_RULE unset, could save up to",
     "of the run time."},
    {"remapping",
     "a remap that is cheaper or balances better, since none seemed worth its cost. If you "
     "expected remaps, check that the program follows the advice and reports them.",
     NULL},
    {"finer objects",
     "finer objects, or a partitioner that cuts more evenly. Halving what a remap leaves would "
     "save about",
     "of the run time."},
    {"weights",
     "weights, which aim each remap at the load to come. If the load drifts steadily they save up "
     "to",
     "of the run time, as much as a remap at half the cost would."},
    {"cheaper remap", "a cheaper remap. Halving its cost would save about", "of the run time."},
};

static void say_what_would_help(json_t *sentences, const json_t *summary)
{
    size_t i = 0;
    while (strcmp(ADVICE[i].remedy, member_text(summary, "remedy")) != 0)
        i++;
    if (ADVICE[i].after)
        SAY(sentences, "What would help most: %s %s %s", ADVICE[i].before,
            PERCENT(member_number(summary, "gain")), ADVICE[i].after);
    else
        SAY(sentences, "What would help most: %s", ADVICE[i].before);
}

json_t *summary_create(const json_t *runs)
{
    json_t *summary = diagnosis_create(runs);
    json_t *sentences = json_array();
    if (!summary) {
        summary = json_pack("{s:i}", "runs", 0);
        SAY(sentences, "No run of this profile is on record.");
    } else if (member_number(summary, "step_seconds") == 0) {
        SAY(sentences, "%s, the steps took no time: check the times that the program reports.",
            which_runs(summary).text);
    } else {
        say_how_often(sentences, summary);
        if (member_known(summary, "remap_seconds"))
            say_what_a_remap_does(sentences, summary);
        say_where_time_goes(sentences, summary);
        say_what_would_help(sentences, summary);
    }
    json_object_set_new(summary, "sentences", sentences);
    return summary;
}
