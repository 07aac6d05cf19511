/* Says what a comparison shows, what it does not, and which runs would settle the rest. */
#include "ctl/view/savings.h"

#include <math.h>
#include <string.h>

#include "ctl/analysis/comparison.h"
#include "ctl/analysis/runs.h"
#include "ctl/member.h"
#include "ctl/view/jobs.h"
#include "ctl/view/sentence.h"
#include "output/text.h"

const struct table_column savings_columns[] = {
    {"method", "RULE", TABLE_TEXT},
    {"runs", "RUNS", TABLE_COUNT},
    {"run_time", "RUN TIME", TABLE_SECONDS},
    {"spread", "SPREAD", TABLE_SECONDS},
    {"lost_text", "LOST TIME", TABLE_SECONDS},
    {"remaps", "REMAPS", TABLE_ROUGH},
    {"saving_text", "SAVING", TABLE_PERCENT},
    {0},
};

static json_t *saving_text(const json_t *row)
{
    const json_t *saving = json_object_get(row, "saving");
    if (!member_known(saving, "share"))
        return json_null();
    if (!member_known(saving, "margin"))
        return json_sprintf("%s +/- ?", PERCENT(member_number(saving, "share")));
    return json_sprintf("%s +/- %s", PERCENT(member_number(saving, "share")),
                        PERCENT(member_number(saving, "margin") / member_number(row, "run_time")));
}

json_t *savings_table(const json_t *comparison)
{
    json_t *rows = json_deep_copy(json_object_get(comparison, "methods"));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        json_object_set_new(row, "lost_text", jobs_estimate_text(row, "lost_time"));
        json_object_set_new(row, "saving_text", saving_text(row));
    }
    return rows;
}

static void say_saving(json_t *findings, const char *ours, const json_t *row)
{
    const json_t *saving = json_object_get(row, "saving");
    const char *verdict = member_text(saving, "verdict");
    const char *rival = member_text(row, "method");
    double seconds = member_number(saving, "seconds");
    double margin = member_number(saving, "margin");
    double share = fabs(member_number(saving, "share"));
    if (strcmp(verdict, "faster") == 0 || strcmp(verdict, "slower") == 0)
        SAY(findings, "Against %s, %s %s %s of the run time: %s a run, give or take %s.", rival,
            ours, seconds > 0 ? "saves" : "loses", PERCENT(share), SECONDS(fabs(seconds)),
            SECONDS(margin));
    else if (strcmp(verdict, "equal") == 0)
        SAY(findings, "Against %s, %s takes the same time, to within 1%%.", rival, ours);
    else if (strcmp(verdict, "unclear") == 0)
        SAY(findings, "Against %s, %s took %s %s time, give or take %s, so that may be chance.",
            rival, ours, PERCENT(share), seconds < 0 ? "more" : "less",
            PERCENT(margin / member_number(row, "run_time")));
    else
        SAY(findings,
            "Against %s, %s took %s %s time, but the runs are too few to tell that from chance.",
            rival, ours, PERCENT(share), seconds < 0 ? "more" : "less");
    if (member_known(saving, "work_difference"))
        SAY(findings,
            "Apart from lost time, the runs under %s took %s %s. Check that they had the same "
            "input and nodes.",
            rival, SECONDS(fabs(member_number(saving, "work_difference"))),
            member_number(saving, "work_difference") > 0 ? "longer" : "less");
}

static json_t *list_findings(const json_t *comparison)
{
    const json_t *rows = json_object_get(comparison, "methods");
    const char *first = member_text(json_array_get(rows, 0), "method");
    json_t *findings = json_array();
    if (json_array_size(rows) == 0)
        SAY(findings, "No saving can be measured yet: no run has ended in good order.");
    else if (json_array_size(rows) == 1)
        SAY(findings, "No saving can be measured yet: every run of %s was under %s.",
            run_size_text(comparison).text, first);
    else if (!member_known(json_array_get(rows, 1), "saving"))
        SAY(findings, "No saving can be measured yet: no run of %s was under qremap.",
            run_size_text(comparison).text);
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (member_known(json_array_get(rows, i), "saving"))
            say_saving(findings, first, json_array_get(rows, i));
    return findings;
}

