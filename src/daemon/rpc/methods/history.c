/* Live and finished jobs: job.list and job.get. */
#include <inttypes.h>

#include "daemon/rpc/methods/internal.h"
#include "daemon/rpc/rpc.h"
#include "daemon/state/jobs.h"

/* Null for a job that was stored before such figures were kept. */
static json_t *if_known(const struct store_job *job, json_t *figure)
{
    if (!job->basic_summary)
        return figure;
    json_decref(figure);
    return json_null();
}

json_t *job_to_json(const struct store_job *job, bool live)
{
    const struct advisor_summary *summary = &job->summary;
    const char *ending = job->vanished ? "vanished" : "closed";
    /* clang-format off */
    return json_pack("{sI so sI so so sI ss so so sI sI so so so so so so so sb}",
        "job", (json_int_t)job->id,
        "profile", rpc_string(job->profile.name),
        "owner", (json_int_t)job->profile.owner,
        "label", rpc_string(job->label),
        "rule", rpc_string(job->rule),
        "ranks", (json_int_t)job->ranks,
        "state", live ? "live" : ending,
        "started", json_finite(job->started),
        "ended", live ? json_null() : json_finite(job->ended),
        "steps", (json_int_t)summary->steps,
        "remaps", (json_int_t)summary->remaps,
        "weighted_remaps", if_known(job, json_integer((json_int_t)summary->weighted_remaps)),
        "step_time", json_finite(summary->step_time),
        "imbalance_time", json_finite(summary->imbalance_time),
        "residual_time", if_known(job, json_finite(summary->residual_time)),
        "remap_time", json_finite(summary->remap_time),
        "imbalance_before", if_known(job, json_finite(summary->imbalance_before)),
        "imbalance_after", if_known(job, json_finite(summary->imbalance_after)),
        "estimated", summary->estimated);
    /* clang-format on */
}

static json_t *series_to_json(const struct store_job *job)
{
    if (job->stride == 0)
        return json_null();
    json_t *time = json_array(), *imbalance = json_array(), *remaps = json_array();
    for (size_t i = 0; i < job->point_count; i++) {
        const struct store_point *point = &job->points[i];
        json_array_append_new(time, json_finite(point->time));
        json_array_append_new(imbalance, json_finite(point->imbalance));
        json_array_append_new(remaps, json_integer(llrintf(point->remaps)));
    }
    return json_pack("{sI so so so}", "stride", (json_int_t)job->stride, "time", time, "imbalance",
                     imbalance, "remaps", remaps);
}

/* Another user's job looks the same as none at all. */
static void answer_job(struct request *request, const struct store_job *job, bool found, bool live)
{
    const struct user *user = request->caller->user;
    if (!found || (!user->admin && job->profile.owner != user->uid)) {
        request_fail(request, ERROR_NOT_FOUND, "there is no job %" PRId64, job->id);
        return;
    }
    json_t *result = job_to_json(job, live);
    json_object_set_new(result, "series", series_to_json(job));
    request_answer(request, result);
}

static int64_t read_job_id(struct request *request)
{
    return (int64_t)param_integer(params_of(request), "job", 1, QLEARN_MAX_INTEGER);
}

static bool read_finished_job(struct request *request, struct store *store)
{
    struct store_point points[STORE_SERIES_POINTS];
    struct store_job job = {.id = read_job_id(request), .points = points};
    store_begin_read(store);
    bool found = store_find_job(store, job.id, &job);
    answer_job(request, &job, found, false);
    return store_end(store);
}

void method_job_get(struct request *request)
{
    const struct job *live = job_find(request->service, read_job_id(request));
    if (request->error)
        return;
    if (!live) {
        request_offload(request, request->service->readers, READ_AFTER_SAVING, read_finished_job,
                        NULL);
        return;
    }
    struct store_job job = job_summary(live);
    series_copy(&live->series, &job);
    answer_job(request, &job, true, true);
    free(job.points);
}

/* The cursor is the id to continue below: positive among live jobs, negated among finished ones. */
struct listing {
    struct store_key filter;
    size_t limit;
    int64_t below;
    json_t *jobs;
    size_t live_count;
    int64_t live_ids[PAGE_ITEMS];
};

static void answer_listing(struct request *request, const struct listing *list, int64_t cursor)
{
    request_answer(request, json_pack("{so so*}", "jobs", list->jobs, "cursor",
                                      cursor ? json_integer(cursor) : NULL));
}

static bool matches(const struct job *job, const struct store_key *filter)
{
    return (filter->owner == STORE_ANYONE || filter->owner == job->user->uid) &&
           (!filter->name[0] || strcmp(filter->name, job->profile_name) == 0);
}

/* Returns whether more live jobs follow. */
static bool list_live(const struct service *service, struct listing *list)
{
    const struct job *job = job_find(service, list->below);
    for (job = job ? job : job_newest(service); job; job = job->hh.prev) {
        if (job->id >= list->below || !matches(job, &list->filter))
            continue;
        if (list->live_count == list->limit)
            return true;
        struct store_job summary = job_summary(job);
        json_array_append_new(list->jobs, job_to_json(&summary, true));
        list->below = list->live_ids[list->live_count++] = job->id;
    }
    return false;
}

/* A job can end between the two halves of a page. */
static bool listed_as_live(const struct listing *list, int64_t id)
{
    for (size_t i = 0; i < list->live_count; i++)
        if (list->live_ids[i] == id)
            return true;
    return false;
}

static bool list_finished(struct request *request, struct store *store)
{
    struct listing *list = request->context;
    size_t room = list->limit - list->live_count;
    struct store_job *jobs = request_allocate(request, (room + 1) * sizeof *jobs);
    store_begin_read(store);
    size_t count = store_list_jobs(store, &list->filter, list->below, jobs, room + 1);
    for (size_t i = 0; i < count && i < room; i++) {
        if (!listed_as_live(list, jobs[i].id))
            json_array_append_new(list->jobs, job_to_json(&jobs[i], false));
        list->below = jobs[i].id;
    }
    answer_listing(request, list, count > room ? -list->below : 0);
    return store_end(store);
}

void method_job_list(struct request *request)
{
    const int64_t newest = (int64_t)QLEARN_MAX_INTEGER;
    struct params params = params_of(request);
    struct listing *list = request->context = request_allocate(request, sizeof *list);
    *list = (struct listing){.limit = param_limit(params, PAGE_ITEMS), .jobs = json_array()};
    if (param_given(params, "profile"))
        param_key(params, &list->filter);
    list->filter.owner = param_listed_owner(params);
    bool live = param_flag_or(params, "live", true),
         finished = !param_flag_or(params, "live", false);
    struct range cursors = {-(double)newest, (double)newest};
    int64_t cursor =
        param_has_cursor(params) ? (int64_t)param_number(params, "cursor", cursors) : newest;
    if (request->error)
        return;

    list->below = cursor;
    bool more_live = live && cursor > 0 && list_live(request->service, list);
    if (more_live || !finished) {
        answer_listing(request, list, more_live ? list->below : 0);
        return;
    }
    list->below = cursor < 0 ? -cursor : newest;
    request_offload(request, request->service->readers, cursor < 0 ? READ_AS_IS : READ_AFTER_SAVING,
                    list_finished, NULL);
}
