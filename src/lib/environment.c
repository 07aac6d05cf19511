/* What users and schedulers tell the library through environment variables. */
#include "lib/environment.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <strings.h>

#include "lib/warning.h"
#include "lib/window.h"

/* NULL if unset or empty. */
static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool environment_disables(void)
{
    const char *value = variable("QREMAP_DISABLE");
    return value && strcasecmp(value, "0") != 0 && strcasecmp(value, "no") != 0 &&
           strcasecmp(value, "false") != 0;
}

const char *environment_profile(const char *requested)
{
    const char *value = variable("QREMAP_PROFILE");
    if (value)
        return value;
    return requested ? requested : program_invocation_short_name;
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

json_t *environment_label(void)
{
    const char *flux = variable("FLUX_JOB_ID");
    const char *slurm = variable("SLURM_JOB_ID");
    const char *step = variable("SLURM_STEP_ID");
    /* Flux first: it often runs inside a Slurm allocation. */
    if (flux)
        return json_sprintf("flux %.*s", LONGEST_JOB_ID, flux);
    if (slurm && step)
        return json_sprintf("slurm %.*s.%.*s", LONGEST_JOB_ID, slurm, LONGEST_JOB_ID, step);
    return slurm ? json_sprintf("slurm %.*s", LONGEST_JOB_ID, slurm) : NULL;
}
