/* Chooses the jobs to compare, and measures what qremap saves against each other method. */
#include "ctl/analysis/comparison.h"

#include <math.h>
#include <stdint.h>
#include <sys/param.h>

#include "output/fatal.h"

/* Shares of the run time. */
static const double NEGLIGIBLE = 0.0005; /* would be printed as 0.0% */
static const double SLIGHT = 0.01;
static const double OTHER_WORK = 0.05;

static const struct job *choose_model(const struct job_list *list)
{
    const struct job *latest = NULL, *end = list->jobs + list->count;
    for (const struct job *job = list->jobs; job < end; job++) {
        if (job->state != JOB_CLOSED)
            continue;
        for (const struct job *rival = list->jobs; rival < end; rival++)
            if (job_is_like(rival, job) && !job_same_method(rival, job))
                return job;
        latest = latest ? latest : job;
    }
    return latest;
}

static void add_row(struct comparison *comparison, const struct job *job)
{
    for (size_t i = 0; i < comparison->row_count; i++)
        if (job_same_method(job, comparison->rows[i].group.newest))
            return;
    comparison->rows[comparison->row_count++].group =
        job_group_of(comparison->list, &comparison->model, job, SIZE_MAX);
}

static int fastest_first(const void *left, const void *right)
{
    const struct comparison_row *a = left, *b = right;
    return (a->time.mean > b->time.mean) - (a->time.mean < b->time.mean);
}

static bool differ(const struct sample_moments *a, const struct sample_moments *b, double least)
{
    return fabs(a->mean - b->mean) > fmax(sample_margin(a, b), least);
}

/*
 * What a program leaves out of its reports, such as output, mostly just adds noise. But where that
 * time depends on the method, only the wall clock agrees with the user's stopwatch. A model that
 * reports virtual times, or a job that reached the daemon late, outruns that clock.
 */
static bool needs_wall_clock(const struct comparison *comparison)
{
    const struct job_list *list = comparison->list;
    for (const struct job *job = list->jobs; job < list->jobs + list->count; job++)
        if (job_is_like(job, &comparison->model) &&
            !(job->figures.wall_time >= (1 - OTHER_WORK) * job->figures.run_time))
            return false;
    const struct job_group *ours = &comparison->rows[0].group;
    for (size_t i = 1; i < comparison->row_count; i++)
        if (differ(&comparison->rows[i].group.unreported_time, &ours->unreported_time,
                   SLIGHT * ours->run_time.mean))
            return true;
    return false;
}

static enum verdict verdict_of(double seconds, double margin, double time)
{
    if (isnan(margin))
        return TOO_FEW_JOBS;
    if (fabs(seconds) > fmax(margin, NEGLIGIBLE * time))
        return seconds > 0 ? FASTER : SLOWER;
    return fabs(seconds) + margin <= SLIGHT * time ? EQUAL : UNCLEAR;
}

/* Remaps move work about and leave its sum alone, so another sum hints at another input. */
static double work_difference(const struct job_group *rival, const struct job_group *ours)
{
    if (rival->loads_in_doubt || ours->loads_in_doubt ||
        !differ(&rival->work_time, &ours->work_time, OTHER_WORK * rival->run_time.mean))
        return NAN;
    return rival->work_time.mean - ours->work_time.mean;
}

static struct saving measure_saving(const struct comparison_row *rival,
                                    const struct comparison_row *ours)
{
    double time = rival->time.mean, seconds = time - ours->time.mean;
    /* A few steps more or fewer must not pass for a saving. */
    double margin = sample_margin(&rival->time, &ours->time) +
                    time * fabs(1 - ours->group.mean.steps / rival->group.mean.steps);
    return (struct saving){verdict_of(seconds, margin, time), seconds, margin,
                           work_difference(&rival->group, &ours->group)};
}

/* Too few jobs want JOBS_WANTED on each side. An unclear saving wants that many more. */
static size_t jobs_missing(enum verdict verdict, size_t jobs)
{
    if (verdict == UNCLEAR)
        return JOBS_WANTED;
    bool open = verdict == TOO_FEW_JOBS || verdict == NO_VERDICT;
    return open && jobs < JOBS_WANTED ? JOBS_WANTED - jobs : 0;
}

static void judge_rivals(struct comparison *comparison)
{
    struct comparison_row *ours = comparison->advised ? comparison->rows : NULL;
    for (size_t i = comparison->advised; i < comparison->row_count; i++) {
        struct comparison_row *rival = &comparison->rows[i];
        if (ours) {
            rival->saving = measure_saving(rival, ours);
            ours->jobs_wanted =
                MAX(ours->jobs_wanted, jobs_missing(rival->saving.verdict, ours->group.count));
        }
        if (!rival->group.newest->legacy)
            rival->jobs_wanted = jobs_missing(rival->saving.verdict, rival->group.count);
    }
    if (ours && comparison->row_count == 1)
        ours->jobs_wanted = jobs_missing(NO_VERDICT, ours->group.count);
}

struct comparison comparison_make(const struct job_list *list, const struct job *model)
{
    struct comparison_row *rows = memory_array(list->count, sizeof *rows);
    struct comparison comparison = {.list = list, .rows = rows};
    model = model ? model : choose_model(list);
    if (model)
        comparison.model = *model;
    comparison.model.state = JOB_CLOSED;

    const struct job *advised = job_find_advised(list, &comparison.model);
    comparison.advised = advised;
    if (advised)
        add_row(&comparison, advised);
    for (const struct job *job = list->jobs; job < list->jobs + list->count; job++)
        if (job_is_like(job, &comparison.model))
            add_row(&comparison, job);

    comparison.by_wall_clock = needs_wall_clock(&comparison);
    for (size_t i = 0; i < comparison.row_count; i++)
        rows[i].time = comparison.by_wall_clock ? rows[i].group.wall_time : rows[i].group.run_time;
    qsort(rows + comparison.advised, comparison.row_count - comparison.advised, sizeof *rows,
          fastest_first);
    judge_rivals(&comparison);
    return comparison;
}