/* Returns the newest of them. */
static const json_t *count_left_out(const json_t *comparison, const char *reason, double *count)
{
    const json_t *runs = json_object_get(comparison, "left_out");
    const json_t *newest = NULL;
    *count = 0;
    for (size_t i = json_array_size(runs); i-- > 0;) {
        if (strcmp(member_text(json_array_get(runs, i), "reason"), reason) == 0) {
            newest = json_array_get(runs, i);
            ++*count;
        }
    }
    return newest;
}

static void say_left_out(json_t *notes, const json_t *comparison)
{
    double count;
    const json_t *run = count_left_out(comparison, "size", &count);
    if (run)
        SAY(notes,
            "Left out: %.0f run%s of another size, %s job %.0f, with %s under %s. The option "
            "--job %.0f picks that size.",
            count, text_plural(count), count == 1 ? "namely" : "such as", member_number(run, "job"),
            run_size_text(run).text, member_text(run, "method"), member_number(run, "job"));
    if (count_left_out(comparison, "vanished", &count))
        SAY(notes, "Left out: %.0f run%s that vanished, by being killed or by not closing the job.",
            count, text_plural(count));
    if (count_left_out(comparison, "live", &count))
        SAY(notes, "Left out: %.0f run%s still running.", count, text_plural(count));
}

static json_t *list_notes(const json_t *comparison)
{
    const json_t *rows = json_object_get(comparison, "methods");
    json_t *notes = json_array();
    if (member_known(json_array_get(rows, 1), "saving"))
        SAY(notes,
            "Times are means over runs of %s, and the spread is their standard deviation. The "
            "saving is what the first row gains over each of the others, with its 95%% confidence "
            "interval.",
            run_size_text(comparison).text);
    if (strcmp(member_text(comparison, "clock"), "wall") == 0)
        SAY(notes, "Run times are by the clock, from opening a job to closing it, because the time "
                   "that the program leaves out of its reports differs between the rules.");
    if (runs_estimated(rows))
        SAY(notes, "~ marks an estimate, for runs that gave no loads in seconds. The run times and "
                   "savings are measured all the same.");
    say_left_out(notes, comparison);
    return notes;
}

/* What else, besides QREMAP_RULE, makes a run one of this method. */
static const char *conditions_of(const json_t *item, const json_t *rows)
{
    const char *method = member_text(item, "method");
    if (strstr(method, JOBS_WEIGHTS))
        return ", with weights";
    if (strstr(method, JOBS_OWN_RULE))
        return ", with the program's own rule switched on";
    bool weights = false, tried = false;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *other = member_text(json_array_get(rows, i), "method");
        weights = weights || strstr(other, JOBS_WEIGHTS);
        tried = tried || strcmp(other, method) == 0;
    }
    if (tried)
        return weights && strcmp(method, "never") != 0 ? ", without weights" : "";
    return strcmp(method, "qremap") == 0 ? "" : " (or never, every:N or threshold:N:RATIO)";
}

static json_t *list_next(const json_t *comparison)
{
    const json_t *items = json_object_get(comparison, "to_run");
    json_t *next = json_array();
    if (json_array_size(items) > 0)
        SAY(next, "Make these runs in turn, with one input on the same nodes:");
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        SAY(next, "%.0f with QREMAP_RULE=%s%s", member_number(item, "runs"),
            member_text(item, "rule"), conditions_of(item, json_object_get(comparison, "methods")));
    }
    return next;
}

json_t *savings_create(const json_t *runs, const json_t *model)
{
    json_t *comparison = comparison_create(runs, model);
    json_object_set_new(comparison, "findings", list_findings(comparison));
    json_object_set_new(comparison, "notes", list_notes(comparison));
    json_object_set_new(comparison, "next", list_next(comparison));
    return comparison;
}
