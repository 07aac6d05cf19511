/* Says what a comparison shows, what it does not, and which jobs would settle the rest. */
#include "ctl/view/savings.h"

#include <math.h>
#include <string.h>

#include "ctl/analysis/comparison.h"
#include "ctl/member.h"
#include "ctl/view/jobs.h"
#include "ctl/view/sentence.h"

const struct table_column savings_columns[] = {
    {"method", "RULE", TABLE_TEXT},
    {"runs", "JOBS", TABLE_COUNT},
    {"run_time", "RUN TIME", TABLE_SECONDS},
    {"spread", "SPREAD", TABLE_SECONDS},
    {"lost_text", "LOST TIME", TABLE_SECONDS},
    {"remaps", "REMAPS", TABLE_ROUGH},
    {"saving.text", "SAVING", TABLE_PERCENT},
    {0},
};

static json_t *describe_saving(const struct saving *saving, double time)
{
    static const char *const verdicts[] = {[TOO_FEW_JOBS] = "too few runs",
                                           [UNCLEAR] = "unclear",
                                           [EQUAL] = "equal",
                                           [FASTER] = "faster",
                                           [SLOWER] = "slower"};
    if (saving->verdict == NO_VERDICT)
        return json_null();
    double share = saving->seconds / time, margin = saving->margin / time;
    json_t *text = isfinite(share) ? json_sprintf("%s +/- %s", PERCENT(share),
                                                  isfinite(margin) ? PERCENT(margin) : "?")
                                   : json_null();
    return json_pack("{so so so ss so so}", "seconds", member_real(saving->seconds), "margin",
                     member_real(saving->margin), "share", member_real(share), "verdict",
                     verdicts[saving->verdict], "work_difference",
                     member_real(saving->work_difference), "text", text);
}

/* The newest first, each with its place among all the compared jobs, from 1 for the oldest. */
static json_t *list_jobs(const struct comparison *comparison, const struct job *method)
{
    json_t *jobs = json_array();
    json_int_t place = 0;
    for (size_t i = comparison->list->count; i-- > 0;) {
        const struct job *job = &comparison->list->jobs[i];
        if (!job_is_like(job, &comparison->model))
            continue;
        place++;
        double time = comparison->by_wall_clock ? job->figures.wall_time : job->figures.run_time;
        if (job_same_method(job, method))
            json_array_insert_new(jobs, 0,
                                  json_pack("{sI sI so}", "job", job->number, "place", place,
                                            "run_time", member_real(time)));
    }
    return jobs;
}

static json_t *describe_row(const struct comparison *comparison, const struct comparison_row *row)
{
    const struct job_group *group = &row->group;
    double lost = group->mean.imbalance_time + group->mean.remap_time;
    /* clang-format off */
    return json_pack("{ss ss ss sI so so so so so sb so so so}",
                     "method", group->newest->method,
                     "rule", group->newest->rule,
                     "setting", group->newest->setting,
                     "runs", (json_int_t)group->count,
                     "run_time", member_real(row->time.mean),
                     "spread", member_real(sample_deviation(&row->time)),
                     "lost_time", member_real(lost),
                     "lost_share", member_real(lost / group->mean.run_time),
                     "lost_text", jobs_loss_text(lost, group->loads_in_doubt),
                     "estimated", group->estimated,
                     "remaps", member_real(group->mean.remaps),
                     "jobs", list_jobs(comparison, group->newest),
                     "saving", describe_saving(&row->saving, row->time.mean));
    /* clang-format on */
}

static void say_saving(json_t *findings, const char *ours, const struct comparison_row *row)
{
    const struct saving *saving = &row->saving;
    const char *rival = row->group.newest->method;
    double time = row->time.mean, share = fabs(saving->seconds) / time;
    const char *side = saving->seconds < 0 ? "more" : "less";
    say(findings, "Against %s, %s ", rival, ours);
    if (!isfinite(share + fmax(saving->margin / time, 0)))
        say_more(findings, "cannot be judged: check the times that the program reports.");
    else if (saving->verdict == FASTER || saving->verdict == SLOWER)
        say_more(findings,
                 saving->verdict == FASTER ? "saves %s of the run time: %s a job, give or take %s."
                                           : "takes %s longer: %s a job, give or take %s.",
                 PERCENT(share), SECONDS(fabs(saving->seconds)), SECONDS(saving->margin));
    else if (saving->verdict == EQUAL)
        say_more(findings, "takes the same time, to within 1%%.");
    else if (saving->verdict == UNCLEAR)
        say_more(findings, "took %s %s time, give or take %s, so that may be noise.",
                 PERCENT(share), side, PERCENT(saving->margin / time));
    else
        say_more(findings, "took %s %s time, but the jobs are too few to tell that from noise.",
                 PERCENT(share), side);
    if (!isnan(saving->work_difference))
        say(findings,
            "Apart from lost time, the jobs under %s took %s %s. Check that they had the same "
            "input and nodes.",
            rival, SECONDS(fabs(saving->work_difference)),
            saving->work_difference > 0 ? "longer" : "less");
}

static void say_findings(json_t *findings, const struct comparison *comparison)
{
    const struct comparison_row *rows = comparison->rows;
    if (comparison->row_count == 0) {
        say(findings, "No saving can be measured yet: no job has ended in good order.");
    } else if (comparison->row_count == 1 || !comparison->advised) {
        bool one = comparison->row_count == 1;
        say(findings, "No saving can be measured yet: %s job of ", one ? "every" : "no");
        say_size(findings, &comparison->model);
        say_more(findings, " was under %s.", one ? rows->group.newest->method : "qremap");
    }
    for (size_t i = 1; i < comparison->row_count && comparison->advised; i++)
        say_saving(findings, rows->group.newest->method, &rows[i]);
}

