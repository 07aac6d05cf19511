/* Puts a diagnosis into words that need no knowledge of the advisor. */
#include "ctl/view/summary.h"

#include <math.h>

#include "advisor/profile.h"
#include "ctl/analysis/diagnosis.h"
#include "ctl/member.h"
#include "ctl/view/sentence.h"

/* The name leads the sentence. `saves` introduces the gain, where one can be estimated. */
static const struct {
    const char *name, *how, *saves;
} REMEDIES[] = {
    [REMEDY_NOTHING] = {"nothing", ". No remedy is likely to save 1% of the run time.", NULL},
    [REMEDY_UNKNOWN] = {"unknown", ". The record of these jobs does not tell; the next job's will.",
                        NULL},
    [REMEDY_BUSY_SECONDS] =
        {"busy seconds",
         " as the load, in a job opened with that unit. Time all of a rank's work, halo packing "
         "included, and none of its waiting. Give counts too, and qremap learns the weights.",
         NULL},
    [REMEDY_NO_REMAPPING] = {"no remapping",
                             ", until a remap costs less or balances better. Counts of each kind "
                             "of work can tell why it balances badly.",
                             "QREMAP_RULE=never saves"},
    [REMEDY_TIMING] = {"timing", " by qremap's advice, with QREMAP_RULE unset.",
                       "That could save up to"},
    [REMEDY_REMAPPING] = {"remapping",
                          " that is cheaper or balances better, since no remap seemed worth its "
                          "cost. If you expected remaps, check that the program follows the advice "
                          "and reports them.",
                          NULL},
    [REMEDY_WEIGHTS] = {"weights", " from qremap, which aim each remap at the load to come.",
                        "If the load drifts steadily they save up to"},
    [REMEDY_CHEAPER_REMAP] = {"cheaper remap", "s.", "Halving their cost would save about"},
    [REMEDY_COUNTS] = {"counts",
                       " of each kind of work, beside the busy seconds. Without them, wrong "
                       "weights, slow ranks and coarse objects look alike. With them, qremap tells "
                       "which it is, and mends the first two.",
                       "Halving what remaps leave would save about"},
    [REMEDY_LEARNED_COSTS] = {"learned costs",
                              " as the partitioner's weights. It cuts evenly, but by the wrong "
                              "weights, so finer objects would not help.",
                              "The right ones save up to"},
    [REMEDY_COSTS_OR_OBJECTS] =
        {"learned costs",
         " and factors as the partitioner's weights. So few ranks cannot tell wrong weights from a "
         "slow rank or coarse objects, but jobs with those weights will.",
         "Halving what remaps leave would save about"},
    [REMEDY_FACTORS] =
        {"factors",
         ", which give slow ranks less work: ask qremap for the weights before each remap.",
         "That saves up to"},
    [REMEDY_MORE_KINDS] = {"more kinds",
                           ". The ranks' times differ by work that none of the counts follows.",
                           "Halving what remaps leave would save about"},
    [REMEDY_MORE_ROOM] = {"more room",
                          ". The cuts do not follow the costs: either the limit `most` holds them "
                          "back, or the program does not use the weights that it asks for.",
                          "Following them saves up to"},
    [REMEDY_FINER_OBJECTS] = {"finer objects",
                              ", or a partitioner that cuts more evenly: its cuts are uneven "
                              "whatever the weights.",
                              "Halving what remaps leave would save about"},
};

static void say_which_jobs(json_t *text, const struct job_group *jobs)
{
    const struct job *job = jobs->newest;
    if (job->state == JOB_LIVE)
        say(text, "In the job under way (");
    else if (jobs->count == 1)
        say(text, "In the latest job (");
    else
        say(text, "In the latest %zu jobs (", jobs->count);
    say_size(text, job);
    say_more(text, ", under %s%s), ", job->method,
             job->state == JOB_VANISHED ? ", never closed" : "");
}

static void say_how_often(json_t *text, const struct job_figures *mean)
{
    if (isnan(mean->steps + mean->remaps))
        say_more(text, "the program remapped at unknown intervals");
    else if (mean->remaps == 0)
        say_more(text, "the program never remapped");
    else if (mean->remaps < 1)
        say_more(text, "the program remapped in only some of them");
    else if (mean->remaps == 1)
        say_more(text, "the program remapped once a job");
    else if (mean->steps < 1.05 * mean->remaps)
        say_more(text, "the program remapped after every step");
    else
        say_more(text, "the program remapped about every %s steps",
                 ROUGHLY(mean->steps / mean->remaps));
    if (!isnan(mean->imbalance_before))
        say_more(text, ", when the busiest rank had %s more load than the mean",
                 PERCENT(mean->imbalance_before));
    say_more(text, ".");
}

