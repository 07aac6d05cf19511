/* Reads the daemon's records of jobs. Those of earlier versions may hold impossible figures. */
#include "ctl/analysis/job.h"

#include <float.h>
#include <math.h>
#include <stddef.h>
#include <string.h>

#include "ctl/ctl.h"
#include "ctl/member.h"
#include "output/table.h"

enum { SPARE_RANKS = 3 }; /* beyond one for each kind */

static const double STEP_TOLERANCE = 0.01;
static const double ROUNDING = 1 + 1e-9;
static const double NOTABLY_UNEXPLAINED = 0.05; /* of the run time */

const char *const job_state_names[JOB_STATES] = {"live", "closed", "vanished"};

#define FIGURE(name) #name, offsetof(struct job_figures, name)

/* The parts of the run time must add up, so one that a job lacks is unknown for its group too. */
static const struct figure {
    const char *key;
    size_t offset;
    enum { PART, RATIO, OF_WORK } role;
} FIGURES[] = {
    {FIGURE(steps), PART},
    {FIGURE(remaps), PART},
    {FIGURE(weighted_remaps), PART},
    {FIGURE(step_time), PART},
    {FIGURE(imbalance_time), PART},
    {FIGURE(residual_time), PART},
    {FIGURE(remap_time), PART},
    {FIGURE(unexplained_time), PART},
    {FIGURE(run_time), PART},
    {FIGURE(wall_time), PART},
    {FIGURE(lost_share), PART},
    {FIGURE(residual_part), RATIO},
    {FIGURE(imbalance_before), RATIO},
    {FIGURE(imbalance_after), RATIO},
    {FIGURE(noise), OF_WORK},
    {FIGURE(spread), OF_WORK},
    {FIGURE(missed), OF_WORK},
    {FIGURE(uncut), OF_WORK},
};

static double *value_of(struct job_figures *figures, const struct figure *figure)
{
    return (double *)(void *)((char *)figures + figure->offset);
}

static double at_most(double value, double limit)
{
    return value >= 0 && value <= limit * ROUNDING ? value : NAN;
}

static double amount(const json_t *value)
{
    return at_most(table_number(value), INFINITY);
}

static double read_amount(const json_t *object, const char *key)
{
    return amount(json_object_get(object, key));
}

/* The busiest rank has at most all of the load. */
static double greatest_imbalance(const struct job *job)
{
    return job->ranks > 0 ? (double)job->ranks - 1 : INFINITY;
}

bool job_can_lose(const struct job *job, double imbalance_time, double step_time)
{
    return !isnan(at_most(imbalance_time, step_time / (1 + 1 / greatest_imbalance(job))));
}

static void read_figures(struct job *job)
{
    struct job_figures *f = &job->figures;
    const json_t *work = json_object_get(job->record, "work");
    for (const struct figure *figure = FIGURES; figure < FIGURES + COUNT(FIGURES); figure++)
        *value_of(f, figure) =
            read_amount(figure->role == OF_WORK ? work : job->record, figure->key);

    if (!job_can_lose(job, f->imbalance_time, f->step_time))
        f->imbalance_time = NAN;
    f->residual_time = at_most(f->residual_time, f->imbalance_time);
    f->residual_part = f->remaps > 0 ? f->residual_time / fmax(f->imbalance_time, DBL_MIN) : NAN;
    f->unexplained_time = at_most(f->unexplained_time, f->step_time - f->imbalance_time);
    bool measured = f->imbalance_before > 0; /* 0 without loads or remaps */
    f->imbalance_before = measured ? at_most(f->imbalance_before, greatest_imbalance(job)) : NAN;
    f->imbalance_after = measured ? at_most(f->imbalance_after, greatest_imbalance(job)) : NAN;
    f->run_time = f->step_time + f->remap_time;
    f->lost_share = (f->imbalance_time + f->remap_time) / f->run_time;
    f->wall_time =
        at_most(read_amount(job->record, "ended") - read_amount(job->record, "started"), INFINITY);

    for (const struct figure *figure = FIGURES; figure < FIGURES + COUNT(FIGURES); figure++) {
        double value = *value_of(f, figure);
        if (figure->role != OF_WORK && (isnan(value) || !json_object_get(job->record, figure->key)))
            json_object_set_new(job->record, figure->key, member_real(value));
    }
}

static void read_work(struct job *job, const json_t *work)
{
    const json_t *kinds = json_object_get(work, "kinds"), *costs = json_object_get(work, "costs");
    for (size_t i = 0; i < JOB_KINDS && json_is_string(json_array_get(kinds, i)); i++)
        job->kinds[job->kind_count++] = (struct kind_cost){
            json_string_value(json_array_get(kinds, i)), amount(json_array_get(costs, i)),
            amount(json_array_get(json_object_get(work, "counts"), i))};
    job->few_ranks = job->ranks < (json_int_t)job->kind_count + SPARE_RANKS;
    job->slow_total = at_most(read_amount(work, "slow_count"), greatest_imbalance(job));
    for (size_t i = 0; i < JOB_SLOW_RANKS; i++) {
        const json_t *item = json_array_get(json_object_get(work, "slow_ranks"), i);
        struct slow_rank slow = {json_integer_value(json_object_get(item, "rank")),
                                 read_amount(item, "slowness")};
        if (slow.slowness > 1 && slow.rank >= 0 && (double)slow.rank <= greatest_imbalance(job))
            job->slow[job->slow_count++] = slow;
    }
}

