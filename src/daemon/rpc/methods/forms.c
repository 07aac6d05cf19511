/* Profiles, jobs and the learner's parameters as JSON. */
#include "daemon/rpc/methods/forms.h"

#include "daemon/values.h"

struct qlearn_params read_learner_params(struct params params)
{
    uint32_t actions = (uint32_t)param_integer(params, "actions", 1, UINT32_MAX);
    double discount =
        param_number_or(params, "discount", (struct range){0, 1}, QLEARN_DEFAULT_DISCOUNT);
    struct qlearn_params learner = qlearn_default_params(actions, discount);

    struct params step = param_object(params, "step_size", NAMES("scale", "offset", "power"));
    if (step.list->name) {
        struct qlearn_step_size plain = QLEARN_PLAIN_STEP_SIZE;
        learner.step_size.scale = param_number_or(step, "scale", ANY_NUMBER, plain.scale);
        learner.step_size.offset = param_number_or(step, "offset", ANY_NUMBER, plain.offset);
        learner.step_size.power = param_number_or(step, "power", ANY_NUMBER, plain.power);
    }
    learner.reset_value = param_number_or(params, "reset_value", ANY_NUMBER, 0);
    double roomy = fmin(fmax(learner.bound.initial, 2 * fabs(learner.reset_value)), DBL_MAX);
    struct params bound = param_object(params, "bound", NAMES("initial", "growth"));
    learner.bound.initial = param_number_or(bound, "initial", ANY_NUMBER, roomy);
    learner.bound.growth = param_number_or(bound, "growth", ANY_NUMBER, learner.bound.growth);

    struct qlearn_fault fault = qlearn_check_params(&learner);
    if (fault.reason)
        param_refuse(params, fault.field, "%s", fault.reason);
    return learner;
}

json_t *learner_params_to_json(const struct qlearn_params *params)
{
    return json_pack("{sI sf s{sf sf sf} s{sf sf} sf}", "actions", (json_int_t)params->actions,
                     "discount", params->discount, "step_size", "scale", params->step_size.scale,
                     "offset", params->step_size.offset, "power", params->step_size.power, "bound",
                     "initial", params->bound.initial, "growth", params->bound.growth,
                     "reset_value", params->reset_value);
}

json_t *stored_profile_to_json(const struct store_profile *profile, const struct qlearn *table,
                               uint64_t jobs)
{
    /* clang-format off */
    return json_pack("{so sI ss sI so* so so so sI sI sI sI sI so sb}",
                     "profile", json_text(profile->key.name),
                     "owner", (json_int_t)profile->key.owner,
                     "kind", profile->encoding == STORE_CUSTOM ? "custom" : "remap",
                     "encoding", (json_int_t)profile->encoding,
                     "parameters", learner_params_to_json(&profile->params),
                     "memory", store_memory_to_json(profile),
                     "created", json_finite(profile->created),
                     "used", json_finite(profile->used),
                     "runs", (json_int_t)profile->runs,
                     "jobs", (json_int_t)jobs,
                     "updates", (json_int_t)profile->header.updates,
                     "pairs", (json_int_t)profile->pairs,
                     "sigma", (json_int_t)profile->header.sigma,
                     "bound", table ? json_real(qlearn_bound(table)) : json_null(),
                     "restorable", table && qlearn_can_restore(table));
    /* clang-format on */
}

json_t *profile_to_json(const struct profile *profile)
{
    struct store_profile snapshot = profile_snapshot(profile);
    return stored_profile_to_json(&snapshot, profile->live->learned.table, profile->live->jobs);
}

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
    return json_pack("{sI so sI so so so sI ss so so sI sI so so so so so so so so sb so?}",
        "job", (json_int_t)job->id,
        "profile", json_text(job->profile.name),
        "owner", (json_int_t)job->profile.owner,
        "label", json_text(job->label),
        "setting", json_text(job->setting),
        "rule", json_text(job->rule),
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
        "unexplained_time", json_finite(summary->unexplained_time),
        "imbalance_before", if_known(job, json_finite(summary->imbalance_before)),
        "imbalance_after", if_known(job, json_finite(summary->imbalance_after)),
        "estimated", summary->estimated,
        "work", json_loads(job->costs, 0, NULL));
    /* clang-format on */
}
