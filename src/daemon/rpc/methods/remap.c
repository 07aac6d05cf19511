/* The methods that a job calls. */
#include <inttypes.h>

#include "daemon/limits.h"
#include "daemon/memory.h"
#include "daemon/rpc/methods/access.h"
#include "daemon/rpc/methods/forms.h"
#include "daemon/rpc/methods/methods.h"
#include "daemon/state/jobs.h"
#include "daemon/values.h"

static enum advisor_unit read_unit(struct params params)
{
    const char *unit = param_text_or(params, "unit", "seconds");
    if (strcmp(unit, "seconds") == 0)
        return ADVISOR_SECONDS;
    if (strcmp(unit, "work") != 0)
        param_refuse(params, "unit", "must be \"seconds\" or \"work\"");
    if (param_given(params, "kinds"))
        param_refuse(params, "unit", "must be \"seconds\" in a job with kinds");
    return ADVISOR_WORK;
}

static struct remap_rule read_rule(struct params params)
{
    struct remap_rule rule = {.kind = RULE_NONE};
    const char *name = param_text_or(params, "rule", NULL);
    if (name && !rule_parse(name, &rule))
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

static void method_open(struct request *request)
{
    struct params params = request->params;
    struct store_key key = param_key(params);
    struct job_options options = {
        .advice.unit = read_unit(params),
        .advice.remap_cost = param_number_or(params, "remap_cost", FROM_ZERO, 0),
        .advice.steps = param_integer_or(params, "steps", 0, QLEARN_MAX_INTEGER, 0),
        .advice.rule = read_rule(params),
        .label = param_text_or(params, "label", ""),
        .ranks = (uint32_t)param_integer_or(params, "ranks", 0, UINT32_MAX, 0),
        .setting = param_text_or(params, "setting", ""),
        .kinds = read_kinds(params),
    };
    bool wants_memory = param_flag_or(params, "forecast", false);
    struct profile *profile = request_profile(request, &key);
    request_check_limit(request, "jobs", profile->owner->jobs + 1, service.settings.max_jobs);
    if (!profile->exists)
        start_profile(request, profile, ADVISOR_ENCODING, &advisor_params);
    if (profile->stored.encoding == STORE_CUSTOM)
        request_fail(request, ERROR_CONFLICT,
                     "profile '%s' is a custom profile, for learn and choose", key.name);
    check_sound(request, &key, profile->fault);
    const struct job *job = job_open(profile, &options, &request->caller->jobs);
    request_check_memory(request, job != NULL);
    json_t *memory = wants_memory ? json_numbers(job->known.memory, FORECAST_MEMORY) : NULL;
    request_answer(request, json_pack("{sI so*}", "job", (json_int_t)job->id, "forecast", memory));
}

static struct job *read_job(struct request *request)
{
    int64_t id = (int64_t)param_integer(request->params, "job", 1, QLEARN_MAX_INTEGER);
    struct job *job = job_find(id);
    if (!job || job->list != &request->caller->jobs)
        request_fail(request, ERROR_NOT_FOUND, "job %" PRId64 " is not open on this connection",
                     id);
    return job;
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
    if (listed && reduced)
        param_refuse(params, "loads", "cannot be given together with max or mean");
    if (listed) {
        reduce_loads(params, &workload);
    } else if (reduced) {
        workload.max = param_number(params, "max", FROM_ZERO);
        workload.mean = param_number(params, "mean", FROM_ZERO);
        if (workload.mean > workload.max * MEAN_TOLERANCE)
            param_refuse(params, "mean", "must not exceed max");
    }
    return workload;
}

static bool read_rank_counts(const json_t *row, unsigned kinds, double *counts)
{
    for (unsigned kind = 0; kind < kinds; kind++) {
        const json_t *count = json_array_get(row, kind);
        counts[kind] = json_number_value(count);
        if (!json_is_number(count) || counts[kind] < 0)
            return false;
    }
    return json_array_size(row) == kinds;
}

static const double *read_counts(struct params params, unsigned kinds, size_t ranks)
{
    const json_t *rows = param_array(params, "counts", 1, SIZE_MAX);
    if (kinds == 0)
        param_refuse(params, "counts", "needs a job that was opened with kinds");
    if (json_array_size(rows) != ranks)
        param_refuse(params, "counts", "must have an item for each item of loads");
    double *counts = request_allocate(params.request, ranks * kinds * sizeof *counts);
    for (size_t rank = 0; rank < ranks; rank++)
        if (!read_rank_counts(json_array_get(rows, rank), kinds, &counts[rank * kinds]))
            request_fail(
                params.request, ERROR_PARAMETER,
                "counts[%zu] must be an array with a number, 0 or more, for each of the %u kinds",
                rank, kinds);
    return counts;
}

static void log_job_warning(const struct job *job, const char *warning)
{
    log_warning("job %" PRId64 " of uid %" PRId64 ", profile '%s': %s", job->id, job->user->uid,
                job->profile_name, warning);
}

static void answer_advice(struct request *request, const struct job *job,
                          struct advisor_advice advice)
{
    if (!advice.warning) { /* as in nearly every step, so spare it even printf */
        const char *head =
            advice.remap ? "{\"remap\":true,\"reason\":\"" : "{\"remap\":false,\"reason\":\"";
        char *text = request_allocate(request, strlen(head) + strlen(advice.reason) + sizeof "\"}");
        stpcpy(stpcpy(stpcpy(text, head), advice.reason), "\"}");
        request->answer = text;
        return;
    }
    log_job_warning(job, advice.warning);
    request_answer(request, json_pack("{sb ss ss}", "remap", advice.remap, "reason", advice.reason,
                                      "warning", advice.warning));
}

static void method_step(struct request *request)
{
    struct params params = request->params;
    struct job *job = read_job(request);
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
    if (param_given(params, "counts"))
        workload.loads.counts = read_counts(params, job->kinds.count, workload.loads.count);
    if (report.steps > QLEARN_MAX_INTEGER - job->steps)
        param_refuse(params, "steps", "must not add up to more than 2^53 in a job");
    answer_advice(request, job, job_step(job, &report, workload.loads));
}

static void method_ask(struct request *request)
{
    struct params params = request->params;
    struct job *job = read_job(request);
    struct workload workload = read_workload(params);
    struct advisor_ask ask = {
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
    answer_advice(request, job, job_ask(job, &ask, workload.loads));
}

struct factors {
    struct forecast_weights weights;
    unsigned kinds;
    size_t count;
    double values[];
};

static void write_factors(struct request *request)
{
    const struct factors *factors = request->context;
    const struct forecast_weights *weights = &factors->weights;
    size_t bytes = factors->count * JSON_NUMBER_BYTES;
    request_check_memory(request, memory_reserve(bytes, MEMORY_ORDINARY));
    json_t *costs = weights->learned     ? json_numbers(weights->costs, factors->kinds)
                    : factors->kinds > 0 ? json_null()
                                         : NULL;
    request_answer(request, json_pack("{so so* ss*}", "weights",
                                      json_numbers(factors->values, factors->count), "costs", costs,
                                      "warning", weights->warning));
    memory_release(bytes);
}

static void method_weights(struct request *request)
{
    struct job *job = read_job(request);
    /* The profile's costs serve before the first step. */
    size_t count = job->loads_given == 0 && job->kinds.count > 0 ? job->ranks : job->loads_given;
    if (count == 0 && job->kinds.count == 0)
        request_fail(request, ERROR_CONFLICT, "job %" PRId64 " has given no loads to weigh",
                     job->id);
    if (!job_follow_ranks(job, count)) {
        request_check_limit(request, "ranks with weights",
                            job->user->ranks + job_rank_quota(job, count), MAX_USER_RANKS);
        request_fail(request, ERROR_LIMIT, "there was no room to follow these ranks' loads");
    }
    struct factors *factors = request->context =
        request_allocate(request, sizeof *factors + count * sizeof(double));
    factors->count = count;
    factors->kinds = job->kinds.count;
    factors->weights = job_weights(job, factors->values);
    if (factors->weights.warning)
        log_job_warning(job, factors->weights.warning);
    if (count > PAGE_NUMBERS)
        request_offload(request, POOL_READERS, READ_AS_IS, write_factors, NULL);
    else
        write_factors(request);
}

/* A library's ranks run the forecast among themselves. */
static void method_learned(struct request *request)
{
    struct job *job = read_job(request);
    job_learn(job, param_numbers(request->params, "news", FORECAST_NEWS, ANY_NUMBER));
}

static void method_remapped(struct request *request)
{
    struct job *job = read_job(request);
    job_remapped(job, param_number(request->params, "cost", FROM_ZERO));
}

static void method_query(struct request *request)
{
    struct advisor_advice advice = advisor_query(read_job(request)->advisor);
    request_answer(request, json_pack("{sb ss sI s{so so}}", "remap", advice.remap, "reason",
                                      advice.reason, "state", (json_int_t)advice.state, "q", "stay",
                                      json_finite(advice.q[ADVISOR_STAY]), "remap",
                                      json_finite(advice.q[ADVISOR_REMAP])));
}

static void method_close(struct request *request)
{
    struct store_job summary = job_close(read_job(request), false);
    request_answer(request, job_to_json(&summary, false));
    request->durable = true;
}

const struct method remap_methods[] = {
    {"step", method_step,
     .parameters = {"job", "time", "max", "mean", "loads", "counts", "steps", "can_remap", "delay",
                    "misweighted", "crowded"}},
    {"ask", method_ask,
     .parameters = {"job", "max", "mean", "loads", "steps_to_next", "remap_cost", "planned_max",
                    "planning_time"}},
    {"remapped", method_remapped, .parameters = {"job", "cost"}},
    {"weights", method_weights, .parameters = {"job"}},
    {"learned", method_learned, .parameters = {"job", "news"}},
    {"query", method_query, .parameters = {"job"}},
    {"open", method_open,
     .parameters = {"profile", "remap_cost", "unit", "label", "ranks", "steps", "rule", "setting",
                    "kinds", "most", "forecast"}},
    {"close", method_close, .parameters = {"job"}},
    {0},
};