static struct job read_job(json_t *record)
{
    struct job job = {.record = record,
                      .number = json_integer_value(json_object_get(record, "job")),
                      .ranks = json_integer_value(json_object_get(record, "ranks")),
                      .rule = member_text(record, "rule"),
                      .setting = member_text(record, "setting"),
                      .legacy = !json_is_number(json_object_get(record, "weighted_remaps")),
                      .estimated = member_flag(record, "estimated")};
    while (job.state < JOB_VANISHED &&
           strcmp(member_text(record, "state"), job_state_names[job.state]) != 0)
        job.state++;
    read_figures(&job);
    read_work(&job, json_object_get(record, "work"));
    job.advised = strcmp(job.rule, "qremap") == 0 && !job.legacy;
    job.own_rule =
        strcmp(job.rule, "own") == 0 || (strcmp(job.rule, "never") == 0 && job.figures.remaps > 0);
    job.loads_in_doubt = job.estimated || job_time_is_unexplained(&job.figures);
    job.weights = job.figures.weighted_remaps > 0;
    return job;
}

static void name_method(struct job *job)
{
    const char *rule = job->legacy ? "qremap 0.1" : job->own_rule ? "its own rule" : job->rule;
    const char *weights = job->weights ? " with weights" : "";
    json_object_set_new(job->record, "method",
                        *job->setting ? json_sprintf("%s%s (%s)", rule, weights, job->setting)
                                      : json_sprintf("%s%s", rule, weights));
    job->method = member_text(job->record, "method");
}

/*
 * An advised job without remaps does not show whether it has weights: the one before it with the
 * same profile and setting tells. `latest` holds what those had.
 */
static void infer_weights(struct job *job, json_t *latest)
{
    json_auto_t *key = json_sprintf("%.0f\n%s\n%s", member_number(job->record, "owner"),
                                    member_text(job->record, "profile"), job->setting);
    if (job->figures.remaps > 0)
        json_object_set_new(latest, json_string_value(key), json_boolean(job->weights));
    else
        job->weights = json_is_true(json_object_get(latest, json_string_value(key)));
}

struct job_list job_list_read(json_t *records)
{
    size_t count = json_array_size(records);
    struct job_list list = {memory_array(count, sizeof *list.jobs), count, records};
    json_auto_t *latest = json_object();
    for (size_t i = count; i-- > 0;) {
        struct job *job = &list.jobs[i];
        *job = read_job(json_array_get(records, i));
        if (job->advised)
            infer_weights(job, latest);
        name_method(job);
    }
    return list;
}

void job_list_free(struct job_list *list)
{
    free(list->jobs);
    json_decref(list->records);
}

bool job_is_like(const struct job *job, const struct job *model)
{
    double steps = model->figures.steps;
    return job->state == model->state && job->ranks == model->ranks &&
           (isnan(steps) ? isnan(job->figures.steps)
                         : fabs(job->figures.steps - steps) <= STEP_TOLERANCE * steps);
}

bool job_same_method(const struct job *job, const struct job *model)
{
    return strcmp(job->method, model->method) == 0;
}

const struct job *job_find_advised(const struct job_list *list, const struct job *model)
{
    for (const struct job *job = list->jobs; job < list->jobs + list->count; job++)
        if (job->advised && job_is_like(job, model))
            return job;
    return NULL;
}

struct job_group job_group_of(const struct job_list *list, const struct job *model,
                              const struct job *method, size_t most)
{
    struct job_group group = {0};
    struct sample_moments samples[COUNT(FIGURES)] = {{0}};
    for (const struct job *job = list->jobs; job < list->jobs + list->count; job++) {
        if (group.count == most || !job_is_like(job, model) || !job_same_method(job, method))
            continue;
        struct job_figures figures = job->figures;
        for (size_t i = 0; i < COUNT(FIGURES); i++)
            if (FIGURES[i].role == PART || !isnan(*value_of(&figures, &FIGURES[i])))
                sample_add(&samples[i], *value_of(&figures, &FIGURES[i]));
        sample_add(&group.run_time, figures.run_time);
        sample_add(&group.wall_time, figures.wall_time);
        sample_add(&group.unreported_time, figures.wall_time - figures.run_time);
        sample_add(&group.work_time, figures.step_time - figures.imbalance_time);
        group.estimated |= job->estimated;
        if (group.count++ == 0)
            group.newest = job;
    }
    for (size_t i = 0; i < COUNT(FIGURES); i++)
        *value_of(&group.mean, &FIGURES[i]) = samples[i].count > 0 ? samples[i].mean : NAN;
    group.loads_in_doubt = group.estimated || job_time_is_unexplained(&group.mean);
    return group;
}

bool job_time_is_unexplained(const struct job_figures *figures)
{
    return figures->unexplained_time > NOTABLY_UNEXPLAINED * figures->run_time;
}
