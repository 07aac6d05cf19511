/* Filters and averages lists of runs. */
#include "ctl/analysis/runs.h"

#include <math.h>
#include <string.h>

#include "ctl/member.h"
#include "output/text.h"

static const double STEP_TOLERANCE = 0.01;

bool run_is(const json_t *run, const char *state)
{
    return strcmp(member_text(run, "state"), state) == 0;
}

bool run_same_size(const json_t *run, const json_t *model)
{
    double steps = member_number(model, "steps");
    return member_number(run, "ranks") == member_number(model, "ranks") &&
           fabs(member_number(run, "steps") - steps) <= STEP_TOLERANCE * steps;
}

bool run_same_method(const json_t *run, const json_t *model)
{
    return strcmp(member_text(run, "method"), member_text(model, "method")) == 0;
}

bool run_advised(const json_t *run)
{
    return strcmp(member_text(run, "rule"), "qremap") == 0 && member_known(run, "weighted_remaps");
}

struct run_size_text run_size_text(const json_t *run)
{
    struct run_size_text size;
    double steps = member_number(run, "steps");
    double ranks = member_number(run, "ranks");
    int used = snprintf(size.text, sizeof size.text, "%.0f step%s", steps, text_plural(steps));
    if (ranks > 0)
        snprintf(size.text + used, sizeof size.text - (size_t)used, " on %.0f rank%s", ranks,
                 text_plural(ranks));
    return size;
}

static json_t *filter(const json_t *runs, bool (*alike)(const json_t *, const json_t *),
                      const json_t *model)
{
    json_t *chosen = json_array();
    for (size_t i = 0; i < json_array_size(runs); i++)
        if (alike(json_array_get(runs, i), model))
            json_array_append(chosen, json_array_get(runs, i));
    return chosen;
}

static bool same_state_and_size(const json_t *run, const json_t *model)
{
    return run_is(run, member_text(model, "state")) && run_same_size(run, model);
}

json_t *runs_like(const json_t *runs, const json_t *model)
{
    return filter(runs, same_state_and_size, model);
}

json_t *runs_of_method(const json_t *runs, const json_t *model)
{
    return filter(runs, run_same_method, model);
}

const json_t *runs_find_advised(const json_t *runs)
{
    for (size_t i = 0; i < json_array_size(runs); i++)
        if (run_advised(json_array_get(runs, i)))
            return json_array_get(runs, i);
    return NULL;
}

struct sample_moments runs_sample(const json_t *runs, const char *key, const char *less)
{
    struct sample_moments sample = {0};
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);
        sample_add(&sample, member_number(run, key) - (less ? member_number(run, less) : 0));
    }
    return sample;
}

double runs_mean(const json_t *runs, const char *key)
{
    return runs_sample(runs, key, NULL).mean;
}

bool runs_estimated(const json_t *runs)
{
    for (size_t i = 0; i < json_array_size(runs); i++)
        if (member_flag(json_array_get(runs, i), "estimated"))
            return true;
    return false;
}
