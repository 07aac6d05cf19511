/* Reads the options and the environment. */
#include "lib/settings.h"

#include <locale.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "gather/statistic.h"
#include "lib/warning.h"

/* NULL if unset or empty. */
static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool is_switched_on(const char *name)
{
    const char *value = variable(name);
    return value && strcasecmp(value, "0") != 0 && strcasecmp(value, "no") != 0 &&
           strcasecmp(value, "false") != 0;
}

bool environment_disables(void)
{
    return is_switched_on("QREMAP_DISABLE");
}

json_t *environment_setting(void)
{
    const char *value = variable("QREMAP_SETTING");
    json_t *setting = json_string(value);
    if (value && !setting)
        warning("ignoring QREMAP_SETTING, which must be UTF-8");
    return setting;
}

static bool is_first_profile(const char *requested)
{
    static _Atomic(char *) first; /* not under a lock, which a fork could leave held */
    char *earlier = NULL;
    char *copy = strdup(requested);
    if (atomic_compare_exchange_strong(&first, &earlier, copy))
        return true;
    free(copy);
    return strcmp(earlier, requested) == 0;
}

void environment_profile(const char *requested, char name[PROFILE_NAME_SIZE])
{
    const char *value = variable("QREMAP_PROFILE");
    if (!is_first_profile(requested) && value)
        snprintf(name, PROFILE_NAME_SIZE, "%s.%s", value, requested);
    else
        snprintf(name, PROFILE_NAME_SIZE, "%s", value ? value : requested);
}

static struct remap_rule environment_rule(void)
{
    struct remap_rule rule = {RULE_NONE, 0, 0};
    const char *value = variable("QREMAP_RULE");
    if (value && !rule_parse(value, &rule))
        warning("ignoring QREMAP_RULE, which must be " RULE_FORMS
                ", such as threshold:10:1.1; qremap's own advice applies");
    return rule;
}

struct job_settings settings_of(const struct qremap_options *options)
{
    struct job_settings settings = {.has_every = options->every > 0,
                                    .calls_per_step = options->every > 0 ? options->every : 1,
                                    .gives_weights = !is_switched_on("QREMAP_DISABLE_WEIGHTS")};
    for (const char *rest = options->kinds; rest && *rest && settings.given_kinds < FORECAST_KINDS;
         rest = strchr(rest + 1, ','))
        settings.given_kinds++;
    settings.in_seconds = options->unit == QREMAP_SECONDS || settings.given_kinds > 0;
    const char *fault = forecast_parse_kinds(&settings.kinds, options->kinds, options->most);
    if (fault)
        warning("ignoring all counts, because `kinds` %s", fault);
    if (!environment_disables())
        settings.rule = environment_rule();
    return settings;
}

/* 0 unless all of the text is a number. */
static double parse_number(const char *text)
{
    locale_t locale = newlocale(LC_ALL_MASK, "C", NULL);
    if (!locale)
        return 0;
    char *end = NULL;
    double number = strtod_l(text, &end, locale);
    freelocale(locale);
    return *end ? 0 : number;
}

static bool is_timeout(double seconds)
{
    return is_amount(seconds) && seconds > 0;
}

double environment_timeout(double requested)
{
    const char *value = variable("QREMAP_TIMEOUT");
    double seconds = value ? parse_number(value) : 0;
    if (is_timeout(seconds))
        return seconds;
    if (value)
        warning("ignoring QREMAP_TIMEOUT, which must be a number of seconds such as 0.5");
    return is_timeout(requested) ? requested : DEFAULT_TIMEOUT;
}

/* Slurm lists a task of an array as ARRAY_TASK, not under the job id that the task also has. */
static json_t *slurm_label(const char *job)
{
    const char *array = variable("SLURM_ARRAY_JOB_ID");
    const char *task = array ? variable("SLURM_ARRAY_TASK_ID") : NULL;
    const char *step = variable("SLURM_STEP_ID");
    return json_sprintf("slurm %.*s%s%.*s%s%.*s", LONGEST_JOB_ID, task ? array : job,
                        task ? "_" : "", LONGEST_JOB_ID / 2, task ? task : "", step ? "." : "",
                        LONGEST_JOB_ID / 2, step ? step : "");
}

json_t *environment_label(void)
{
    const char *flux = variable("FLUX_JOB_ID");
    const char *slurm = variable("SLURM_JOB_ID");
    /* Flux first: it often runs inside a Slurm allocation. */
    if (flux)
        return json_sprintf("flux %.*s", LONGEST_JOB_ID, flux);
    return slurm ? slurm_label(slurm) : NULL;
}
