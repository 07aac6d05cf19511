/* The methods that a job calls: open, step, remapped, query and close. */
#include <inttypes.h>

#include "daemon/rpc/methods/internal.h"
#include "daemon/state/jobs.h"

static enum advisor_unit read_unit(struct params params)
{
    const json_t *unit = json_object_get(params.object, "unit");
    if (json_equal(unit, json_string("work")))
        return ADVISOR_WORK;
    if (unit && !json_equal(unit, json_string("seconds")))
        param_refuse(params, "unit", "must be \"seconds\" or \"work\"");
    return ADVISOR_SECONDS;
}

static bool ready_for_job(struct request *request, struct profile *profile)
{
    if (!request_within_limit(request, "jobs", profile->owner->jobs + 1,
                              request->service->settings.max_jobs))
        return false;
    if (!profile->exists && room_for_profile(request, profile->owner) &&
        !profile_start_afresh(profile, ADVISOR_ENCODING, &advisor_params))
        request_fail(request, ERROR_INTERNAL, "out of memory");
    if (!request->error && profile->stored.encoding == STORE_CUSTOM)
        request_fail(request, ERROR_CONFLICT,
                     "profile '%s' is a custom profile, for learn and choose",
                     profile->stored.key.name);
    return !request->error && profile_usable(request, profile);
}

void method_open(struct request *request)
{
    struct params params = params_of(request);
    struct store_key key;
    param_key(params, &key);
    struct job_options options = {
        .unit = read_unit(params),
        .remap_cost = param_number_or(params, "remap_cost", FROM_ZERO, 0),
        .label = param_given(params, "label") ? param_text(params, "label", true) : "",
        .ranks = (uint32_t)param_integer_or(params, "ranks", 0, UINT32_MAX, 0),
    };
    struct profile *profile = request_profile(request, &key, method_open);
    if (!profile || !ready_for_job(request, profile))
        return;
    const struct job *job = job_open(profile, &options, &request->caller->jobs);
    if (job)
        request_answer_format(request, "{\"job\":%" PRId64 "}", job->id);
    else
        request_fail(request, ERROR_INTERNAL, "out of memory");
}

/* NULL if this or an earlier parameter is bad. */
static struct job *read_job(struct params params)
{
    struct request *request = params.request;
    int64_t id = (int64_t)param_integer(params, "job", 1, QLEARN_MAX_INTEGER);
    struct job *job = job_find(request->service, id);
    if (!job || job->list != &request->caller->jobs)
        request_fail(request, ERROR_NOT_FOUND, "job %" PRId64 " is not open on this connection",
                     id);
    return request->error ? NULL : job;
}

static void reduce_loads(struct params params, struct advisor_report *report)
{
    const json_t *loads = param_array(params, "loads", 1, SIZE_MAX);
    size_t count = json_array_size(loads);
    long double sum = 0;
    for (size_t i = 0; i < count; i++) {
        const json_t *value = json_array_get(loads, i);
        double load = json_number_value(value);
        if (!json_is_number(value) || load < 0) {
            request_fail(params.request, ERROR_PARAMETER, "loads[%zu] must be a number, 0 or more",
                         i);
            return;
        }
        report->max = load > report->max ? load : report->max;
        sum += load;
    }
    report->mean = count ? fmin((double)(sum / count), report->max) : 0;
}

static struct advisor_report read_report(struct params params)
{
    struct advisor_report report = {.time = param_number(params, "time", FROM_ZERO)};
    bool listed = param_given(params, "loads");
    bool reduced = param_given(params, "max") || param_given(params, "mean");
    report.has_loads = listed || reduced;
    if (listed && reduced) {
        param_refuse(params, "loads", "cannot be given together with max or mean");
    } else if (listed) {
        reduce_loads(params, &report);
    } else if (reduced) {
        report.max = param_number(params, "max", FROM_ZERO);
        report.mean = param_number(params, "mean", FROM_ZERO);
        if (report.mean > report.max * MEAN_TOLERANCE)
            param_refuse(params, "mean", "must not exceed max");
    }
    return report;
}

void method_step(struct request *request)
{
    struct params params = params_of(request);
    struct job *job = read_job(params);
    struct advisor_report report = read_report(params);
    if (request->error)
        return;
    struct advisor_advice advice = job_step(job, &report);
    static const char yes[] = "{\"remap\":true,\"reason\":\"",
                      no[] = "{\"remap\":false,\"reason\":\"";
    char *text = request_allocate(request, sizeof no + strlen(advice.reason) + sizeof "\"}");
    stpcpy(stpcpy(stpcpy(text, advice.remap ? yes : no), advice.reason), "\"}");
    request_answer_text(request, text);
}

void method_remapped(struct request *request)
{
    struct params params = params_of(request);
    struct job *job = read_job(params);
    double cost = param_number(params, "cost", FROM_ZERO);
    if (request->error)
        return;
    job_remapped(job, cost);
    request_answer_text(request, "{}");
}

void method_query(struct request *request)
{
    const struct job *job = read_job(params_of(request));
    if (!job)
        return;
    struct advisor_advice advice = advisor_query(job->advisor);
    request_answer(request, json_pack("{sb ss sI s{so so}}", "remap", advice.remap, "reason",
                                      advice.reason, "state", (json_int_t)advice.state, "q", "stay",
                                      json_finite(advice.q[ADVISOR_STAY]), "remap",
                                      json_finite(advice.q[ADVISOR_REMAP])));
}

void method_close(struct request *request)
{
    struct job *job = read_job(params_of(request));
    if (!job)
        return;
    struct store_job summary = job_close(job, false);
    request_answer(request, job_to_json(&summary, false));
    request->durable = true;
}
