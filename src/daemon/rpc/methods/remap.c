/* The methods that a job calls: open, step, ask, weights, learned, remapped, query and close. */
#include <inttypes.h>
#include <stdio.h>

#include "daemon/limits.h"
#include "daemon/memory.h"
#include "daemon/rpc/methods/access.h"
#include "daemon/rpc/methods/forms.h"
#include "daemon/rpc/methods/handlers.h"
#include "daemon/rpc/values.h"
#include "daemon/state/jobs.h"

static json_t *numbers_to_json(const double *numbers, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_finite(numbers[i]));
    return array;
}

static enum advisor_unit read_unit(struct params params)
{
    const char *unit = param_given(params, "unit") ? param_text(params, "unit", false) : "seconds";
    if (strcmp(unit, "work") == 0 && param_given(params, "kinds"))
        param_refuse(params, "unit", "must be \"seconds\" in a job with kinds");
    if (strcmp(unit, "work") == 0)
        return ADVISOR_WORK;
    if (strcmp(unit, "seconds") != 0)
        param_refuse(params, "unit", "must be \"seconds\" or \"work\"");
    return ADVISOR_SECONDS;
}

static struct remap_rule read_rule(struct params params)
{
    struct remap_rule rule = {.kind = RULE_NONE};
    if (param_given(params, "rule") && !rule_parse(param_text(params, "rule", false), &rule))
        param_refuse(params, "rule", "must be " RULE_FORMS);
    return rule;
}

static void read_most(struct params params, struct forecast_kinds *kinds)
{
    const json_t *limits = param_array(params, "most", 1, FORECAST_KINDS);
    if (json_array_size(limits) != kinds->count)
        param_refuse(params, "most", "must have an item for each of the kinds");
    for (unsigned kind = 0; kind < kinds->count; kind++) {
        const json_t *limit = json_array_get(limits, kind);
        kinds->most[kind] = json_number_value(limit);
        if (kinds->most[kind] <= 0 && !json_is_null(limit))
            param_refuse(params, "most", "must hold numbers above 0, or null for no limit");
    }
}

static struct forecast_kinds read_kinds(struct params params)
{
    struct forecast_kinds kinds = {0};
    const json_t *names =
        param_given(params, "kinds") ? param_array(params, "kinds", 1, FORECAST_KINDS) : NULL;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const json_t *name = json_array_get(names, i);
        const char *fault =
            forecast_add_kind(&kinds, json_string_value(name), json_string_length(name));
        if (fault)
            param_refuse(params, "kinds", "%s", fault);
    }
    if (param_given(params, "most"))
        read_most(params, &kinds);
    return kinds;
}

static bool ready_for_job(struct request *request, struct profile *profile)
{
    if (!request_within_limit(request, "jobs", profile->owner->jobs + 1,
                              request->service->settings.max_jobs))
        return false;
    if (!profile->exists)
        start_profile(request, profile, ADVISOR_ENCODING, &advisor_params);
    if (!request->error && profile->stored.encoding == STORE_CUSTOM)
        request_fail(request, ERROR_CONFLICT,
                     "profile '%s' is a custom profile, for learn and choose",
                     profile->stored.key.name);
    return !request->error && profile_sound(request, &profile->stored.key, profile->fault);
}

