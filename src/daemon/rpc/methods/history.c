/* Live and finished jobs. */
#include <inttypes.h>

#include "daemon/limits.h"
#include "daemon/rpc/methods/forms.h"
#include "daemon/rpc/methods/methods.h"
#include "daemon/state/jobs.h"
#include "daemon/values.h"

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
    const struct caller *caller = request->caller;
    if (!found || (!caller->admin && job->profile.owner != caller->user->uid))
        request_fail(request, ERROR_NOT_FOUND, "there is no job %" PRId64, job->id);
    json_t *result = job_to_json(job, live);
    json_object_set_new(result, "series", series_to_json(job));
    request_answer(request, result);
}

static int64_t read_job_id(struct request *request)
{
    return (int64_t)param_integer(request->params, "job", 1, QLEARN_MAX_INTEGER);
}

static void read_finished_job(struct request *request)
{
    struct store_job job = {.id = read_job_id(request)};
    answer_job(request, &job, store_find_job(&pool_reader, job.id, &job), false);
}

static void method_get(struct request *request)
{
    const struct job *live = job_find(read_job_id(request));
    if (!live) {
        request_offload(request, POOL_READERS, READ_AFTER_SAVING, read_finished_job, NULL);
        return;
    }
    struct store_job job = job_summary(live);
    series_copy(&live->series, &job);
    answer_job(request, &job, true, true);
}

/* The cursor is the id to continue below: positive among live jobs, negated among finished ones. */
struct job_listing {
    struct store_key filter;
    size_t limit;
    int64_t below;
    struct store_job *jobs; /* one more than the limit, to see whether more follow */
    size_t count;
    size_t live_count; /* those come first */
};

/* A job can end between the two halves of a page. */
static bool listed_as_live(const struct job_listing *list, int64_t id)
{
    for (size_t i = 0; i < list->live_count; i++)
        if (list->jobs[i].id == id)
            return true;
    return false;
}

static void answer_listing(struct request *request, const struct job_listing *list, int64_t cursor)
{
    json_t *jobs = json_array();
    for (size_t i = 0; i < list->count; i++)
        if (i < list->live_count || !listed_as_live(list, list->jobs[i].id))
            json_array_append_new(jobs, job_to_json(&list->jobs[i], i < list->live_count));
    request_answer(request, json_pack("{so so*}", "jobs", jobs, "cursor",
                                      cursor ? json_integer(cursor) : NULL));
}

static bool matches(const struct job *job, const struct store_key *filter)
{
    return (filter->owner == STORE_ANYONE || filter->owner == job->user->uid) &&
           (!filter->name[0] || strcmp(filter->name, job->profile_name) == 0);
}

/* Returns whether more live jobs follow. */
static bool list_live(struct job_listing *list)
{
    const struct job *job = job_find(list->below);
    for (job = job ? job : job_newest(); job; job = job->hh.prev) {
        if (job->id >= list->below || !matches(job, &list->filter))
            continue;
        if (list->live_count == list->limit)
            return true;
        list->jobs[list->count++] = job_summary(job);
        list->live_count++;
        list->below = job->id;
    }
    return false;
}

static void list_finished(struct request *request)
{
    struct job_listing *list = request->context;
    size_t room = list->limit - list->count;
    size_t found = store_list_jobs(&pool_reader, &list->filter, list->below,
                                   list->jobs + list->count, room + 1);
    list->count += found < room ? found : room;
    if (list->count > list->live_count)
        list->below = list->jobs[list->count - 1].id;
    answer_listing(request, list, found > room ? -list->below : 0);
}

static void method_list(struct request *request)
{
    const int64_t newest = (int64_t)QLEARN_MAX_INTEGER;
    struct params params = request->params;
    struct job_listing *list = request->context = request_allocate(request, sizeof *list);
    *list = (struct job_listing){.limit = param_limit(params, PAGE_ITEMS)};
    list->jobs = request_allocate(request, (list->limit + 1) * sizeof *list->jobs);
    if (param_given(params, "profile"))
        list->filter = param_key(params);
    list->filter.owner = param_listed_owner(params);
    bool live = param_flag_or(params, "live", true),
         finished = !param_flag_or(params, "live", false);
    struct range cursors = {-(double)newest, (double)newest};
    int64_t cursor =
        param_has_cursor(params) ? (int64_t)param_number(params, "cursor", cursors) : newest;

    list->below = cursor;
    bool more_live = live && cursor > 0 && list_live(list);
    if (more_live || !finished) {
        answer_listing(request, list, more_live ? list->below : 0);
        return;
    }
    list->below = cursor < 0 ? -cursor : newest;
    request_offload(request, POOL_READERS, cursor < 0 ? READ_AS_IS : READ_AFTER_SAVING,
                    list_finished, NULL);
}

const struct method history_methods[] = {
    {"job.list", method_list, .parameters = {"profile", "owner", "live", "cursor", "limit"}},
    {"job.get", method_get, .parameters = {"job"}},
    {0},
};