static void say_notes(json_t *notes, const struct comparison *comparison)
{
    if (comparison->row_count > 1 && comparison->advised) {
        say(notes, "Times are means over jobs of ");
        say_size(notes, &comparison->model);
        say_more(notes,
                 ", and the spread is their standard deviation. The saving is what the "
                 "first row gains over each of the others, with its 95%% confidence interval.");
    }
    if (comparison->by_wall_clock)
        say(notes, "Run times are by the clock, from opening a job to closing it, because the time "
                   "that the program leaves out of its reports differs between the rules.");
    bool marked = false;
    for (size_t i = 0; i < comparison->row_count; i++)
        marked |= comparison->rows[i].group.loads_in_doubt;
    if (marked)
        say(notes, "~ marks jobs whose loads may have missed some of the lost time. The run times "
                   "and savings are measured all the same.");
}

static json_t *list_left_out(json_t *notes, const struct comparison *comparison)
{
    const struct job_list *list = comparison->list;
    const struct job *other = NULL;
    double counts[JOB_STATES] = {0};
    json_t *left_out = json_array();
    for (const struct job *job = list->jobs; job < list->jobs + list->count; job++) {
        if (job_is_like(job, &comparison->model))
            continue;
        if (counts[job->state]++ == 0 && job->state == JOB_CLOSED)
            other = job;
        json_array_append_new(
            left_out,
            json_pack("{sI ss sO sI ss}", "job", job->number, "method", job->method, "steps",
                      json_object_get(job->record, "steps"), "ranks", job->ranks, "reason",
                      job->state == JOB_CLOSED ? "size" : job_state_names[job->state]));
    }
    if (other) {
        say(notes, "Left out: %.0f job%s of another size, %s job %lld, with ", counts[JOB_CLOSED],
            text_plural(counts[JOB_CLOSED]), counts[JOB_CLOSED] == 1 ? "namely" : "such as",
            other->number);
        say_size(notes, other);
        say_more(notes, " under %s. The option --job %lld picks that size.", other->method,
                 other->number);
    }
    if (counts[JOB_VANISHED] > 0)
        say(notes, "Left out: %.0f job%s that vanished, by being killed or not closed.",
            counts[JOB_VANISHED], text_plural(counts[JOB_VANISHED]));
    if (counts[JOB_LIVE] > 0)
        say(notes, "Left out: %.0f job%s still running.", counts[JOB_LIVE],
            text_plural(counts[JOB_LIVE]));
    return left_out;
}

/* In quotes that a shell takes literally. */
static void say_setting(json_t *next, const char *setting)
{
    say_more(next, " QREMAP_SETTING='");
    for (const char *quote; (quote = strchr(setting, '\'')); setting = quote + 1)
        say_more(next, "%.*s'\\''", (int)(quote - setting), setting);
    say_more(next, "%s'", setting);
}

static void ask_for(json_t *to_run, json_t *next, const struct job *like, size_t count)
{
    if (json_array_size(next) == 0)
        say(next, "Run these jobs in turn, with one input on the same nodes:");
    say(next, "%zu with QREMAP_RULE=%s", count, like->rule);
    if (*like->setting)
        say_setting(next, like->setting);
    json_array_append_new(to_run,
                          json_pack("{ss ss ss sI}", "method", like->method, "rule", like->rule,
                                    "setting", like->setting, "runs", (json_int_t)count));
}

static json_t *list_jobs_to_run(json_t *next, const struct comparison *comparison)
{
    bool weights = false;
    for (size_t i = 0; i < comparison->row_count; i++)
        weights |= comparison->rows[i].group.newest->weights;
    json_t *to_run = json_array();
    if (comparison->row_count == comparison->advised) { /* no rival yet */
        ask_for(to_run, next, &(struct job){.method = "sar", .rule = "sar", .setting = ""},
                JOBS_WANTED);
        say_more(next, " (or own, never, every:N or threshold:N:RATIO)");
    }
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct comparison_row *row = &comparison->rows[i];
        const struct job *job = row->group.newest;
        if (row->jobs_wanted == 0)
            continue;
        ask_for(to_run, next, job, row->jobs_wanted);
        if (job->own_rule && strcmp(job->rule, "never") == 0)
            say_more(next, ", with the program's own rule switched on");
        else if (weights && !job->weights && !job->own_rule && row->group.mean.remaps > 0)
            say_more(next, " QREMAP_DISABLE_WEIGHTS=1");
    }
    if (!comparison->advised)
        ask_for(to_run, next, &(struct job){.method = "qremap", .rule = "qremap", .setting = ""},
                JOBS_WANTED);
    return to_run;
}

json_t *savings_create(const struct job_list *list, const struct job *model)
{
    struct comparison comparison = comparison_make(list, model);
    json_t *rows = json_array(), *findings = json_array(), *notes = json_array(),
           *next = json_array();
    for (size_t i = 0; i < comparison.row_count; i++)
        json_array_append_new(rows, describe_row(&comparison, &comparison.rows[i]));
    say_findings(findings, &comparison);
    say_notes(notes, &comparison);
    /* clang-format off */
    json_t *savings = json_pack("{sO? sO? ss so so so so so so}",
                                "steps", json_object_get(comparison.model.record, "steps"),
                                "ranks", json_object_get(comparison.model.record, "ranks"),
                                "clock", comparison.by_wall_clock ? "wall" : "reported",
                                "methods", rows,
                                "left_out", list_left_out(notes, &comparison),
                                "to_run", list_jobs_to_run(next, &comparison),
                                "findings", findings,
                                "notes", notes,
                                "next", next);
    /* clang-format on */
    free(comparison.rows);
    return savings;
}