void method_open(struct request *request)
{
    struct params params = params_of(request);
    struct store_key key;
    param_key(params, &key);
    struct job_options options = {
        .advice.unit = read_unit(params),
        .advice.remap_cost = param_number_or(params, "remap_cost", FROM_ZERO, 0),
        .advice.steps = param_integer_or(params, "steps", 0, QLEARN_MAX_INTEGER, 0),
        .advice.rule = read_rule(params),
        .label = param_given(params, "label") ? param_text(params, "label", true) : "",
        .ranks = (uint32_t)param_integer_or(params, "ranks", 0, UINT32_MAX, 0),
        .setting = param_given(params, "setting") ? param_text(params, "setting", true) : "",
        .kinds = read_kinds(params),
    };
    bool wants_memory = param_flag_or(params, "forecast", false);
    struct profile *profile = request_profile(request, &key, method_open);
    if (!profile || !ready_for_job(request, profile))
        return;
    const struct job *job = job_open(profile, &options, &request->caller->jobs);
    if (job)
        request_answer(
            request,
            json_pack("{sI so*}", "job", (json_int_t)job->id, "forecast",
                      wants_memory ? numbers_to_json(job->known.memory, FORECAST_MEMORY) : NULL));
    else
        request_out_of_memory(request);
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

/* The ranks' workload, in whichever form it came. */
struct workload {
    bool given;
    double max;
    double mean;
    struct rank_loads loads;
};

static void reduce_loads(struct params params, struct workload *workload)
{
    size_t count = json_array_size(param_array(params, "loads", 1, SIZE_MAX));
    const double *loads = param_numbers(params, "loads", count, FROM_ZERO);
    if (params.request->error)
        return;
    long double sum = 0;
    for (size_t i = 0; i < count; i++) {
        workload->max = loads[i] > workload->max ? loads[i] : workload->max;
        sum += loads[i];
    }
    workload->mean = fmin((double)(sum / count), workload->max);
    workload->loads = (struct rank_loads){.values = loads, .count = count};
}

static struct workload read_workload(struct params params)
{
    bool listed = param_given(params, "loads");
    bool reduced = param_given(params, "max") || param_given(params, "mean");
    struct workload workload = {.given = listed || reduced};
    if (listed && reduced) {
        param_refuse(params, "loads", "cannot be given together with max or mean");
    } else if (listed) {
        reduce_loads(params, &workload);
    } else if (reduced) {
        workload.max = param_number(params, "max", FROM_ZERO);
        workload.mean = param_number(params, "mean", FROM_ZERO);
        if (workload.mean > workload.max * MEAN_TOLERANCE)
            param_refuse(params, "mean", "must not exceed max");
    }
    return workload;
}

static void read_rank_counts(struct params params, const json_t *row, size_t rank, unsigned kinds,
                             double *counts)
{
    bool sound = json_array_size(row) == kinds;
    for (unsigned kind = 0; sound && kind < kinds; kind++) {
        counts[kind] = json_number_value(json_array_get(row, kind));
        sound = json_is_number(json_array_get(row, kind)) && counts[kind] >= 0;
    }
    if (sound)
        return;
    char name[sizeof "counts[]" + 20];
    snprintf(name, sizeof name, "counts[%zu]", rank);
    param_refuse(params, name,
                 "must be an array with a number, 0 or more, for each of the %u kinds", kinds);
}

static const double *read_counts(struct params params, const struct job *job, size_t ranks)
{
    const json_t *rows = param_array(params, "counts", 1, SIZE_MAX);
    unsigned kinds = job->kinds.count;
    if (kinds == 0)
        param_refuse(params, "counts", "needs a job that was opened with kinds");
    else if (json_array_size(rows) != ranks)
        param_refuse(params, "counts", "must have an item for each item of loads");
    if (params.request->error)
        return NULL;
    double *counts = request_allocate(params.request, ranks * kinds * sizeof *counts);
    for (size_t rank = 0; rank < ranks && !params.request->error; rank++)
        read_rank_counts(params, json_array_get(rows, rank), rank, kinds, &counts[rank * kinds]);
    return counts;
}

static void log_job_warning(const struct job *job, const char *warning)
{
    log_warning("job %" PRId64 " of uid %" PRId64 ", profile '%s': %s", job->id, job->user->uid,
                job->profile_name, warning);
}

static void answer_advice(struct request *request, const struct job *job,
                          const struct advisor_advice *advice)
{
    if (!advice->warning) {
        request_answer_format(request, "{\"remap\":%s,\"reason\":\"%s\"}",
                              advice->remap ? "true" : "false", advice->reason);
        return;
    }
    log_job_warning(job, advice->warning);
    request_answer(request, json_pack("{sb ss ss}", "remap", advice->remap, "reason",
                                      advice->reason, "warning", advice->warning));
}

void method_step(struct request *request)
{
    struct params params = params_of(request);
    struct job *job = read_job(params);
    double time = param_number(params, "time", FROM_ZERO);
    struct workload workload = read_workload(params);
    struct advisor_report report = {
        .time = time,
        .has_loads = workload.given,
        .max = workload.max,
        .mean = workload.mean,
        .steps = param_integer_or(params, "steps", 1, QLEARN_MAX_INTEGER, 1),
        .cannot_remap = !param_flag_or(params, "can_remap", true),
        .delay = param_integer_or(params, "delay", 0, QLEARN_MAX_INTEGER, 0),
        .misweighted = param_number_or(params, "misweighted", FROM_ZERO, 0),
        .crowded = param_flag_or(params, "crowded", false),
    };
    if (job && param_given(params, "counts"))
        workload.loads.counts = read_counts(params, job, workload.loads.count);
    if (job && report.steps > QLEARN_MAX_INTEGER - job->steps)
        param_refuse(params, "steps", "must not add up to more than 2^53 in a job");
    if (request->error)
        return;
    struct advisor_advice advice = job_step(job, &report, workload.loads);
    answer_advice(request, job, &advice);
}

void method_ask(struct request *request)
{
    struct params params = params_of(request);
    struct job *job = read_job(params);
    struct workload workload = read_workload(params);
    struct advisor_chance chance = {
        .has_loads = workload.given,
        .max = workload.max,
        .mean = workload.mean,
        .steps_to_next = param_integer_or(params, "steps_to_next", 0, QLEARN_MAX_INTEGER, 0),
        .has_cost = param_given(params, "remap_cost"),
        .remap_cost = param_number_or(params, "remap_cost", FROM_ZERO, 0),
        .has_plan = param_given(params, "planned_max"),
        .planned_max = param_number_or(params, "planned_max", FROM_ZERO, 0),
        .planning_time = param_number_or(params, "planning_time", FROM_ZERO, 0),
    };
    if (request->error)
        return;
    struct advisor_advice advice = job_ask(job, &chance, workload.loads);
    answer_advice(request, job, &advice);
}

struct factors {
    struct forecast_weights weights;
    unsigned kinds;
    size_t count;
    double values[];
};

static json_t *factors_to_json(const struct factors *factors)
{
    const struct forecast_weights *weights = &factors->weights;
    json_t *costs = weights->learned     ? numbers_to_json(weights->costs, factors->kinds)
                    : factors->kinds > 0 ? json_null()
                                         : NULL;
    return json_pack("{so so* ss*}", "weights", numbers_to_json(factors->values, factors->count),
                     "costs", costs, "warning", weights->warning);
}

static bool write_factors(struct request *request, struct store *unused)
{
    (void)unused;
    const struct factors *factors = request->context;
    if (memory_reserve(factors->count * JSON_NUMBER_BYTES, MEMORY_ORDINARY)) {
        request_answer(request, factors_to_json(factors));
        memory_release(factors->count * JSON_NUMBER_BYTES);
    } else {
        request_out_of_memory(request);
    }
    return true;
}

static void answer_weights(struct request *request, struct job *job)
{
    /* The profile's costs serve before the first step. */
    size_t count = job->loads_given == 0 && job->kinds.count > 0 ? job->ranks : job->loads_given;
    if (count == 0 && job->kinds.count == 0)
        request_fail(request, ERROR_CONFLICT, "job %" PRId64 " has given no loads to weigh",
                     job->id);
    else if (!job_follow_ranks(job, count) &&
             request_within_limit(request, "ranks with weights",
                                  job->user->ranks + job_rank_quota(job, count), MAX_USER_RANKS))
        request_fail(request, ERROR_LIMIT, "there was no room to follow these ranks' loads");
    if (request->error)
        return;
    struct factors *factors = request->context =
        request_allocate(request, sizeof *factors + count * sizeof(double));
    factors->count = count;
    factors->kinds = job->kinds.count;
    factors->weights = job_weights(job, factors->values);
    if (factors->weights.warning)
        log_job_warning(job, factors->weights.warning);
    if (count > PAGE_NUMBERS)
        request_offload(request, request->service->readers, READ_AS_IS, write_factors, NULL);
    else
        write_factors(request, NULL);
}

void method_weights(struct request *request)
{
    struct job *job = read_job(params_of(request));
    if (job)
        answer_weights(request, job);
}

/* A library's ranks run the forecast among themselves. */
void method_learned(struct request *request)
{
    struct params params = params_of(request);
    struct job *job = read_job(params);
    const double *news = param_numbers(params, "news", FORECAST_NEWS, ANY_NUMBER);
    if (!request->error)
        job_learn(job, news);
}

void method_remapped(struct request *request)
{
    struct params params = params_of(request);
    struct job *job = read_job(params);
    double cost = param_number(params, "cost", FROM_ZERO);
    if (!request->error)
        job_remapped(job, cost);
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