static void say_what_a_remap_does(json_t *text, const struct job_group *jobs)
{
    double cost = jobs->mean.remap_time / jobs->mean.remaps;
    double steps = cost / (jobs->mean.step_time / jobs->mean.steps);
    if (!isfinite(steps))
        return;
    if (steps < 1.05)
        say(text, "A remap takes %s, %.0f%% of a step.", SECONDS(cost), 100 * steps);
    else
        say(text, "A remap takes %s, as long as %s steps.", SECONDS(cost), ROUGHLY(steps));
    if (!isnan(jobs->mean.imbalance_after))
        say_more(text, " It leaves the busiest rank %s above the mean%s.",
                 PERCENT(jobs->mean.imbalance_after),
                 jobs->newest->weights ? ", partly on purpose, since weights aim ahead" : "");
}

static void say_where_time_goes(json_t *text, const struct diagnosis *diagnosis)
{
    double imbalance = diagnosis->imbalance, remapping = diagnosis->remapping;
    if (isnan(imbalance + remapping)) {
        say(text, "The lost time is unknown: the record of these jobs cannot be right.");
        return;
    }
    if (diagnosis->jobs.estimated)
        say(text,
            "The lost time cannot be known, because the program gives no busy seconds. What it "
            "reports shows only that %s is lost",
            PERCENT(imbalance + remapping));
    else if (job_time_is_unexplained(&diagnosis->jobs.mean))
        say(text,
            "Part of the step is unexplained: %s of the run time lies outside the busiest rank's "
            "timer. That is communication, or waiting for work that is not timed, so the lost time "
            "cannot be known. The timers show only that %s is lost",
            PERCENT(diagnosis->unexplained), PERCENT(imbalance + remapping));
    else
        say(text, "%s of the run time is lost", PERCENT(imbalance + remapping));

    if (!isnan(diagnosis->residual))
        say_more(text,
                 ": %s to imbalance that builds up between remaps, %s to imbalance that remaps "
                 "leave, and %s to remapping.",
                 PERCENT(fmax(imbalance - diagnosis->residual, 0)), PERCENT(diagnosis->residual),
                 PERCENT(remapping));
    else if (remapping > 0)
        say_more(text, ": %s to imbalance and %s to remapping.", PERCENT(imbalance),
                 PERCENT(remapping));
    else
        say_more(text, " to imbalance.");
    if (diagnosis->noise > fmax(imbalance / 2, 0.005))
        say_more(text,
                 " Much of the imbalance is noise, which no mapping removes: a rank's time varies "
                 "by %s from step to step.",
                 PERCENT(diagnosis->jobs.mean.noise));
}

/* The unit is the kind that takes the most time, whose cost is the best known. */
static void say_costs(json_t *text, const struct job *job)
{
    const struct kind_cost *unit = NULL, *other = NULL, *end = job->kinds + job->kind_count;
    for (const struct kind_cost *kind = job->kinds; kind < end; kind++)
        if (kind->seconds * kind->count > (unit ? unit->seconds * unit->count : 0))
            unit = kind;
    if (!unit)
        return;
    say(text, "Weights for any partitioner: %s 1 (%s each)", unit->name, SECONDS(unit->seconds));
    for (const struct kind_cost *kind = job->kinds; kind < end; kind++) {
        double weight = kind->seconds / unit->seconds;
        if (kind != unit)
            say_more(text, ", %s %s", kind->name, isfinite(weight) ? ROUGHLY(weight) : "unknown");
        if (kind != unit && isfinite(weight) && !other)
            other = kind;
    }
    say_more(text, ".");
    if (other)
        say_more(text, " So one of the %s costs as much as %s %s.", other->name,
                 ROUGHLY(other->seconds / unit->seconds), unit->name);
    if (job->few_ranks)
        say_more(text, " Among so few ranks, a slow one would distort these costs.");
}

static void say_slow_ranks(json_t *text, const struct job *job)
{
    if (job->slow_count == 0)
        return;
    say(text, "In job %lld, rank %lld took %.0f%% longer than its work explains", job->number,
        job->slow->rank, 100 * (job->slow->slowness - 1));
    for (const struct slow_rank *slow = job->slow + 1; slow < job->slow + job->slow_count; slow++)
        say_more(text, ", rank %lld %.0f%%", slow->rank, 100 * (slow->slowness - 1));
    if (job->slow_total > (double)job->slow_count)
        say_more(text, " (%.0f such ranks in all)", job->slow_total);
    say_more(text, ". The cause is a slow node, or work there that no kind counts.");
}

static void say_remedy(json_t *text, const char *lead, struct remedy remedy)
{
    say(text, "%s: %s%s", lead, REMEDIES[remedy.kind].name, REMEDIES[remedy.kind].how);
    if (REMEDIES[remedy.kind].saves && remedy.gain > 0)
        say_more(text, " %s %s of the run time.", REMEDIES[remedy.kind].saves,
                 PERCENT(remedy.gain));
}

static void say_what_would_help(json_t *text, const struct diagnosis *diagnosis)
{
    if (!isnan(diagnosis->saving_by_never))
        say(text, "Remapping does not pay in this program: the jobs without it took no longer.");
    else if (diagnosis->learned_futile)
        say(text, "Remapping does not pay in this program. qremap has learned that from its jobs, "
                  "and advises only a rare trial, to notice if that changes.");
    say_remedy(text, "What would help most", diagnosis->remedy);
    enum remedy_kind next = diagnosis->by_loads.kind;
    if (next != diagnosis->remedy.kind && !(next == REMEDY_COUNTS && diagnosis->jobs.estimated))
        say_remedy(text, "By the loads alone", diagnosis->by_loads);
}

static json_t *put_into_words(const struct diagnosis *diagnosis)
{
    const struct job_group *jobs = &diagnosis->jobs;
    json_t *text = json_array();
    if (!jobs->newest) {
        say(text, "No job of this profile is on record.");
        return text;
    }
    say_which_jobs(text, jobs);
    if (!(jobs->mean.step_time > 0)) {
        say_more(text, "the steps took no time: check the times that the program reports.");
        return text;
    }
    say_how_often(text, &jobs->mean);
    say_what_a_remap_does(text, jobs);
    say_where_time_goes(text, diagnosis);
    say_costs(text, jobs->newest);
    say_slow_ranks(text, jobs->newest);
    say_what_would_help(text, diagnosis);
    return text;
}

static double remembered(const void *memory, const char *name)
{
    return member_number(memory, name);
}

static bool learned_futile(const json_t *profile)
{
    double memory[ADVISOR_MEMORY];
    advisor_load_memory(memory, ADVISOR_ENCODING, remembered, json_object_get(profile, "memory"));
    return advisor_remaps_are_futile(memory);
}

json_t *summary_create(const struct job_list *jobs, const json_t *profile)
{
    struct diagnosis diagnosis = diagnosis_make(jobs, learned_futile(profile));
    const struct job *job = diagnosis.jobs.newest;
    const struct job_figures *mean = &diagnosis.jobs.mean;
    if (!job)
        return json_pack("{si so}", "runs", 0, "sentences", put_into_words(&diagnosis));
    /* clang-format off */
    return json_pack("{sI ss ss ss ss sO sI so so so so so so sb so so so so so sb sO? ss so ss so}",
                     "runs", (json_int_t)diagnosis.jobs.count,
                     "state", job_state_names[job->state],
                     "method", job->method,
                     "rule", job->rule,
                     "setting", job->setting,
                     "steps", json_object_get(job->record, "steps"),
                     "ranks", job->ranks,
                     "remaps", member_real(mean->remaps),
                     "steps_per_remap", member_real(mean->steps / mean->remaps),
                     "step_seconds", member_real(mean->step_time / mean->steps),
                     "remap_seconds", member_real(mean->remap_time / mean->remaps),
                     "imbalance_before", member_real(mean->imbalance_before),
                     "imbalance_after", member_real(mean->imbalance_after),
                     "weights", mean->weighted_remaps > 0,
                     "imbalance_share", member_real(diagnosis.imbalance),
                     "residual_share", member_real(diagnosis.residual),
                     "noise_share", member_real(diagnosis.noise),
                     "remap_share", member_real(diagnosis.remapping),
                     "unexplained_share", member_real(diagnosis.unexplained),
                     "estimated", diagnosis.jobs.estimated,
                     "work", json_object_get(job->record, "work"),
                     "remedy", REMEDIES[diagnosis.remedy.kind].name,
                     "gain", member_real(diagnosis.remedy.gain),
                     "remedy_by_loads", REMEDIES[diagnosis.by_loads.kind].name,
                     "sentences", put_into_words(&diagnosis));
    /* clang-format on */
}
